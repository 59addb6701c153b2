/* The table of a pass's ranks. The Ranks view sets these columns among its own. */
#ifndef RFTOP_REPORT_RANK_TABLE_H
#define RFTOP_REPORT_RANK_TABLE_H

#include "analysis/ranks.h"
#include "report/table.h"

enum rank_column {
    RANK_NUMBER,
    RANK_BLOCKS,
    RANK_FPS,
    RANK_DIT,
    RANK_VAE,
    RANK_SKEW,
    RANK_WAITING,
    RANK_ROLE,
    RANK_STRAGGLER,
    RANK_COLUMNS
};

extern const struct table_column rank_columns[RANK_COLUMNS];
void rank_cell(const struct rank_stats *stats, enum rank_column column, struct table_cell *cell);
struct table_source rank_source(const rank_table *ranks);

#endif
