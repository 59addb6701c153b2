/* The board's plots of an objective's course: one run's, beside its set-up, or several runs' on one pair of axes. */
#ifndef RFTOP_TUI_VIEWS_BOARD_PLOT_H
#define RFTOP_TUI_VIEWS_BOARD_PLOT_H

#include "tui/views/board_panel.h"

void board_plot_run(struct board_panel *panel, const struct panel_subject *subject, const struct board_run *run,
                    struct canvas *canvas, struct rect area);
void board_plot_overlay(struct board_panel *panel, const catalog_rows *rows, struct canvas *canvas, struct rect area);

#endif
