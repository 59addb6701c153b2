/* The "probe" record of telemetry: one look at a container's processes. rftop-tap(7) lists its keys. */
#include <math.h>

#include "fold/fold_resources.h"

#define MOST_SECONDS 1e9
#define MOST_BYTES 1e18
#define MOST_PERCENT 1e7
#define MOST_COUNT 1e7

/* A recording is input like any other, so a figure that cannot be is unknown. */
static double within(double value, double most)
{
    return value >= 0 && value <= most ? value : NAN;
}

static nanos span_of(double seconds)
{
    return isnan(within(seconds, MOST_SECONDS)) ? 0 : (nanos)(seconds * (double)SECOND);
}

static int count_of(double value, int otherwise)
{
    return isnan(within(value, MOST_COUNT)) ? otherwise : (int)value;
}

/* [rank, pid, CPU percent, resident bytes, seconds in the state, state] */
static void read_rank(struct probe *probe, const cJSON *row)
{
    double figures[5];
    const cJSON *item = cJSON_IsArray(row) ? row->child : NULL;
    for (size_t at = 0; at < COUNT_OF(figures); at++, item = item ? item->next : NULL)
        figures[at] = cJSON_GetNumberValue(item);
    int rank = count_of(figures[0], NO_RANK);
    const struct probe_rank *last = vec_last(&probe->ranks);
    if (rank <= (last ? last->rank : NO_RANK) || rank >= RUN_MAX_RANKS)
        return;
    for (int state = 0; rank_state_names[state]; state++)
        if (text_equal(cJSON_GetStringValue(item), rank_state_names[state]))
            vec_push(&probe->ranks, (struct probe_rank){.rank = rank,
                                                        .pid = count_of(figures[1], 0),
                                                        .state = (enum rank_state)state,
                                                        .cpu_percent = within(figures[2], MOST_PERCENT),
                                                        .memory_bytes = within(figures[3], MOST_BYTES),
                                                        .state_for = span_of(figures[4])});
}

static struct probe_history *history_of(struct run *run, size_t stream)
{
    vec_each (history, &run->probes)
        if (history->stream == stream)
            return history;
    vec_push(&run->probes, (struct probe_history){.stream = stream});
    return vec_last(&run->probes);
}

void fold_take_probe(struct fold *fold, const cJSON *record)
{
    const cJSON *row, *ranks = json_at(record, "ranks");
    struct probe probe = {.sampled_at = fold->time,
                          .compilers = count_of(json_number(record, "compilers"), 0),
                          .profilers = count_of(json_number(record, "profilers"), 0),
                          .compiler_cpu_percent = within(json_number(record, "compiler_cpu"), MOST_PERCENT),
                          .other_cpu_percent = within(json_number(record, "other_cpu"), MOST_PERCENT),
                          .idle_for = span_of(json_number(record, "idle_for")),
                          .no_compiler_for = span_of(json_number(record, "no_compiler_for")),
                          .memory_bytes = within(json_number(record, "memory"), MOST_BYTES),
                          .memory_limit_bytes = within(json_number(record, "memory_limit"), MOST_BYTES),
                          .captures = count_of(json_number(record, "captures"), -1),
                          .captures_total = count_of(json_number(record, "captures_total"), 0)};
    if (fold->time <= 0)
        return;
    cJSON_ArrayForEach (row, ranks)
        read_rank(&probe, row);
    fold_place_lines(fold, fold->stream->number);
    probe_history_add(history_of(fold->run, fold->stream->number), fold->run->now, &probe);
    vec_free(&probe.ranks);
    fold_take_resources(fold, record);
}
