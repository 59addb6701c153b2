/* What the tap last saw of each container's processes while a rank was alive. */
#include <math.h>

#include "analysis/diagnosis.h"
#include "report/sections.h"

#define MOST_RANKS 16

enum { RANK, STATE, FOR, CPU, MEMORY, PID, COLUMNS };

static const struct table_column columns[COLUMNS] = {
    [RANK] = {"rank", .numeric = true, .key = "rank"},
    [STATE] = {"state", .key = "state"},
    [FOR] = {"for", .numeric = true, .unit = "s", .key = "state_seconds"},
    [CPU] = {"CPU", .numeric = true, .unit = "%", .key = "cpu_percent"},
    [MEMORY] = {"memory", .numeric = true, .format = units_bytes, .key = "memory_bytes"},
    [PID] = {"pid", .numeric = true, .key = "pid"},
};

static void rank_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct probe_rank *rank = &((const struct probe *)context)->ranks.items[row];
    const double numbers[COLUMNS] = {[RANK] = rank->rank,
                                     [STATE] = NAN,
                                     [FOR] = rank->state_for ? (double)rank->state_for / (double)SECOND : NAN,
                                     [CPU] = rank->cpu_percent,
                                     [MEMORY] = rank->memory_bytes,
                                     [PID] = rank->pid ? (double)rank->pid : NAN};
    cell->number = numbers[column];
    cell->text = column == STATE ? rank_state_names[rank->state] : NULL;
}

static struct table_source ranks_of(const struct probe *probe)
{
    return (struct table_source){columns, COLUMNS, probe->ranks.count, rank_cell, probe};
}

static bool last_seen(const struct run *run, const struct probe_history *history, struct probe *probe)
{
    return probe_history_newest(run, history, true, probe) || probe_history_newest(run, history, false, probe);
}

static void write_probes(struct page *page, const struct findings *findings)
{
    const struct run *run = findings->run;
    struct probe probe = {0};
    if (!run->probes.count || run_outcome(run) == OUTCOME_SUCCEEDED)
        return;
    vec_each (history, &run->probes) {
        const char *pod = run->probes.count > 1 ? run_stream(run, history->stream)->identity.pod : NULL;
        if (!last_seen(run, history, &probe))
            continue;
        page_heading(page, "Processes%s%s, last seen at %.19sZ", pod ? " of " : "", pod ? pod : "",
                     timestamp_format(probe.sampled_at).text);
        if (isfinite(probe.memory_bytes))
            page_fact(page, "memory", "%s%s%s", units_bytes(probe.memory_bytes).text,
                      probe.memory_limit_bytes > 0 ? " of " : "",
                      probe.memory_limit_bytes > 0 ? units_bytes(probe.memory_limit_bytes).text : "");
        page_fact(page, "compilers", "%d", probe.compilers);
        page_table_head(page, ranks_of(&probe), MOST_RANKS, "more rank");
    }
    vec_free(&probe.ranks);
}

static void put_probes(FILE *out, const struct findings *findings)
{
    const struct run *run = findings->run;
    struct probe probe = {0};
    cJSON *list = cJSON_CreateArray();
    vec_each (history, &run->probes) {
        if (!last_seen(run, history, &probe))
            continue;
        cJSON *entry = json_append_object(list);
        struct table_source ranks = ranks_of(&probe);
        json_add_text(entry, "pod", run_stream(run, history->stream)->identity.pod);
        json_add_text(entry, "time", timestamp_format(probe.sampled_at).text);
        json_add_number(entry, "compilers", probe.compilers);
        json_add_number(entry, "profilers", probe.profilers);
        json_add_number(entry, "memory_bytes", probe.memory_bytes);
        json_add_number(entry, "memory_limit_bytes", probe.memory_limit_bytes);
        json_set(entry, "ranks", table_json(&ranks));
    }
    json_put(out, "probes", list);
    vec_free(&probe.ranks);
}

const struct section section_probe = {write_probes, put_probes};
