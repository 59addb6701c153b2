#include "report/share_table.h"

#include <math.h>

static double known(int id)
{
    return id >= 0 ? (double)id : NAN;
}

static void share_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct share_table *table = context;
    const struct share *share = &table->breakdown->shares.items[row];
    const double numbers[SHARE_COLUMNS] = {
        NAN,          NAN,        known(share->pid), known(share->rank), known(share->device), known(share->core),
        share->value, share->rise};
    cell->number = numbers[column];
    if (column == SHARE_WHAT)
        table_cell_printf(cell, "%s", share_name(share).text);
    else if (column == SHARE_NAME)
        cell->text = share->name;
    else if (column == SHARE_VALUE && table->largest > 0)
        cell->bar = share->value / table->largest;
}

static unsigned only_if(bool wanted)
{
    return wanted ? 0 : TABLE_EVERYWHERE;
}

struct table_source share_source(struct share_table *table)
{
    static const char *const titles[RESOURCES] = {
        [RESOURCE_MEMORY] = "process", [RESOURCE_DISK] = "folder",  [RESOURCE_DEVICE_MEMORY] = "core and kind",
        [RESOURCE_BUSY] = "core",      [RESOURCE_POWER] = "device", [RESOURCE_ERRORS] = "counter"};
    enum resource resource = table->resource;
    const struct resource_info *info = &resource_infos[resource];
    bool of_processes = resource == RESOURCE_MEMORY, of_devices = !of_processes && resource != RESOURCE_DISK;
    const struct table_column columns[SHARE_COLUMNS] = {
        [SHARE_WHAT] = {titles[resource] ? titles[resource] : "", 24, 60},
        [SHARE_NAME] = {.key = "name", .except = only_if(resource != RESOURCE_BUSY && resource != RESOURCE_POWER)},
        [SHARE_PID] = {.numeric = true, .key = "pid", .except = only_if(of_processes)},
        [SHARE_RANK] = {.numeric = true, .key = "rank", .except = only_if(of_processes)},
        [SHARE_DEVICE] = {.numeric = true, .key = "device", .except = only_if(of_devices)},
        [SHARE_CORE] = {.numeric = true,
                        .key = "core",
                        .except = only_if(resource == RESOURCE_DEVICE_MEMORY || resource == RESOURCE_BUSY)},
        [SHARE_VALUE] = {of_processes ? "resident" : info->unit, 20, 60, .numeric = true, .format = info->format,
                         .bar_after = 10, .key = info->unit},
        [SHARE_RISE] = {"in this run", 12, .numeric = true, .key = "rise",
                        .except = only_if(resource == RESOURCE_ERRORS)},
    };
    size_t rows = table->breakdown ? table->breakdown->shares.count : 0;
    memcpy(table->columns, columns, sizeof columns);
    table->largest = text_equal(info->unit, "percent") ? 100 : 0;
    for (size_t row = 0; row < rows; row++)
        table->largest = fmax(table->largest, table->breakdown->shares.items[row].value);
    return (struct table_source){table->columns, SHARE_COLUMNS, rows,
                                 share_cell,     table,         rows ? table->breakdown->moment : 0};
}

static int largest_first(const void *a, const void *b)
{
    const struct share *first = a, *second = b;
    return first->value != second->value ? (first->value < second->value ? 1 : -1) : strcmp(first->name, second->name);
}

struct breakdown breakdown_by_kind(const struct breakdown *cores)
{
    struct breakdown kinds = {0};
    for (size_t at = 0; cores && at < cores->shares.count; at++) {
        const struct share *share = &cores->shares.items[at];
        struct share *kind = NULL;
        vec_each (each, &kinds.shares)
            kind = each->name == share->name ? each : kind;
        if (kind)
            kind->value += share->value;
        else if (share->name && !share_is_total(share))
            vec_push(&kinds.shares, (struct share){share->name, share->value, -1, NO_RANK, -1, -1});
    }
    vec_sort(&kinds.shares, largest_first);
    return kinds;
}
