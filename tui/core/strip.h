/* A line made of pieces that each have a priority: when there is no room for all, the least important go whole. */
#ifndef RFTOP_TUI_CORE_STRIP_H
#define RFTOP_TUI_CORE_STRIP_H

#include "tui/core/canvas.h"

#define STRIP_ESSENTIAL 100 /* never dropped, only cut short */

struct strip_span {
    char *text;
    unsigned style;
    int priority;
    bool joined; /* to the span before it, as one piece */
    bool right, dropped;
};

/* A zeroed one is empty. */
struct strip {
    VEC(struct strip_span) spans;
    bool right; /* set it, and the pieces added from then on go at the right-hand end */
};

void strip_add(struct strip *strip, int priority, unsigned style, const char *format, ...) PRINTF_LIKE(4, 5);
/* Continues the last piece in another style. */
void strip_join(struct strip *strip, unsigned style, const char *format, ...) PRINTF_LIKE(3, 4);
/* Drops the least important pieces until no more than this many are left. */
void strip_keep(struct strip *strip, size_t most);
/* Draws in the area's first row, and frees the strip. */
void strip_draw(struct strip *strip, struct canvas *canvas, struct rect area);

#endif
