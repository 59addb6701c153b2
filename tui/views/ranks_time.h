/* A bar for each rank, split by the lines at which its samples were taken. It takes the heat map's place once ranks
 * are known to wait for one another, since their block times are then all the same. */
#ifndef RFTOP_TUI_VIEWS_RANKS_TIME_H
#define RFTOP_TUI_VIEWS_RANKS_TIME_H

#include "tui/views/roster.h"

void ranks_time_draw(const struct roster *roster, int selected, struct canvas *canvas, struct rect area);

#endif
