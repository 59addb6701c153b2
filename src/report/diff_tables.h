/* The tables of a diff, which the Compare view shows too. Each borrows what it is given. */
#ifndef RFTOP_REPORT_DIFF_TABLES_H
#define RFTOP_REPORT_DIFF_TABLES_H

#include "analysis/diff.h"
#include "analysis/metrics.h"
#include "report/table.h"

enum { CHANGE_GROUP, CHANGE_NAME, CHANGE_BASE, CHANGE_NEW, CHANGE_PERCENT, CHANGE_COLUMNS };

/* Figures, phases or classes side by side, all of them. The caller sets the first four members. */
struct change_rows {
    const diff_rows *rows;
    const char *group;        /* in CSV */
    const char *title, *unit; /* of the names, and of the values or NULL */
    struct table_column columns[CHANGE_COLUMNS];
};
struct table_source change_source(struct change_rows *changes);

/* The caller owns the result. */
cJSON *judged_change_json(const struct judged_change *change);

enum { SETUP_CHANGE_NAME, SETUP_CHANGE_BASE, SETUP_CHANGE_NEW, SETUP_CHANGE_COLUMNS };
struct table_source setup_change_source(const setup_changes *changes);

enum {
    NEFF_CHANGE_ID,
    NEFF_CHANGE_KIND,
    NEFF_CHANGE_BASE,
    NEFF_CHANGE_NEW,
    NEFF_CHANGE_PERCENT,
    NEFF_CHANGE_DELTA,
    NEFF_CHANGE_CLASS,
    NEFF_CHANGE_COLUMNS
};
void neff_change_cell(const void *diff, size_t row, int column, struct table_cell *cell);
struct table_source neff_change_source(const struct diff *diff);

enum {
    METRIC_CHANGE_NAME,
    METRIC_CHANGE_UNIT,
    METRIC_CHANGE_BY,
    METRIC_CHANGE_BASE,
    METRIC_CHANGE_NEW,
    METRIC_CHANGE_PERCENT,
    METRIC_CHANGE_COLUMNS
};
extern const struct table_column metric_change_columns[METRIC_CHANGE_COLUMNS];
void metric_change_cell(const struct metric_change *change, int column, struct table_cell *cell);
struct table_source metric_change_source(const metric_changes *changes);

#endif
