/* Which points a plot shows, and its cursor. Pure arithmetic. A zeroed window shows all that it may, with no cursor.
 *
 * It leaves room for points to come and then moves by half its width, because a plot that shifted with every point
 * would be sent to the terminal whole each time. */
#ifndef RFTOP_TUI_WIDGETS_PLOT_WINDOW_H
#define RFTOP_TUI_WIDGETS_PLOT_WINDOW_H

#include <stddef.h>

#include "tui/core/keys.h"

#define PLOT_MOST_SLOTS 4096 /* bounds the time that a frame takes */

struct plot_window {
    size_t first, slots; /* results of plot_window_place */
    size_t count, widest;
    size_t usual_slots; /* the holder's: unless the user zooms out, no more than this are shown; 0 for no such limit */
    int zoom;           /* how many times the width has been halved */
    bool zoomed;        /* by the user */
    bool has_cursor;
    size_t cursor; /* a point's index */
    bool log;
};

/* `expected` is the number of points there will be in the end: `count` when no more will come, and 0 if unknown. */
void plot_window_place(struct plot_window *window, size_t count, size_t expected, size_t most_slots);
/* The cursor as a slot, for a plot. */
size_t plot_window_cursor(const struct plot_window *window);
/* The cursor's keys, zoom and the log scale. Returns whether the action meant something. */
bool plot_window_act(struct plot_window *window, enum action action);
/* Puts the cursor on the point nearest a slot. */
void plot_window_point_at(struct plot_window *window, size_t slot);

#endif
