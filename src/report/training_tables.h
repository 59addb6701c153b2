/* The tables of a run's checkpoints and of its results, for pages, JSON and the screen. */
#ifndef RFTOP_REPORT_TRAINING_TABLES_H
#define RFTOP_REPORT_TRAINING_TABLES_H

#include "analysis/results.h"
#include "analysis/training.h"
#include "report/table.h"

/* Each source borrows its argument. */
struct table_source checkpoint_source(const struct checkpoints *checkpoints);

struct result_table {
    struct results results;
    struct table_column columns[RESULTS_MOST_COLUMNS + 2];
};
struct table_source result_source(struct result_table *table);

#endif
