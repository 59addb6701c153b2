/* Horizontal bars: a share of a whole, and a difference either side of nothing. */
#ifndef RFTOP_TUI_WIDGETS_BAR_H
#define RFTOP_TUI_WIDGETS_BAR_H

#include "tui/core/canvas.h"

/* Fills that fraction of the area's first row, to a part of a cell where the glyphs allow. NAN draws nothing. */
void bar_draw(struct canvas *canvas, struct rect area, unsigned style, double fraction);
/* Grows from a mark in the middle: to the left edge at -1, and to the right edge at 1. */
void bar_draw_signed(struct canvas *canvas, struct rect area, unsigned style, double fraction);

#endif
