/* The table of Jobs and recordings, for `rftop runs` and the Runs view. */
#ifndef RFTOP_REPORT_RUN_TABLE_H
#define RFTOP_REPORT_RUN_TABLE_H

#include "report/setup_columns.h"
#include "store/index/catalog_query.h"

enum run_column {
    RUN_STARTED,
    RUN_JOB,
    RUN_SUFFIX,
    RUN_BRANCH,
    RUN_COMMIT,
    RUN_RANKS,
    RUN_OUTCOME, /* what differs in the set-ups comes before this */
    RUN_FAILURE,
    RUN_FPS,
    RUN_RESULT,
    RUN_PARTIAL,
    RUN_SIZE,
    RUN_WHERE,
    RUN_TAGS,
    RUN_NOTE,
    RUN_SOURCE,
    RUN_RECORDING,
    RUN_CONTEXT,
    RUN_NAMESPACE,
    RUN_POD,
    RUN_SWEEP,
    RUN_DIRECTORY,
    RUN_OBJECTIVE,
    RUN_SETUP,
    RUN_PHASE,
    RUN_SILENCE,
    RUN_STOP_REASON,
    RUN_COLUMNS
};

extern const struct table_column run_columns[RUN_COLUMNS];
void run_cell(const struct catalog_entry *entry, enum run_column column, struct table_cell *cell);

/* Some of the catalog's entries, with the columns that they need. It lasts no longer than they do. */
struct run_table {
    catalog_rows rows;
    VEC(const struct setup *) setups; /* of the rows that have one */
    struct setup_columns differing;
    VEC(struct table_column) columns;
};

/* Takes the rows (see catalog_select). */
struct run_table run_table_of(catalog_rows rows);
void run_table_free(struct run_table *table);
struct table_source run_table_source(const struct run_table *table);
/* The table, and what its marks mean and its runs share. */
void run_table_write(struct page *page, const struct run_table *table);

#endif
