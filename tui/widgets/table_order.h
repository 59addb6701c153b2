/* Which of a table's rows are shown, and in what order. For table.c alone. */
#ifndef RFTOP_TUI_WIDGETS_TABLE_ORDER_H
#define RFTOP_TUI_WIDGETS_TABLE_ORDER_H

#include "tui/widgets/table.h"

/* Fills table.order afresh. */
void table_arrange(struct table *table, const struct table_source *source);
bool table_descending(const struct table *table, const struct table_source *source);

#endif
