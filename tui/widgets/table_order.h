/* Which of a table's rows are shown, and in what order. For table.c alone. */
#ifndef RFTOP_TUI_WIDGETS_TABLE_ORDER_H
#define RFTOP_TUI_WIDGETS_TABLE_ORDER_H

#include "tui/widgets/table.h"

void table_read_cell(const struct table_source *source, size_t row, int column, struct table_cell *cell);
/* Fills table.order afresh. */
void table_arrange(struct table *table, const struct table_source *source);
bool table_descending(const struct table *table, const struct table_source *source);

#endif
