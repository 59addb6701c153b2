#include "report/run_grid.h"

#include <math.h>

#include "analysis/sample.h"
#include "report/setup_columns.h"
#include "report/words.h"

/* What the manifest lacks is unset. What only a log can tell, as of a Job that is pending, is not known. */
static const char *no_value(const char *key)
{
    return setup_is_unset(&(struct setup){.has_manifest = true}, key) ? "(unset)" : "(unknown)";
}

/* Runs' set-ups are mostly laid out alike, so a variable is first sought at the `place` where the last run had it. */
static const char *value_near(const struct catalog_entry *entry, const char *key, size_t *place)
{
    const struct setup_entry *entries = entry->summary->setup.entries.items;
    size_t count = entry->summary->setup.entries.count;
    if (*place < count && entries[*place].origin == SETUP_ENV && text_equal(entries[*place].key, key))
        return entries[*place].value;
    const char *value = catalog_entry_value(entry, key);
    for (*place = 0; *place < count && entries[*place].value != value;)
        ++*place;
    return value;
}

/* Folds a key into each row's identity, and returns how many different ones there then are. */
static size_t count_kinds(const catalog_rows *rows, const char *key, uint64_t *identities)
{
    struct map seen = {0};
    size_t place = SIZE_MAX;
    for (size_t at = 0; at < rows->count; at++) {
        const char *value = value_near(rows->items[at], key, &place);
        identities[at] = identities[at] * 31 + (value ? map_hash(slice_of(value)) : 0);
        map_insert(&seen, (struct slice){(char *)&identities[at], sizeof *identities}, 0);
    }
    size_t count = seen.count;
    map_free(&seen);
    return count;
}

/* Appends each differing key that parts runs which the keys so far do not. Only finished results count for what the
 * log shows, since a run that crashed early shows nothing. The scheduler chooses the node, so it is never one. */
static void add_varying_keys(const catalog_rows *rows, strings *keys)
{
    VEC(const struct setup *) setups = {0};
    catalog_rows judged = {0};
    strings differing = {0};
    vec_each (row, rows) {
        const struct summary *summary = (*row)->summary;
        vec_push(&setups, &summary->setup);
        if (summary_is_result(summary))
            vec_push(&judged, *row);
    }
    setup_differing_keys(setups.items, setups.count, &differing);
    const catalog_rows *sets[] = {rows, &judged};
    uint64_t *identities[2];
    size_t kinds[2] = {1, 1};
    for (size_t set = 0; set < 2; set++) {
        identities[set] = mem_array(rows->count + 1, sizeof(uint64_t));
        vec_each (key, keys)
            kinds[set] = count_kinds(sets[set], *key, identities[set]);
    }
    vec_each (key, &differing) {
        if (text_equal(*key, "node") || (kinds[0] == rows->count && kinds[1] >= judged.count)) /* all are apart */
            continue;
        size_t set = !setup_is_unset(&(struct setup){.has_manifest = true}, *key), before = kinds[set];
        for (size_t each = 0; each < 2; each++)
            kinds[each] = count_kinds(sets[each], *key, identities[each]);
        if (kinds[set] > before)
            strings_add(keys, *key);
    }
    free(identities[0]);
    free(identities[1]);
    strings_free(&differing);
    vec_free(&judged);
    vec_free(&setups);
}

static struct words joined(const strings *keys)
{
    struct words list = {0};
    vec_each (key, keys)
        list = words_printf("%s%s%s", list.text, *list.text ? ", " : "", *key);
    return list;
}

static bool choose_keys(struct run_grid *grid, const catalog_rows *rows, const char *down, const char *across,
                        struct error *error)
{
    strings *keys = &grid->others;
    if (down && across) {
        strings_add(keys, down);
        strings_add(keys, across);
    }
    add_varying_keys(rows, keys);
    if (keys->count < 2)
        return error_set(error, STATUS_USAGE, "a grid needs two keys that vary, and these runs differ in %s%s.",
                         keys->count ? "only " : "none", joined(keys).text);
    if (keys->count > 2 && !(down && across))
        return error_set(error, STATUS_USAGE,
                         "a grid needs two keys that vary, and these runs differ in %zu: %s. Filter them, or name two.",
                         keys->count, joined(keys).text);
    for (size_t side = 0; side < 2; side++) {
        grid->keys[side] = keys->items[0];
        vec_remove(keys, 0);
    }
    return true;
}

