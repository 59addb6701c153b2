/* The NEFF tables of the reports, with the colours, bars and widths that they have on the screen. */
#ifndef RFTOP_TUI_VIEWS_NEFF_TABLE_STYLES_H
#define RFTOP_TUI_VIEWS_NEFF_TABLE_STYLES_H

#include "report/neff_tables.h"

/* A source points into this. */
struct styled_neff_table {
    struct neff_table plain;
    struct table_source source; /* of `plain` */
};
struct table_source styled_neff_source(struct styled_neff_table *table, const struct neff_findings *findings,
                                       enum neff_table_kind kind, int width);

#endif
