/* A run's pods, each with its own outcome, and what Kubernetes did to them on the way. */
#include <math.h>

#include "analysis/pods.h"
#include "report/sections.h"

#define MOST_PODS 32
#define MOST_EVENTS 10

enum { NAME, INDEX, OUTCOME, EXIT_CODE, RESTARTS, REPLACED, COLUMNS };

static const struct table_column columns[COLUMNS] = {
    [NAME] = {"pod", .key = "name"},
    [INDEX] = {"index", .numeric = true, .key = "index"},
    [OUTCOME] = {"outcome", .key = "outcome"},
    [EXIT_CODE] = {"exit code", .numeric = true, .key = "exit_code"},
    [RESTARTS] = {"restarts", .numeric = true, .key = "restarts"},
    [REPLACED] = {"", .key = "replaced", .flag = true},
};

static void pod_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct pod_outcome *pod = &((const pod_outcomes *)context)->items[row];
    if (column == NAME)
        cell->text = pod->identity->pod;
    else if (column == INDEX)
        cell->number = pod->identity->indexed ? (double)pod->identity->index : NAN;
    else if (column == OUTCOME)
        cell->text = outcome_names[pod->outcome];
    else if (column == EXIT_CODE)
        cell->number = pod->exit_code < 0 ? NAN : (double)pod->exit_code;
    else if (column == RESTARTS)
        cell->number = pod->identity->attempt;
    else if (cell->output & TABLE_PAGE)
        cell->text = pod->replaced ? "replaced" : "";
    else
        cell->number = pod->replaced;
}

static struct table_source pod_source(const pod_outcomes *pods)
{
    return (struct table_source){columns, COLUMNS, pods->count, pod_cell, pods};
}

static void write_page(struct page *page, const struct findings *findings)
{
    pod_outcomes pods = run_pods(findings->run);
    size_t events = 0;
    if (pods.count > 1) {
        page_heading(page, "Pods");
        page_table_head(page, pod_source(&pods), MOST_PODS, "more pod");
    }
    vec_each (note, &findings->run->notes) {
        if (note->kind != NOTE_POD || events++ >= MOST_EVENTS)
            continue;
        if (events == 1 && pods.count < 2)
            page_heading(page, "Pods");
        page_fact(page, "Event", "%s", note->text);
    }
    page_rest(page, MOST_EVENTS, events, "more event");
    vec_free(&pods);
}

static void put_json(FILE *out, const struct findings *findings)
{
    pod_outcomes pods = run_pods(findings->run);
    struct table_source source = pod_source(&pods);
    cJSON *events = cJSON_CreateArray();
    json_put_table(out, "pods", &source);
    vec_each (note, &findings->run->notes)
        if (note->kind == NOTE_POD)
            cJSON_AddItemToArray(events, cJSON_CreateString(note->text));
    json_put(out, "pod_events", events);
    vec_free(&pods);
}

const struct section section_pods = {write_page, put_json};
