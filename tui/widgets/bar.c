#include "tui/widgets/bar.h"

#include <math.h>

void bar_draw(struct canvas *canvas, struct rect area, unsigned style, double fraction)
{
    struct rect row = rect_row(area, 0);
    if (isnan(fraction))
        return;
    /* Unlike a full block, this leaves a gap between the bars of neighbouring rows. */
    int halves = (int)lround(fmin(fmax(fraction, 0), 1) * row.width * 2);
    canvas_fill(canvas, rect_take_left(&row, halves / 2), style, L'■');
    if (halves % 2)
        canvas_fill(canvas, rect_take_left(&row, 1), style,
                    canvas->glyphs == GLYPHS_BRAILLE  ? L'▪'
                    : canvas->glyphs == GLYPHS_BLOCKS ? L'-'
                                                      : L'=');
    canvas_fill(canvas, row, ROLE_BORDER, L'·');
}

void bar_draw_signed(struct canvas *canvas, struct rect area, unsigned style, double fraction)
{
    struct rect right = rect_row(area, 0);
    if (isnan(fraction))
        return;
    struct rect left = rect_take_left(&right, (right.width - 1) / 2);
    canvas_fill(canvas, rect_take_left(&right, 1), ROLE_BORDER, L'│');
    int cells = (int)lround(fmin(fabs(fraction), 1) * left.width);
    canvas_fill(canvas, fraction < 0 ? rect_take_right(&left, cells) : rect_take_left(&right, cells), style, L'■');
}
