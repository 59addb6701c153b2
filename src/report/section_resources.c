/* What the tapped containers used of memory, disk and their devices; and after an OOM or an eviction, the last minutes
 * of what ran out. */
#include <math.h>

#include "report/sections.h"
#include "report/share_table.h"

#define MOST_PODS 4
#define MOST_SHARES 6

enum { NAME, LAST, PEAK, LIMIT, COLUMNS };

static const struct table_column columns[COLUMNS] = {
    [NAME] = {""},
    [LAST] = {"last", .numeric = true},
    [PEAK] = {"peak", .numeric = true},
    [LIMIT] = {"limit", .numeric = true},
};

static void resource_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct curve *curve = (const struct curve *)context + row;
    const struct resource_info *info = &resource_infos[row];
    if (column == NAME)
        cell->text = info->name;
    else if (column == LIMIT)
        table_cell_printf(cell, "%s", quantity_of_bytes(curve->limit).text);
    else if (column == LAST && !curve->points.count)
        cell->text = "not available";
    else
        table_cell_printf(cell, "%s", info->format(column == LAST ? curve_last(curve) : curve_peak(curve)).text);
}

/* The breakdown that goes with the peak, but of a counter the newest. */
static const struct breakdown *telling_breakdown(const struct curve *curve, enum resource resource)
{
    const struct breakdown *found = NULL;
    vec_each (breakdown, &curve->breakdowns)
        if (!found || resource == RESOURCE_ERRORS || breakdown->total >= found->total)
            found = breakdown;
    return found;
}

static void write_shares(struct page *page, const char *label, enum resource resource, const struct breakdown *shares)
{
    struct buf text = {0};
    size_t listed = 0;
    for (size_t at = 0; shares && at < shares->shares.count && listed < MOST_SHARES; at++) {
        const struct share *share = &shares->shares.items[at];
        if (share->value <= 0)
            continue;
        buf_printf(&text, "%s%s %s", listed++ ? ", " : "", share_name(share).text,
                   resource_infos[resource].format(share->value).text);
        if (resource == RESOURCE_ERRORS)
            buf_printf(&text, " (%.0f since the first sample)", (double)share->rise);
    }
    if (listed)
        page_fact(page, label, "%s", buf_text(&text));
    buf_free(&text);
}

static void write_device_memory(struct page *page, const struct breakdown *cores)
{
    struct breakdown kinds = breakdown_by_kind(cores);
    const struct share *fullest = NULL;
    for (size_t at = 0; cores && at < cores->shares.count; at++)
        if (share_is_total(&cores->shares.items[at]) && (!fullest || cores->shares.items[at].value > fullest->value))
            fullest = &cores->shares.items[at];
    write_shares(page, "On device", RESOURCE_DEVICE_MEMORY, &kinds);
    if (fullest)
        page_fact(page, "Fullest", "neuron%d core %d, %s", fullest->device, fullest->core,
                  units_bytes(fullest->value).text);
    vec_free(&kinds.shares);
}

static void write_history(struct page *page, const struct run *run, const struct resource_history *history)
{
    struct curve curves[RESOURCES];
    const struct breakdown *shares[RESOURCES];
    size_t rows[RESOURCES], count = 0;
    for (int resource = 0; resource < RESOURCES; resource++) {
        curves[resource] = resource_curve(run, history, (enum resource)resource);
        shares[resource] = telling_breakdown(&curves[resource], (enum resource)resource);
        if (resource_is_shown(run, history, (enum resource)resource))
            rows[count++] = (size_t)resource;
    }
    if (!count)
        return;
    const char *pod = resource_pod(run, history);
    page_heading(page, "Resources%s%s", pod ? " of " : "", pod ? pod : "");
    page_table(page, &(struct table_source){columns, COLUMNS, count, resource_cell, curves, .chosen = rows});
    write_shares(page, "In memory", RESOURCE_MEMORY, shares[RESOURCE_MEMORY]);
    write_shares(page, "On disk", RESOURCE_DISK, shares[RESOURCE_DISK]);
    write_device_memory(page, shares[RESOURCE_DEVICE_MEMORY]);
    write_shares(page, "Counters", RESOURCE_ERRORS, shares[RESOURCE_ERRORS]);
}

static void write_resources(struct page *page, const struct findings *findings)
{
    const struct run *run = findings->run;
    for (size_t at = 0; at < MIN_OF(run->resources.count, MOST_PODS); at++)
        write_history(page, run, &run->resources.items[at]);
    page_rest(page, MOST_PODS, run->resources.count, "more pod");
}

/* ---- What ran out ---- */

enum { BEFORE, USED, TRAIL_COLUMNS, MOST_MARKS = 10 };

static const struct table_column trail_columns[TRAIL_COLUMNS] = {
    [BEFORE] = {"before", .numeric = true, .format = units_duration, .key = "seconds_before"},
    [USED] = {"in use", .numeric = true, .format = units_bytes, .key = "bytes"},
};

/* Samples from the last ten minutes, closer together towards the end. */
struct trail {
    double rows[MOST_MARKS][TRAIL_COLUMNS];
    size_t count;
};

