#include "report/training_tables.h"

#include <math.h>

#include "analysis/metrics.h"

enum { STEP, VALUE, BEST, PATH, COLUMNS };

static void checkpoint_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct checkpoints *checkpoints = context;
    const struct checkpoint *checkpoint = &checkpoints->all.items[row];
    if (column == PATH)
        cell->text = checkpoint->path;
    else
        cell->number = column == STEP    ? checkpoint->step
                       : column == VALUE ? checkpoint->value
                                         : checkpoint == checkpoints->best;
    if (column == VALUE && isfinite(checkpoint->value))
        table_cell_printf(cell, "%s", metric_format(checkpoints->ranking, checkpoint->value).text);
    else if (column == BEST && cell->output & TABLE_PAGE)
        cell->text = checkpoint == checkpoints->best ? "best" : "";
}

struct table_source checkpoint_source(const struct checkpoints *checkpoints)
{
    static const struct table_column columns[COLUMNS] = {
        [STEP] = {"step", .numeric = true, .key = "step"},
        [VALUE] = {"value", .numeric = true, .key = "value"},
        [BEST] = {"", .key = "best", .flag = true},
        [PATH] = {"path", .key = "path"},
    };
    return (struct table_source){columns, COLUMNS, checkpoints->all.count, checkpoint_cell, checkpoints};
}

static void result_cell(const void *context, size_t at, int column, struct table_cell *cell)
{
    const struct results *results = context;
    const struct result_row *row = &results->rows.items[at];
    if (column == 0) {
        cell->text = row->name;
    } else if (column > results->column_count) {
        cell->text = row == results->best && results->rivals > 1 ? "best" : "";
    } else {
        cell->number = row->values[column - 1];
        if (isfinite(cell->number)) /* as it was printed */
            table_cell_printf(cell, "%.10g", cell->number);
    }
}

struct table_source result_source(struct result_table *table)
{
    enum { LEAST_NAME = 14, MOST_NAME = 48, LEAST_FIGURE = 7 };
    const struct results *results = &table->results;
    table->columns[0] = (struct table_column){"result", LEAST_NAME, MOST_NAME};
    for (int at = 0; at < results->column_count; at++) {
        const struct metric *metric = results->columns[at];
        int width = (int)(strlen(metric->name) + strlen(metric->unit)) + 2;
        table->columns[at + 1] = (struct table_column){metric->name, MAX_OF(width, LEAST_FIGURE),
                                                       .optional = at == results->judged_by ? 0 : at + 1,
                                                       .numeric = true, .unit = *metric->unit ? metric->unit : NULL};
    }
    table->columns[results->column_count + 1] = (struct table_column){"", (int)strlen("best")};
    return (struct table_source){table->columns, results->column_count + 2, results->rows.count, result_cell, results};
}
