#include "tui/widgets/histogram.h"

#include <wchar.h>

#define STEPS 8       /* in a row */
#define BAR_COLUMNS 2 /* narrower bars would show chance rather than shape */

int histogram_column(struct extent range, double value, int width)
{
    double place = (value - range.low) / (range.high - range.low);
    return place >= 0 && place <= 1 ? MIN_OF((int)(place * width), width - 1) : -1;
}

void histogram_draw(struct canvas *canvas, struct rect area, unsigned style, struct extent range, const double *values,
                    size_t count)
{
    static const wchar_t *const steps[] = {
        [GLYPHS_BRAILLE] = L" ▁▂▃▄▅▆▇█", [GLYPHS_BLOCKS] = L" __▄▄▄▄██", [GLYPHS_ASCII] = L" __..::##"};
    if (rect_empty(area))
        return;
    size_t *counts = mem_array((size_t)area.width, sizeof *counts), most = 1;
    for (size_t at = 0; at < count; at++) {
        int column = histogram_column(range, values[at], area.width);
        if (column >= 0 && ++counts[column / BAR_COLUMNS] > most)
            most = counts[column / BAR_COLUMNS];
    }
    for (int x = 0; x < area.width; x++) {
        size_t in_bar = counts[x / BAR_COLUMNS];
        int left = (int)ceil((double)in_bar / (double)most * area.height * STEPS);
        for (int y = area.y + area.height - 1; left > 0; y--, left -= STEPS)
            canvas_put(canvas, area.x + x, y, style, (uint32_t)steps[canvas->glyphs][MIN_OF(left, STEPS)]);
    }
    free(counts);
}
