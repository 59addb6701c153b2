/* Why a run failed, and the other errors that it printed. */
#include <math.h>

#include "analysis/pods.h"
#include "report/sections.h"

#define MOST_ERRORS 5
#define LONGEST_ERROR 130

/* One failure is told by several layers in turn: the runtime, then Python. Only exceptions differ by their words. */
static bool says_the_same(const struct fault *fault, enum failure_kind kind, int pass, const char *message)
{
    return fault->kind == kind && fault->pass == pass &&
           ((kind != FAILURE_EXCEPTION && kind != FAILURE_OTHER) || text_equal(fault->message, message));
}

static void write_other_error(struct page *page, const struct findings *findings, const struct fault_group *group)
{
    const struct fault *fault = group->first;
    bool again = findings->summary.failed && text_equal(fault->message, findings->summary.diagnosis.message);
    struct buf text = {0};
    buf_add_text(&text, failure_kind_names[fault->kind]);
    if (*group->repeats)
        buf_printf(&text, " (%s)", group->repeats);
    else if (fault->rank != NO_RANK)
        buf_printf(&text, " on rank %d", fault->rank);
    if (fault->pass != NO_PASS)
        buf_printf(&text, " during %s", pass_label(&findings->run->passes.items[fault->pass]).text);
    if (!again)
        buf_printf(&text, ": %.*s%s", LONGEST_ERROR, fault->message,
                   strlen(fault->message) > LONGEST_ERROR ? "..." : "");
    page_fact(page, again ? "Again" : findings->summary.failed ? "Also" : "Survived", "%s", buf_text(&text));
    buf_free(&text);
}

static void write_other_errors(struct page *page, const struct findings *findings)
{
    const struct diagnosis *diagnosis = &findings->summary.diagnosis;
    const struct fault *previous = NULL;
    fault_groups groups = run_fault_groups(findings->run);
    size_t others = 0;
    vec_each (group, &groups) {
        const struct fault *fault = group->first;
        bool told =
            (findings->summary.failed && says_the_same(fault, diagnosis->kind, diagnosis->pass, diagnosis->message)) ||
            (previous && says_the_same(fault, previous->kind, previous->pass, previous->message));
        bool adds_ranks =
            findings->summary.failed && *group->repeats && !*diagnosis->repeats && fault->pass == diagnosis->pass;
        if (fault->role != FAULT_CAUSE || (findings->summary.failed && fault->moment == diagnosis->moment) ||
            (told && !adds_ranks))
            continue;
        if (others++ < MOST_ERRORS)
            write_other_error(page, findings, group);
        previous = fault;
    }
    page_rest(page, MOST_ERRORS, others, "more error");
    vec_free(&groups);
}

static void write_failure(struct page *page, const struct findings *findings)
{
    const struct diagnosis *diagnosis = &findings->summary.diagnosis;
    if (!findings->summary.failed)
        return;
    struct place place = run_locate(findings->run, diagnosis->moment);
    page_title(page, "FAILED: %s", words_failure(diagnosis).text);
    page_quote(page, diagnosis->message);
    if (*diagnosis->advice)
        page_fact(page, "Try", "%s", diagnosis->advice);
    if (place.line)
        page_fact(page, "Where", "line %u of %s", place.line,
                  words_name(run_stream_title(findings->run, place.stream), SIZE_MAX).text);
    if (diagnosis->pod_name && run_has_several_pods(findings->run))
        page_fact(page, "In pod", "%s", diagnosis->pod_name);
    if (*diagnosis->repeats)
        page_fact(page, "Seen", "%s", diagnosis->repeats);
    if (*diagnosis->victims)
        page_fact(page, "Victims", "%s, whose errors only followed from it", diagnosis->victims);
    if (*diagnosis->pod)
        page_fact(page, "Pod", "%s", diagnosis->pod);
    if (diagnosis->before_archiving)
        page_fact(page, "Archive", "none: it died before archiving its run directory");
    write_other_errors(page, findings);
}

static void write_survived(struct page *page, const struct findings *findings)
{
    if (!findings->summary.failed)
        write_other_errors(page, findings);
}

static void add_place(cJSON *object, const struct run *run, moment when)
{
    struct place place = run_locate(run, when);
    json_add_number(object, "line", place.line ? (double)place.line : NAN);
    json_add_name(object, "stream", place.line ? run_stream_name(run, place.stream) : NULL);
}

static cJSON *failure(const struct findings *findings)
{
    const struct diagnosis *diagnosis = &findings->summary.diagnosis;
    if (!findings->summary.failed)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "kind", failure_kind_names[diagnosis->kind]);
    json_add_index(object, "rank", diagnosis->rank);
    add_place(object, findings->run, diagnosis->moment);
    json_add_text(object, "message", diagnosis->message);
    json_add_index(object, "pass", diagnosis->pass);
    json_add_text(object, "phase", diagnosis->phase);
    json_add_words(object, "advice", diagnosis->advice);
    json_add_words(object, "repeats", diagnosis->repeats);
    json_add_words(object, "victims", diagnosis->victims);
    json_add_words(object, "pod", diagnosis->pod);
    json_add_text(object, "pod_name", diagnosis->pod_name);
    cJSON_AddBoolToObject(object, "before_archiving", diagnosis->before_archiving);
    return object;
}

static cJSON *errors(const struct run *run)
{
    cJSON *array = cJSON_CreateArray();
    fault_groups groups = run_fault_groups(run);
    vec_each (group, &groups) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "kind", failure_kind_names[group->first->kind]);
        json_add_text(item, "role", fault_role_names[group->first->role]);
        json_add_index(item, "rank", group->first->rank);
        json_add_index(item, "pass", group->first->pass);
        add_place(item, run, group->first->moment);
        json_add_text(item, "message", group->first->message);
        json_add_number(item, "count", group->count);
        json_add_words(item, "repeats", group->repeats);
    }
    vec_free(&groups);
    return array;
}

static void put_failure(FILE *out, const struct findings *findings)
{
    json_put(out, "failure", failure(findings));
}

static void put_errors(FILE *out, const struct findings *findings)
{
    json_put(out, "errors", errors(findings->run));
}

const struct section section_failure = {write_failure, put_failure};
const struct section section_errors = {write_survived, put_errors};
