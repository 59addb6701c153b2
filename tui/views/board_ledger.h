/* What the ledger says of several runs, on the board: a table that compares them, their trend, and their grid. */
#ifndef RFTOP_TUI_VIEWS_BOARD_LEDGER_H
#define RFTOP_TUI_VIEWS_BOARD_LEDGER_H

#include "tui/views/board_panel.h"

/* Each run is judged against the first. */
void board_ledger_table(struct board_panel *panel, const struct panel_subject *subject, const catalog_rows *rows,
                        struct canvas *canvas, struct rect area);
/* `rows` are newest first. */
void board_ledger_trend(struct board_panel *panel, const struct panel_subject *subject, const catalog_rows *rows,
                        struct canvas *canvas, struct rect area);
void board_ledger_grid(struct board_panel *panel, const struct panel_subject *subject, const catalog_rows *rows,
                       struct canvas *canvas, struct rect area);

#endif