/* "96" comes before "104", and "64Gi" before "128Gi". */
static int compare_values(const void *a, const void *b)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    if (!left || !right)
        return !left - !right;
    double first = strtod(left, NULL), second = strtod(right, NULL);
    return isfinite(first + second) && first != second ? (first < second ? -1 : 1) : strcmp(left, right);
}

static size_t place_of(const strings *values, const char *value)
{
    size_t at = 0;
    while (at < values->count && compare_values(&values->items[at], &value) != 0)
        at++;
    return at;
}

static bool list_values(strings *values, const catalog_rows *rows, const char *key, struct error *error)
{
    vec_each (row, rows) {
        const char *value = catalog_entry_value(*row, key);
        if (place_of(values, value) == values->count)
            vec_push(values, mem_strdup(value));
        if (values->count > GRID_MAX_VALUES)
            return error_set(error, STATUS_USAGE, "%s has more than %d values, too many for a grid. Filter the runs.",
                             key, GRID_MAX_VALUES);
    }
    vec_sort(values, compare_values);
    return (values->count && values->items[0]) ||
           error_set(error, STATUS_USAGE, "none of these runs has a value for %s. `rftop runs` shows their keys.", key);
}

static size_t count_cells(const struct run_grid *grid)
{
    return grid->values[GRID_DOWN].count * grid->values[GRID_ACROSS].count;
}

static void fill_cells(struct run_grid *grid, const catalog_rows *rows)
{
    grid->cells = mem_array(count_cells(grid), sizeof *grid->cells);
    vec_each (row, rows) {
        const struct summary *summary = (*row)->summary;
        size_t places[2];
        for (size_t side = 0; side < 2; side++)
            places[side] = place_of(&grid->values[side], catalog_entry_value(*row, grid->keys[side]));
        struct grid_cell *cell =
            &grid->cells[places[GRID_DOWN] * grid->values[GRID_ACROSS].count + places[GRID_ACROSS]];
        if (!cell->runs++) {
            cell->outcome = summary->gate_failed ? "gate failed" : (*row)->outcome;
            cell->hung = !summary->over && summary->silence == SILENCE_HUNG;
            cell->stopped_at =
                summary->outcome == OUTCOME_STOPPED ? summary->objective : (struct objective){.value = NAN};
        }
        if (summary_is_result(summary) && !*grid->objective.name)
            grid->objective = summary->objective;
        if (summary_is_result(summary) && objective_comparable(&grid->objective, &summary->objective))
            vec_push(&cell->results, summary->objective.value);
    }
    double sign = grid->objective.better == BETTER_HIGHER ? 1 : -1;
    for (struct grid_cell *cell = grid->cells; cell < grid->cells + count_cells(grid); cell++) {
        cell->median = sample_median(cell->results.items, cell->results.count);
        if (cell->results.count && (!grid->best || sign * cell->median > sign * grid->best->median))
            grid->best = cell;
    }
}

static void describe_columns(struct run_grid *grid)
{
    grid->corner = mem_printf("%s \\ %s", grid->keys[GRID_DOWN], grid->keys[GRID_ACROSS]);
    vec_push(&grid->columns, (struct table_column){grid->corner, (int)strlen(grid->corner), .key = grid->corner});
    vec_each (value, &grid->values[GRID_ACROSS]) {
        const char *title = *value ? *value : no_value(grid->keys[GRID_ACROSS]);
        vec_push(&grid->columns,
                 (struct table_column){title, (int)MAX_OF(MIN_OF(strlen(title), 24), 13),
                                       .optional = (int)grid->columns.count - 1, .numeric = true, .key = title});
    }
}

