/* Line plots with labelled axes. The measured values are a line on a grid of two by four dots a cell, which one table
 * turns into braille, half blocks or ASCII, so a point is in the same cell whatever the glyphs. Points that share a
 * column are all drawn, which keeps the extremes. What they come to, such as a running median, is a curve on top. A
 * plot borrows its arrays. */
#ifndef RFTOP_TUI_WIDGETS_PLOT_H
#define RFTOP_TUI_WIDGETS_PLOT_H

#include "tui/core/canvas.h"
#include "tui/widgets/plot_curve.h"

#define PLOT_NO_CURSOR ((size_t)-1)

#define PLOT_MOST_CURVES 8
#define PLOT_BAND "·"

/* Each array has `slots` values, with NAN where there is none, and may be NULL. */
struct plot {
    size_t slots;
    const double *line;
    struct plot_curve curves[PLOT_MOST_CURVES]; /* the first is on top */
    const double *band_low, *band_high;
    bool sparse;          /* the line goes on across slots that have no value */
    bool filled;          /* from the line down, which makes one shape of a restless line */
    unsigned style;       /* of the line */
    struct extent extent; /* what the scale must hold; the line's other points are marked at the edge */
    bool log;
    size_t cursor; /* a slot, or PLOT_NO_CURSOR */
};

/* The parts of a plot's area. Plots may be stacked so that one's bottom edge is the next one's top. */
struct plot_parts {
    struct rect labels, top, inside, bottom;
};
struct plot_parts plot_parts(struct rect area);

/* How many of the line's points did not fit the scale. */
struct plot_overflow {
    size_t above, below;
};
/* Draws the frame, the vertical axis and the data. `joined` says that another plot is right above. */
struct plot_overflow plot_draw(const struct plot *plot, struct canvas *canvas, struct rect area, bool joined);

/* The column, from 0, that a slot falls in; and the slot nearest a column. */
int plot_column(size_t slot, size_t slots, int width);
size_t plot_slot(int column, size_t slots, int width);

/* Writes a label into what is left of a bottom edge, starting at column x, and removes the edge up to its end. A label
 * with no room is left out. */
void plot_tick(struct canvas *canvas, struct rect *edge, int x, const char *label);
/* Write at the left or the right of what is left of an edge, if there is room for it all, and remove what they took. */
void plot_item(struct canvas *canvas, struct rect *edge, unsigned style, const char *format, ...) PRINTF_LIKE(4, 5);
void plot_note(struct canvas *canvas, struct rect *edge, unsigned style, const char *format, ...) PRINTF_LIKE(4, 5);

#endif
