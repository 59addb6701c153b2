/* The space below the board's table. It shows one of four things, of the marked runs if there are any. */
#ifndef RFTOP_TUI_VIEWS_BOARD_PANEL_H
#define RFTOP_TUI_VIEWS_BOARD_PANEL_H

#include "report/run_grid.h"
#include "report/run_trend.h"
#include "tui/views/board.h"
#include "tui/views/board_preview.h"

enum panel_kind { PANEL_PLOT, PANEL_TABLE, PANEL_TREND, PANEL_GRID, PANEL_KINDS };

/* Lives in its owner, who zeroes it and sets previews.host. */
struct board_panel {
    enum panel_kind kind;
    struct previews previews;

    /* What takes a walk over every run is kept while that stays the same. */
    struct repeats repeats;
    struct trend trend;
    struct run_grid grid;
    struct error grid_error;
    unsigned long repeats_revision;
    uint64_t trend_mark, grid_mark;
    struct course baseline_course;
    unsigned long baseline_revision;
};

/* What a frame gives the panel. */
struct panel_subject {
    const struct board *board;
    const struct board_line *selected; /* or NULL */
    const struct view_data *data;
    struct board_baseline baseline;
    size_t first_key; /* as in struct board_table */
};

void board_panel_draw(struct board_panel *panel, const struct panel_subject *subject, struct canvas *canvas,
                      struct rect area);
void board_panel_free(struct board_panel *panel);

#endif
