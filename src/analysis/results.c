#include "analysis/results.h"

#include <math.h>

#include "analysis/metrics.h"

static bool is_result(const struct metric *metric)
{
    return metric->points.count && text_equal(metric->group, METRICS_RESULTS) && metric->device;
}

bool run_has_results(const struct run *run)
{
    vec_each (metric, &run->metrics)
        if (is_result(metric))
            return true;
    return false;
}

static int column_of(struct results *results, const struct metric *metric)
{
    int column = 0;
    while (column < results->column_count && !text_equal(results->columns[column]->name, metric->name))
        column++;
    if (column == results->column_count && column < RESULTS_MOST_COLUMNS)
        results->columns[results->column_count++] = metric;
    return column;
}

static struct result_row *row_of(struct results *results, struct map *places, const struct metric *metric)
{
    size_t place = map_insert(places, slice_of(metric->device), results->rows.count)->value;
    if (place < results->rows.count)
        return &results->rows.items[place];
    struct result_row *row = vec_add(&results->rows);
    *row = (struct result_row){metric->device, metric->moment};
    for (int column = 0; column < RESULTS_MOST_COLUMNS; column++)
        row->values[column] = NAN;
    return row;
}

/* A figure for the whole of the work says more than one for a stage of it. */
static int claim_to_judge(const struct metric *column)
{
    static const char *const wholes[] = {"fps", "s/step", "total"};
    for (size_t at = 0; at < COUNT_OF(wholes); at++)
        if (text_equal(column->name, wholes[at]) && column->better)
            return (int)(COUNT_OF(wholes) - at) + 2;
    return column->better == DIRECTION_HIGHER ? 2 : column->better == DIRECTION_LOWER;
}

static void judge(struct results *results, const struct run *run)
{
    enum direction wished_better = DIRECTION_UNKNOWN;
    const struct metric *wished = metrics_wished(run, &wished_better);
    int strongest = 0;
    for (int column = 0; column < results->column_count; column++) {
        bool is_wished = wished && is_result(wished) && text_equal(wished->name, results->columns[column]->name);
        int claim = is_wished ? INT32_MAX : claim_to_judge(results->columns[column]);
        if (claim <= strongest)
            continue;
        strongest = claim;
        results->judged_by = column;
        results->better = is_wished ? wished_better : results->columns[column]->better;
    }
    vec_each (metric, &run->metrics)
        results->rivals +=
            strongest && is_result(metric) && text_equal(metric->name, results->columns[results->judged_by]->name);
    for (size_t at = 0; strongest && at < results->rows.count; at++) {
        double value = results->rows.items[at].values[results->judged_by];
        double gain = results->best ? value - results->best->values[results->judged_by] : 0;
        if (isfinite(value) && (!results->best || (results->better == DIRECTION_HIGHER ? gain > 0 : gain < 0)))
            results->best = &results->rows.items[at];
    }
}

struct results run_results(const struct run *run)
{
    struct results results = {.judged_by = -1};
    struct map places = {0};
    vec_each (metric, &run->metrics) {
        int column = is_result(metric) ? column_of(&results, metric) : RESULTS_MOST_COLUMNS;
        if (column < RESULTS_MOST_COLUMNS)
            row_of(&results, &places, metric)->values[column] = metric->points.items[0].value;
    }
    map_free(&places);
    judge(&results, run);
    return results;
}
