/* The one thread that writes to the terminal, so that a stalled or slow one never holds up the loop. It paints the
 * newest canvas that it was given: those that came while it was busy are dropped. */
#ifndef RFTOP_TUI_TERMINAL_PAINTER_H
#define RFTOP_TUI_TERMINAL_PAINTER_H

#include "tui/core/canvas.h"

struct painter;

struct picture {
    struct canvas *canvas;
    const struct look *looks; /* one for each role */
    const char *title;
    bool afresh, bell;
    /* The terminal sets these two. */
    const char *overlay; /* bytes that draw pixels over the canvas; NULL if they are as before */
    const char *query;   /* constant bytes to send once, or NULL */
};

/* The screen must be open. NULL if no thread can be had. */
struct painter *painter_start(void);
/* Copies the picture and returns at once. */
void painter_show(struct painter *painter, const struct picture *picture);
/* Leaves the screen until the next picture. Returns false if the terminal did not take that within a short wait. */
bool painter_leave(struct painter *painter);
/* Only after a painter_leave that succeeded. */
void painter_stop(struct painter *painter);

#endif
