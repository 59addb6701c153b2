#include "report/diff_tables.h"

#include <math.h>

#include "report/words.h"

#define COMMIT_LENGTH 12

static void change_cell(const void *context, size_t at, int column, struct table_cell *cell)
{
    const struct change_rows *changes = context;
    const struct diff_row *row = &changes->rows->items[at];
    if (column == CHANGE_GROUP) {
        cell->text = changes->group;
    } else if (column == CHANGE_NAME && cell->output & TABLE_DATA) {
        cell->text = row->key;
    } else if (column == CHANGE_NAME) {
        table_cell_printf(cell, "%s", words_name(row->label, 48).text);
    } else if (column == CHANGE_PERCENT) {
        cell->number = row->change_percent;
    } else {
        cell->number = column == CHANGE_BASE ? row->base : row->new;
        table_cell_printf(cell, "%s", units_number(cell->number, row->decimals).text);
    }
}

struct table_source change_source(struct change_rows *changes)
{
    const char *unit = changes->unit;
    const struct table_column columns[CHANGE_COLUMNS] = {
        [CHANGE_GROUP] = {.key = "group", .except = TABLE_JSON},
        [CHANGE_NAME] = {changes->title, .key = "name", .except = TABLE_JSON},
        [CHANGE_BASE] = {"base", .numeric = true, .key = "base", .unit = unit},
        [CHANGE_NEW] = {"new", .numeric = true, .key = "new", .unit = unit},
        [CHANGE_PERCENT] = {"change", .numeric = true, .format = units_change, .key = "change_percent"},
    };
    memcpy(changes->columns, columns, sizeof columns);
    return (struct table_source){changes->columns, CHANGE_COLUMNS, changes->rows->count, change_cell, changes};
}

cJSON *judged_change_json(const struct judged_change *change)
{
    cJSON *object = cJSON_CreateObject();
    json_add_number(object, "base", change->base);
    json_add_number(object, "new", change->new);
    json_add_number(object, "change_percent", change->change_percent);
    json_add_text(object, "verdict", verdict_names[change->verdict]);
    json_add_number(object, "low_percent", change->low_percent);
    json_add_number(object, "high_percent", change->high_percent);
    json_add_number(object, "base_prompts", (double)change->base_prompts);
    json_add_number(object, "new_prompts", (double)change->new_prompts);
    json_add_text(object, "noise", noise_basis_names[change->basis]);
    json_add_number(object, "repeats", (double)change->repeats.runs);
    json_add_number(object, "run_noise_percent", run_noise_percent(change->repeats));
    return object;
}

static void setup_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct setup_change *change = &((const setup_changes *)context)->items[row];
    cell->text = column == SETUP_CHANGE_NAME ? change->name : column == SETUP_CHANGE_BASE ? change->base : change->new;
    if (cell->output & TABLE_DATA)
        return;
    if (change->env && column == SETUP_CHANGE_NAME)
        table_cell_printf(cell, "env %s", change->name);
    else if (change->env && !cell->text)
        cell->text = "(not set)";
    else if (!change->env && cell->text && text_equal(change->name, "commit"))
        table_cell_printf(cell, "%.*s", COMMIT_LENGTH, cell->text);
    else if (!change->env && column != SETUP_CHANGE_NAME && cell->text && text_equal(change->name, "image digest"))
        table_cell_printf(cell, "%.*s", (int)strlen("sha256:") + COMMIT_LENGTH, cell->text);
}

struct table_source setup_change_source(const setup_changes *changes)
{
    static const struct table_column columns[SETUP_CHANGE_COLUMNS] = {
        [SETUP_CHANGE_NAME] = {"", .key = "name"},
        [SETUP_CHANGE_BASE] = {"base", .key = "base"},
        [SETUP_CHANGE_NEW] = {"new", .key = "new"},
    };
    return (struct table_source){columns, SETUP_CHANGE_COLUMNS, changes->count, setup_cell, changes};
}

