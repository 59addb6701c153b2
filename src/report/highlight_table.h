/* The figures or phases of a diff that are worth showing, for pages and the Compare view. */
#ifndef RFTOP_REPORT_HIGHLIGHT_TABLE_H
#define RFTOP_REPORT_HIGHLIGHT_TABLE_H

#include "analysis/highlights.h"
#include "report/table.h"
#include "report/words.h"

enum { HIGHLIGHT_NAME, HIGHLIGHT_BASE, HIGHLIGHT_NEW, HIGHLIGHT_CHANGE, HIGHLIGHT_VERDICT, HIGHLIGHT_COLUMNS };

void highlight_cell(const struct highlight *highlight, int column, struct table_cell *cell);
struct table_source highlight_source(const highlight_list *list);
/* "4 other phases moved by under 10% or 10 s." */
struct words highlight_quiet_phases(const struct highlights *highlights);

#endif
