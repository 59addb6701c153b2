/* The heat map of ranks by blocks: how much longer each rank's DiT took than the ranks' median for the same block. */
#ifndef RFTOP_TUI_VIEWS_RANKS_HEAT_H
#define RFTOP_TUI_VIEWS_RANKS_HEAT_H

#include "tui/views/roster.h"
#include "tui/widgets/plot_window.h"

/* The window has been placed over the pass's lead series. `selected` may be NO_RANK. */
void ranks_heat_draw(const struct roster *roster, const struct plot_window *window, int selected, struct canvas *canvas,
                     struct rect area);

#endif
