/* The table of Jobs and recordings, for `rftop runs` and the Runs view. */
#ifndef RFTOP_REPORT_RUN_TABLE_H
#define RFTOP_REPORT_RUN_TABLE_H

#include "report/table.h"
#include "store/index/catalog.h"

enum run_column {
    RUN_STARTED,
    RUN_JOB,
    RUN_SUFFIX,
    RUN_BRANCH,
    RUN_COMMIT,
    RUN_RANKS,
    RUN_OUTCOME,
    RUN_FPS,
    RUN_SIZE,
    RUN_WHERE,
    RUN_SOURCE,
    RUN_RECORDING,
    RUN_CONTEXT,
    RUN_NAMESPACE,
    RUN_POD,
    RUN_OBJECTIVE,
    RUN_SETUP,
    RUN_PHASE,
    RUN_FAILURE,
    RUN_COLUMNS
};

extern const struct table_column run_columns[RUN_COLUMNS];
void run_cell(const struct catalog_entry *entry, enum run_column column, struct table_cell *cell);
struct table_source run_source(const struct catalog *catalog);

#endif