void neff_change_cell(const void *diff, size_t row, int column, struct table_cell *cell)
{
    const struct neff_change *change = &((const struct diff *)diff)->neffs.items[row];
    const double numbers[NEFF_CHANGE_COLUMNS] = {
        NAN, NAN, change->base_us, change->new_us, change->change_percent, change->delta_us, NAN};
    cell->number = numbers[column];
    if (column == NEFF_CHANGE_ID)
        cell->text = change->id;
    else if (column == NEFF_CHANGE_KIND)
        cell->text = neff_change_names[change->kind];
    else if (column == NEFF_CHANGE_CLASS)
        cell->text = neff_class_names[change->class];
    else if (column == NEFF_CHANGE_DELTA)
        table_cell_printf(cell, "%+.1f", change->delta_us);
}

struct table_source neff_change_source(const struct diff *diff)
{
    static const struct table_column columns[NEFF_CHANGE_COLUMNS] = {
        [NEFF_CHANGE_ID] = {"NEFF", 14, 15, .key = "id"},
        [NEFF_CHANGE_KIND] = {"what", 10, .key = "change"},
        [NEFF_CHANGE_BASE] = {"base", 8, 10, .optional = 1, .numeric = true, .decimals = 1, .key = "base_us",
                              .unit = "us"},
        [NEFF_CHANGE_NEW] = {"this", 8, 10, .optional = 1, .numeric = true, .decimals = 1, .key = "new_us",
                             .unit = "us", .page_title = "new"},
        [NEFF_CHANGE_PERCENT] = {"change", 8, .optional = 2, .numeric = true, .format = units_change,
                                 .key = "change_percent"},
        [NEFF_CHANGE_DELTA] = {"delta", 9, 41, .numeric = true, .bar_after = 9, .signed_bar = true,
                               .except = TABLE_PAGE},
        [NEFF_CHANGE_CLASS] = {"class", 8, .optional = 3, .key = "class"},
    };
    return (struct table_source){columns, NEFF_CHANGE_COLUMNS,           diff->neffs.count, neff_change_cell,
                                 diff,    .csv_order = "id,change,class"};
}

const struct table_column metric_change_columns[METRIC_CHANGE_COLUMNS] = {
    [METRIC_CHANGE_NAME] = {"metric", 24, 44, .key = "name"},
    [METRIC_CHANGE_UNIT] = {.key = "unit"},
    [METRIC_CHANGE_BY] = {"by", 6, .optional = 1, .key = "statistic"},
    [METRIC_CHANGE_BASE] = {"base", 11, 14, .numeric = true, .key = "base"},
    [METRIC_CHANGE_NEW] = {"this", 11, 14, .numeric = true, .key = "new", .page_title = "new"},
    [METRIC_CHANGE_PERCENT] = {"change", 8, 30, .numeric = true, .format = units_change, .bar_after = 8,
                               .signed_bar = true, .key = "change_percent"},
};

void metric_change_cell(const struct metric_change *change, int column, struct table_cell *cell)
{
    const char *texts[METRIC_CHANGE_COLUMNS] = {change->metric->name, change->metric->unit, change->statistic};
    cell->text = texts[column];
    if (column == METRIC_CHANGE_NAME && cell->output & TABLE_PAGE) {
        table_cell_printf(cell, "%s", words_name(metric_label(change->metric).text, 34).text);
    } else if (column == METRIC_CHANGE_NAME) {
        table_cell_printf(cell, "%s", metric_label(change->metric).text);
    } else if (column == METRIC_CHANGE_PERCENT) {
        cell->number = change->change_percent;
    } else if (column == METRIC_CHANGE_BASE || column == METRIC_CHANGE_NEW) {
        cell->number = column == METRIC_CHANGE_BASE ? change->base : change->new;
        table_cell_printf(cell, "%s", metric_format(change->metric, cell->number).text);
    }
}

static void read_metric_change(const void *context, size_t row, int column, struct table_cell *cell)
{
    metric_change_cell(&((const metric_changes *)context)->items[row], column, cell);
}

struct table_source metric_change_source(const metric_changes *changes)
{
    return (struct table_source){metric_change_columns, METRIC_CHANGE_COLUMNS, changes->count, read_metric_change,
                                 changes};
}
