/* The table of a run's named series. The Metrics view sets these columns among its own. */
#ifndef RFTOP_REPORT_METRIC_TABLE_H
#define RFTOP_REPORT_METRIC_TABLE_H

#include "analysis/metrics.h"
#include "report/table.h"

enum metric_column {
    METRIC_NAME,
    METRIC_COUNT,
    METRIC_TOTAL,
    METRIC_LAST,
    METRIC_MEDIAN,
    METRIC_P5,
    METRIC_P95,
    METRIC_P99,
    METRIC_MIN,
    METRIC_MAX,
    METRIC_POINTS,
    METRIC_COLUMNS
};

extern const struct table_column metric_columns[METRIC_COLUMNS];
void metric_cell(const struct metric *metric, const struct metric_summary *summary, enum metric_column column,
                 struct table_cell *cell);

#endif