static struct trail trail_of(const struct curve *curve)
{
    static const int marks[MOST_MARKS] = {600, 300, 180, 120, 60, 30, 20, 10, 5, 0};
    const struct usage *point = curve->points.items, *end = vec_last(&curve->points), *listed = NULL;
    struct trail trail = {0};
    for (size_t at = 0; at < MOST_MARKS; at++) {
        while (point < end && end->time - point->time > marks[at] * SECOND)
            point++;
        if (point == listed)
            continue;
        trail.rows[trail.count][BEFORE] = round((double)(end->time - point->time) / (double)SECOND);
        trail.rows[trail.count++][USED] = point->value;
        listed = point;
    }
    return trail;
}

static void trail_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    cell->number = ((const struct trail *)context)->rows[row][column];
}

static struct table_source trail_source(const struct trail *trail)
{
    return (struct table_source){trail_columns, TRAIL_COLUMNS, trail->count, trail_cell, trail};
}

static bool find_shortage(const struct findings *findings, struct shortage *shortage)
{
    return findings->summary.failed && run_shortage(findings->run, &findings->summary.diagnosis, shortage);
}

static void write_shortage(struct page *page, const struct findings *findings)
{
    struct shortage shortage;
    if (!find_shortage(findings, &shortage))
        return;
    struct trail trail = trail_of(&shortage.curve);
    struct share_table holders = {shortage.resource, shortage.holders};
    page_heading(page, "The last minutes, up to %s",
                 timestamp_format_seconds(vec_back(&shortage.curve.points)->time).text);
    page_note(page, "The %s.", shortage_text(&shortage).text);
    page_table_head(page, trail_source(&trail), MOST_MARKS, "more sample");
    page_table_head(page, share_source(&holders), MOST_SHARES, "more holder");
}

/* ---- JSON ---- */

static void add_figure(cJSON *object, enum resource resource, const char *what, double value)
{
    json_add_number(object,
                    words_printf("%s_%s_%s", resource_infos[resource].key, what, resource_infos[resource].unit).text,
                    value);
}

static cJSON *json_of_shares(enum resource resource, const struct breakdown *breakdown)
{
    struct share_table table = {resource, breakdown};
    struct table_source source = share_source(&table);
    return breakdown ? table_json(&source) : cJSON_CreateNull();
}

static void add_history(cJSON *object, const struct run *run, const struct resource_history *history)
{
    static const char *const shares[RESOURCES] = {
        [RESOURCE_MEMORY] = "processes", [RESOURCE_DISK] = "folders", [RESOURCE_DEVICE_MEMORY] = "core_memory",
        [RESOURCE_BUSY] = "core_busy",   [RESOURCE_POWER] = "power",  [RESOURCE_ERRORS] = "counters"};
    json_add_text(object, "pod", run_stream(run, history->stream)->identity.pod);
    json_add_text(object, "driver", history->driver);
    for (enum resource resource = 0; resource < RESOURCES; resource++) {
        struct curve curve = resource_curve(run, history, resource);
        add_figure(object, resource, "last", curve_last(&curve));
        add_figure(object, resource, "peak", curve_peak(&curve));
        if (resource <= RESOURCE_DISK)
            add_figure(object, resource, "limit", curve.limit);
        if (shares[resource])
            json_set(object, shares[resource], json_of_shares(resource, telling_breakdown(&curve, resource)));
    }
}

static cJSON *json_of_shortage(const struct findings *findings)
{
    struct shortage shortage;
    if (!find_shortage(findings, &shortage))
        return cJSON_CreateNull();
    struct trail trail = trail_of(&shortage.curve);
    struct table_source samples = trail_source(&trail);
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "resource", resource_infos[shortage.resource].key);
    json_add_text(object, "pod", run_stream(findings->run, shortage.history->stream)->identity.pod);
    json_add_text(object, "time", timestamp_format(vec_back(&shortage.curve.points)->time).text);
    json_add_number(object, "limit_bytes", shortage.curve.limit);
    json_set(object, "samples", table_json(&samples));
    json_set(object, "holders", json_of_shares(shortage.resource, shortage.holders));
    return object;
}

static void put_resources(FILE *out, const struct findings *findings)
{
    const struct run *run = findings->run;
    cJSON *object = cJSON_CreateObject();
    for (enum resource resource = 0; resource < RESOURCES; resource++) {
        double limit = NAN;
        vec_each (history, &run->resources)
            limit = fmax(limit, history->curves[resource].limit);
        add_figure(object, resource, "peak", run_resource_peak(run, resource));
        if (resource <= RESOURCE_DISK)
            add_figure(object, resource, "limit", limit);
    }
    json_set(object, "shortage", json_of_shortage(findings));
    cJSON *pods = cJSON_AddArrayToObject(object, "pods");
    vec_each (history, &run->resources)
        add_history(json_append_object(pods), run, history);
    json_put(out, "resources", object);
}

const struct section section_shortage = {write_shortage, NULL};
const struct section section_resources = {write_resources, put_resources};
