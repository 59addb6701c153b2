/* The row of tabs. Every tab is always there: where the names do not fit, they are set closer, and then cut. */
#ifndef RFTOP_TUI_APP_TAB_BAR_H
#define RFTOP_TUI_APP_TAB_BAR_H

#include "tui/app/view_set.h"

/* Draws those tabs of the two sets that have something to show, notes where each is, and returns the rest of the line.
 */
struct rect tab_bar_draw(const struct view_set *of_app, const struct view_set *of_run, struct page showing,
                         struct canvas *canvas, struct rect line);

#endif
