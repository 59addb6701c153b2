#include "report/metric_table.h"

#include <math.h>

#include "report/words.h"

#define LONGEST_NAME 34 /* on a page */

const struct table_column metric_columns[METRIC_COLUMNS] = {
    [METRIC_NAME] = {"metric", 12},
    [METRIC_COUNT] = {"count", .numeric = true},
    [METRIC_TOTAL] = {"total", 10, 13, .optional = 1, .numeric = true, .except = TABLE_PAGE},
    [METRIC_LAST] = {"last", 10, 13, .numeric = true},
    [METRIC_MEDIAN] = {"median", 10, 13, .numeric = true},
    [METRIC_P5] = {"p5", 10, 13, .optional = 3, .numeric = true, .except = TABLE_PAGE},
    [METRIC_P95] = {"p95", 10, 13, .optional = 2, .numeric = true},
    [METRIC_P99] = {"p99", 10, 13, .optional = 6, .numeric = true, .except = TABLE_PAGE},
    [METRIC_MIN] = {"min", 10, 13, .optional = 5, .numeric = true, .except = TABLE_PAGE},
    [METRIC_MAX] = {"max", 10, 13, .optional = 5, .numeric = true, .except = TABLE_PAGE},
    [METRIC_POINTS] = {"points", 7, .optional = 4, .numeric = true, .except = TABLE_PAGE},
};

void metric_cell(const struct metric *metric, const struct metric_summary *summary, enum metric_column column,
                 struct table_cell *cell)
{
    bool page = cell->output & TABLE_PAGE;
    double logged = metric_value(metric, metric->points.count - 1, METRIC_AS_LOGGED);
    const double numbers[METRIC_COLUMNS] = {
        [METRIC_NAME] = NAN,
        [METRIC_COUNT] = summary->count,
        [METRIC_TOTAL] = metric->cumulative ? logged : NAN,
        [METRIC_LAST] = page ? logged : summary->last,
        [METRIC_MEDIAN] = summary->median,
        [METRIC_P5] = summary->p5,
        [METRIC_P95] = summary->p95,
        [METRIC_P99] = summary->p99,
        [METRIC_MIN] = summary->min,
        [METRIC_MAX] = summary->max,
        [METRIC_POINTS] = (double)metric->points.count,
    };
    cell->number = numbers[column];
    if (column == METRIC_NAME && page)
        table_cell_printf(cell, "%s", words_name(metric_label(metric).text, LONGEST_NAME).text);
    else if (column == METRIC_NAME)
        table_cell_printf(cell, "%s", metric_label(metric).text);
    else if (page && column > METRIC_LAST && summary->points < 2)
        cell->text = "";
    else if (column != METRIC_COUNT && column != METRIC_POINTS && isfinite(cell->number))
        table_cell_printf(cell, "%s", metric_format(metric, cell->number).text);
}
