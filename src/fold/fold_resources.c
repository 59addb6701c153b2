/* The "resources" record of telemetry, and the part of a "probe" record that tells of memory. rftop-tap(7) lists their
 * keys. A record has only what was measured that time. */
#include "fold/fold_resources.h"

#include <math.h>

#define MOST_VALUE 1e18
#define MOST_ID 1e9
#define MOST_ROWS 2048

/* A recording is input like any other, so a figure that cannot be is unknown. */
static double plausible(double value)
{
    return value >= 0 && value < MOST_VALUE ? value : NAN;
}

static int id_at(const cJSON *row, int at, double most)
{
    double id = cJSON_GetNumberValue(cJSON_GetArrayItem(row, at));
    return id >= 0 && id <= most ? (int)id : -1;
}

/* A row is a value, then any numbers that say whose it is, then any name. */
static struct breakdown read_rows(struct fold *fold, const cJSON *rows, bool of_processes)
{
    struct breakdown breakdown = {.moment = fold->run->now, .time = fold->time};
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        double value = cJSON_IsArray(row) ? plausible(cJSON_GetNumberValue(row->child)) : NAN;
        if (isnan(value) || breakdown.shares.count == MOST_ROWS)
            continue;
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(row, cJSON_GetArraySize(row) - 1));
        vec_push(&breakdown.shares, (struct share){.name = fold_text(fold, slice_of(name)),
                                                   .value = value,
                                                   .pid = of_processes ? id_at(row, 1, MOST_ID) : -1,
                                                   .rank = of_processes ? id_at(row, 2, RUN_MAX_RANKS - 1) : NO_RANK,
                                                   .device = (int16_t)(of_processes ? -1 : id_at(row, 1, INT16_MAX)),
                                                   .core = (int16_t)(of_processes ? -1 : id_at(row, 2, INT16_MAX))});
    }
    return breakdown;
}

static double mean_of(const struct breakdown *breakdown)
{
    double sum = 0;
    vec_each (share, &breakdown->shares)
        sum += share->value;
    return breakdown->shares.count ? sum / (double)breakdown->shares.count : NAN;
}

/* Counters run from when the driver was loaded, through other pods' lives, so only a rise is this run's. One that could
 * not be read this time keeps what it had. Returns the sum of the rises that are not of corrected errors. */
static double count_rises(struct breakdown *now, const struct breakdown *before)
{
    double errors = 0;
    for (size_t at = 0; before && at < before->shares.count; at++) {
        const struct share *old = &before->shares.items[at];
        struct share *same = NULL;
        vec_each (share, &now->shares)
            same = share->device == old->device && share->name == old->name ? share : same;
        if (same)
            same->rise = old->rise + (float)fmax(same->value - old->value, 0);
        else if (now->shares.count < MOST_ROWS)
            vec_push(&now->shares, *old);
    }
    vec_each (share, &now->shares)
        errors += share_is_corrected(share) ? 0 : share->rise;
    return errors;
}

static struct resource_history *history_of(struct run *run, size_t stream)
{
    vec_each (history, &run->resources)
        if (history->stream == stream)
            return history;
    resource_history_start(vec_add(&run->resources), stream);
    return vec_last(&run->resources);
}

void fold_take_resources(struct fold *fold, const cJSON *record)
{
    static const struct {
        const char *value, *limit, *rows; /* keys; with no `value`, that is worked out from the rows */
    } keys[RESOURCES] = {
        [RESOURCE_MEMORY] = {"memory", "memory_limit", "holders"},
        [RESOURCE_SHM] = {"shm", "shm_limit"},
        [RESOURCE_DISK] = {"disk", "disk_limit", "folders"},
        [RESOURCE_DEVICE_MEMORY] = {"device_memory", .rows = "cores"},
        [RESOURCE_BUSY] = {.rows = "busy"},
        [RESOURCE_POWER] = {.rows = "power"},
        [RESOURCE_CACHE] = {"cache"},
        [RESOURCE_ERRORS] = {.rows = "counters"},
    };
    if (fold->time <= 0)
        return;
    struct resource_history *history = history_of(fold->run, fold->stream->number);
    for (int resource = 0; resource < RESOURCES; resource++) {
        struct curve *curve = &history->curves[resource];
        const cJSON *rows = keys[resource].rows ? json_at(record, keys[resource].rows) : NULL;
        struct breakdown breakdown = read_rows(fold, rows, resource == RESOURCE_MEMORY);
        breakdown.total = keys[resource].value          ? plausible(json_number(record, keys[resource].value))
                          : !breakdown.shares.count     ? NAN
                          : resource == RESOURCE_ERRORS ? count_rises(&breakdown, vec_last(&curve->breakdowns))
                                                        : mean_of(&breakdown);
        curve_add(curve, fold->run->now, fold->time, breakdown.total);
        if (keys[resource].limit && plausible(json_number(record, keys[resource].limit)) > 0)
            curve->limit = json_number(record, keys[resource].limit);
        if (rows)
            curve_add_breakdown(curve, breakdown);
    }
    if (json_at(record, "node_disk_free"))
        history->node_disk_free = plausible(json_number(record, "node_disk_free"));
    if (json_text(record, "driver"))
        history->driver = fold_text(fold, slice_of(json_text(record, "driver")));
}
