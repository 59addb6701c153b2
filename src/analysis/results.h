/* The table that a benchmark's RESULT lines make: a row for each set-up, and a column for each key. It borrows from the
 * run. */
#ifndef RFTOP_ANALYSIS_RESULTS_H
#define RFTOP_ANALYSIS_RESULTS_H

#include "model/run.h"

#define RESULTS_MOST_COLUMNS 24

struct result_row {
    const char *name;
    moment moment;
    double values[RESULTS_MOST_COLUMNS]; /* NAN where the line had none */
};

struct results {
    VEC(struct result_row) rows;                        /* as printed */
    const struct metric *columns[RESULTS_MOST_COLUMNS]; /* the first cell of each, for its name, unit and direction */
    int column_count;
    int judged_by; /* the column that the run's objective is taken from, or -1 */
    enum direction better;
    size_t rivals;                 /* rows that print that column */
    const struct result_row *best; /* by that column, or NULL */
};

bool run_has_results(const struct run *run);
/* The caller frees `rows` (vec_free). */
struct results run_results(const struct run *run);

#endif
