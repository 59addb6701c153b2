#include "tui/widgets/area.h"

#include <math.h>

#define DOTS_DOWN 4
#define BRAILLE_BLANK 0x2800U

unsigned area_heat(double fraction)
{
    static const double below[HEAT_STEPS - 1] = {0.3, 0.55, 0.75, 0.88};
    unsigned step = 0;
    while (step < COUNT_OF(below) && fraction >= below[step])
        step++;
    return ROLE_HEAT_1 + step;
}

/* How many of a row's dots, counted from its bottom, the value fills. */
static int dots_in_row(double fraction, int row, int rows)
{
    double dots = isnan(fraction) ? 0 : fmax(round(fmin(fraction, 1) * rows * DOTS_DOWN), 1);
    return (int)fmin(fmax(dots - row * DOTS_DOWN, 0), DOTS_DOWN);
}

static uint32_t glyph_of(int left, int right, enum glyphs glyphs)
{
    static const uint8_t lefts[] = {0, 0x40, 0x44, 0x46, 0x47}, rights[] = {0, 0x80, 0xA0, 0xB0, 0xB8};
    if (glyphs == GLYPHS_BRAILLE)
        return BRAILLE_BLANK + lefts[left] + rights[right];
    return (uint32_t)(glyphs == GLYPHS_BLOCKS ? L" _▄▄█" : L" _.:#")[MAX_OF(left, right)];
}

void area_draw(struct canvas *canvas, struct rect area, unsigned style, const double *fractions)
{
    for (int column = 0; column < area.width; column++, fractions += AREA_ACROSS)
        for (int row = 0; row < area.height; row++) {
            int left = dots_in_row(fractions[0], row, area.height), right = dots_in_row(fractions[1], row, area.height);
            double level = fmin((row + 0.75) / area.height, fmax(fractions[0], fractions[1]));
            if (left || right)
                canvas_put(canvas, area.x + column, area.y + area.height - 1 - row,
                           style == AREA_HEAT ? area_heat(area.height > 1 ? level : fmax(fractions[0], fractions[1]))
                                              : style,
                           glyph_of(left, right, canvas->glyphs));
        }
}
