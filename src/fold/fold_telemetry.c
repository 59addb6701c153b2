/* Telemetry: lines of a stamp, a space and a JSON object, whose "type" picks a row of the table below. A record
 * becomes facts directly, and is never matched against the rules for logs. One of an unknown type is passed over, so
 * that a recording made by a later release still opens. */
#include <math.h>

#include "fold/fold_resources.h"
#include "fold/fold_stacks.h"

/* {"type": "metric", "name": "memory", "value": 1.2e9}, with "unit", "group", "step", "rank", "device" and "better"
 * as the metric event has them. */
static void take_metric(struct fold *fold, const cJSON *record)
{
    const char *better = json_text(record, "better");
    int rank = json_int_or(record, "rank", NO_RANK);
    struct metric like = {.group = json_text_or(record, "group", "telemetry"),
                          .unit = json_text(record, "unit"),
                          .device = json_text(record, "device"),
                          .ranked = rank >= 0 && rank < RUN_MAX_RANKS,
                          .rank = rank,
                          .better = text_equal(better, "higher")  ? DIRECTION_HIGHER
                                    : text_equal(better, "lower") ? DIRECTION_LOWER
                                                                  : DIRECTION_UNKNOWN};
    struct metric *metric = fold_metric(fold, slice_of(json_text(record, "name")), &like);
    fold_add_step(fold, metric, json_number(record, "value"), json_number(record, "step"));
}

static const struct {
    const char *type;
    void (*take)(struct fold *fold, const cJSON *record); /* fold->stream and fold->time are the record's */
} records[] = {
    {"metric", take_metric},    {"probe", fold_take_probe},     {"resources", fold_take_resources},
    {"stack", fold_take_stack}, {"samples", fold_take_samples}, {"silence", fold_take_silence},
};

void fold_telemetry_line(struct fold *fold, struct slice line)
{
    struct error ignored;
    fold->time = 0;
    line = slice_after(line, timestamp_parse(line.data, line.length, &fold->time));
    cJSON *record = json_parse(line.data, line.length, &ignored);
    for (size_t at = 0; at < COUNT_OF(records); at++)
        if (text_equal(json_text(record, "type"), records[at].type))
            records[at].take(fold, record);
    cJSON_Delete(record);
}
