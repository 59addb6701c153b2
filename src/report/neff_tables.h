/* The tables of a run's NEFFs: its rows, their families, what to do first, and their source lines. */
#ifndef RFTOP_REPORT_NEFF_TABLES_H
#define RFTOP_REPORT_NEFF_TABLES_H

#include "report/neff_findings.h"
#include "report/table.h"

#define NEFF_REPORTED_LINES 20 /* of each NEFF in a report; `rftop neff` gives them all */
#define NEFF_LINES_ARE_ESTIMATES \
    "Instructions are counts, not times: each NEFF's time is shared out by them, as an estimate (~)."
#define NEFF_LINES_ARE_MISSING "None of them has a line outside the compiler's own files. " NEFF_ADD_LINES

/* clang-format off */
enum neff_column {
    NEFF_PLACE, NEFF_ID, NEFF_TIME, NEFF_POPULATION, NEFF_CALLS, NEFF_EACH, NEFF_SHARE, NEFF_CUMULATIVE, NEFF_CHANGE,
    NEFF_TENSOR, NEFF_GPSIMD, NEFF_VECTOR, NEFF_DMA, /* in the order of enum engine */
    NEFF_CLASS, NEFF_DOMINANT, NEFF_CAUSES, NEFF_WASTE, NEFF_LINES, NEFF_SIZE,
    NEFF_SCREEN_COLUMNS, NEFF_SOURCE = NEFF_SCREEN_COLUMNS, NEFF_MEASURED, NEFF_IN_TABLE, NEFF_VERDICT, NEFF_KIND,
    NEFF_INSTRUCTIONS, NEFF_CAUSE_DETAILS, NEFF_ROOFLINE, NEFF_RECOMPILED_FROM, NEFF_FILE_PROBLEM, NEFF_COLUMNS
};
enum family_column {
    FAMILY_PLACE, FAMILY_SHARE, FAMILY_TIME, FAMILY_COUNT, FAMILY_EACH, FAMILY_CLASS, FAMILY_DOMINANT, FAMILY_WHY,
    FAMILY_WHERE, FAMILY_CEILING, FAMILY_CHANGE, FAMILY_WASTE, FAMILY_CALLS, FAMILY_LEADER,
    FAMILY_SCREEN_COLUMNS, FAMILY_IDS = FAMILY_SCREEN_COLUMNS, FAMILY_KIND, FAMILY_CAUSE, FAMILY_FIX, FAMILY_SAFE,
    FAMILY_COLUMNS
};
enum line_column {
    LINE_PLACE, LINE_SHARE, LINE_TIME, LINE_NEFFS, LINE_INSTRUCTIONS, LINE_CAUSE, LINE_CEILING, LINE_TEXT,
    LINE_SCREEN_COLUMNS, LINE_FILE = LINE_SCREEN_COLUMNS, LINE_NUMBER, LINE_WASTE, LINE_LEADER, LINE_COLUMNS
};
/* clang-format on */

enum neff_table_kind { NEFF_TABLE_TARGETS, NEFF_TABLE_FAMILIES, NEFF_TABLE_LINES, NEFF_TABLE_ROWS };

/* A source points into this. The screen and pages leave out the columns that the run has nothing for. */
struct neff_table {
    const struct neff_findings *findings;
    enum neff_table_kind kind;
    struct table_column columns[NEFF_COLUMNS];
};
struct table_source neff_table_source(struct neff_table *table, const struct neff_findings *findings,
                                      enum neff_table_kind kind);
/* The family in that row of the targets or the families. */
const struct neff_family *neff_table_family(const struct neff_table *table, size_t row);

#endif