bool run_grid_of(struct run_grid *grid, const catalog_rows *rows, const char *down, const char *across,
                 struct error *error)
{
    catalog_rows read = {0};
    *grid = (struct run_grid){0};
    vec_each (row, rows)
        if ((*row)->summary)
            vec_push(&read, *row);
    bool made = choose_keys(grid, &read, down, across, error) &&
                list_values(&grid->values[GRID_DOWN], &read, grid->keys[GRID_DOWN], error) &&
                list_values(&grid->values[GRID_ACROSS], &read, grid->keys[GRID_ACROSS], error);
    if (made) {
        fill_cells(grid, &read);
        describe_columns(grid);
    }
    vec_free(&read);
    return made;
}

void run_grid_free(struct run_grid *grid)
{
    for (size_t at = 0; grid->cells && at < count_cells(grid); at++)
        vec_free(&grid->cells[at].results);
    for (size_t side = 0; side < 2; side++) {
        free(grid->keys[side]);
        strings_free(&grid->values[side]);
    }
    free(grid->cells);
    free(grid->corner);
    strings_free(&grid->others);
    vec_free(&grid->columns);
    *grid = (struct run_grid){0};
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct run_grid *grid = context;
    if (column == 0) {
        const char *value = grid->values[GRID_DOWN].items[row];
        cell->text = value ? value : no_value(grid->keys[GRID_DOWN]);
        return;
    }
    const struct grid_cell *found = &grid->cells[row * grid->values[GRID_ACROSS].count + (size_t)column - 1];
    cell->number = found->median;
    if (!found->results.count) {
        cell->text = found->hung && cell->output != TABLE_CSV ? "hung?" : found->outcome;
        if (found->runs && isfinite(found->stopped_at.value))
            table_cell_printf(cell, "%s %s", found->outcome, objective_text(&found->stopped_at).text);
        return;
    }
    struct words count = found->results.count < found->runs
                             ? words_printf(" (%zu of %zu)", found->results.count, found->runs)
                         : found->runs > 1 ? words_printf(" (%zu)", found->runs)
                                           : (struct words){0};
    table_cell_printf(cell, "%s%s%s", found == grid->best ? "best " : "",
                      units_number(found->median, grid->objective.decimals).text, count.text);
}

struct table_source run_grid_source(const struct run_grid *grid)
{
    return (struct table_source){grid->columns.items, (int)grid->columns.count, grid->values[GRID_DOWN].count,
                                 read_cell, grid};
}

void run_grid_write(struct page *page, const struct run_grid *grid)
{
    struct table_source source = run_grid_source(grid);
    bool repeated = false;
    for (size_t at = 0; at < count_cells(grid); at++)
        repeated = repeated || grid->cells[at].runs > 1;
    page_heading(page, "%s by %s and %s", *grid->objective.name ? grid->objective.name : "Outcome",
                 grid->keys[GRID_DOWN], grid->keys[GRID_ACROSS]);
    page_table(page, &source);
    if (repeated)
        page_note(page, "A number in brackets counts the finished runs, whose median is shown.");
    if (grid->others.count)
        page_note(page, "Runs that share a cell also differ in %s.", joined(&grid->others).text);
}

cJSON *run_grid_json(const struct run_grid *grid)
{
    cJSON *object = cJSON_CreateObject();
    size_t across = grid->values[GRID_ACROSS].count;
    json_add_text(object, "row_key", grid->keys[GRID_DOWN]);
    json_add_text(object, "column_key", grid->keys[GRID_ACROSS]);
    json_add_text(object, "objective", *grid->objective.name ? grid->objective.name : NULL);
    cJSON *cells = cJSON_AddArrayToObject(object, "cells");
    for (size_t at = 0; at < count_cells(grid); at++) {
        cJSON *cell = json_append_object(cells);
        json_add_text(cell, "row", grid->values[GRID_DOWN].items[at / across]);
        json_add_text(cell, "column", grid->values[GRID_ACROSS].items[at % across]);
        json_add_number(cell, "median", grid->cells[at].median);
        json_add_text(cell, "outcome", grid->cells[at].outcome);
        json_add_number(cell, "runs", (double)grid->cells[at].runs);
        json_add_number(cell, "finished", (double)grid->cells[at].results.count);
        cJSON_AddBoolToObject(cell, "best", &grid->cells[at] == grid->best);
    }
    return object;
}
