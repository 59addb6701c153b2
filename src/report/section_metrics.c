/* A run's named series: a row for each, and as CSV every point. */
#include <math.h>

#include "report/metric_table.h"
#include "report/sections.h"

#define MOST_METRICS 60

struct metric_row {
    const struct metric *metric;
    struct metric_summary summary;
};

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct metric_row *rows = context;
    metric_cell(rows[row].metric, &rows[row].summary, (enum metric_column)column, cell);
}

static void write_page(struct page *page, const struct findings *findings)
{
    struct metric_row rows[MOST_METRICS];
    size_t count = 0;
    bool totals = false;
    vec_each (metric, &findings->run->metrics) {
        if (metric->of || !metric->points.count || text_equal(metric->group, METRICS_RESULTS) ||
            count++ >= MOST_METRICS)
            continue;
        rows[count - 1] = (struct metric_row){metric, metric_summarize(metric, METRIC_PER_REPORT)};
        totals = totals || metric->cumulative;
    }
    if (count)
        page_heading(page, "Metrics%s", totals ? " (of a running total, the median and p95 are per report)" : "");
    page_table_head(page, (struct table_source){metric_columns, METRIC_COLUMNS, count, read_cell, rows}, MOST_METRICS,
                    "more metric");
}

static void put_json(FILE *out, const struct findings *findings)
{
    json_put(out, "metrics", metrics_json(findings->run));
    json_put_number(out, "time_to_train_seconds", metrics_time_to_train(findings->run));
}

enum { FORMAT, NAME, UNIT, POINT, VALUE, TIME, STEP, RANK, DEVICE, POD, POINT_COLUMNS };

static void point_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct metric *metric = context;
    const struct point *point = &metric->points.items[row];
    const char *texts[POINT_COLUMNS] = {[FORMAT] = metric->group,
                                        [NAME] = metric->name,
                                        [UNIT] = metric->unit,
                                        [DEVICE] = metric->device,
                                        [POD] = metric->pod};
    cell->text = texts[column];
    if (column == POINT || column == VALUE)
        cell->number = column == POINT ? (double)row : point->value;
    else if (column == STEP || (column == RANK && metric->ranked))
        cell->number = column == STEP ? point->step : metric->rank;
    else if (column == TIME && point->time)
        table_cell_printf(cell, "%s", timestamp_format(point->time).text);
}

void metrics_write_csv(FILE *out, const struct run *run)
{
    static const struct table_column columns[POINT_COLUMNS] = {
        [FORMAT] = {.key = "format"}, [NAME] = {.key = "metric"}, [UNIT] = {.key = "unit"}, [POINT] = {.key = "point"},
        [VALUE] = {.key = "value"},   [TIME] = {.key = "time"},   [STEP] = {.key = "step"}, [RANK] = {.key = "rank"},
        [DEVICE] = {.key = "device"}, [POD] = {.key = "pod"},
    };
    int count = STEP; /* the labels come only where they say something, so that older scripts find what they did */
    vec_each (metric, &run->metrics)
        if (metric->ranked || metric->device || (metric->points.count && !isnan(vec_last(&metric->points)->step)) ||
            metric->pod != run->metrics.items[0].pod)
            count = POINT_COLUMNS;
    table_csv_header(out, &(struct table_source){columns, count});
    vec_each (metric, &run->metrics)
        table_csv_rows(out, &(struct table_source){columns, count, metric->points.count, point_cell, metric});
}

const struct section section_metrics = {write_page, put_json};
