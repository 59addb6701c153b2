/* How many values fall in each column of a range, as solid bars. */
#ifndef RFTOP_TUI_WIDGETS_HISTOGRAM_H
#define RFTOP_TUI_WIDGETS_HISTOGRAM_H

#include "tui/core/canvas.h"
#include "tui/widgets/plot_scale.h"

/* The column, from 0, that a value falls in; -1 outside the range. */
int histogram_column(struct extent range, double value, int width);
/* The fullest bar is as high as the area. Values outside the range are left out. */
void histogram_draw(struct canvas *canvas, struct rect area, unsigned style, struct extent range, const double *values,
                    size_t count);

#endif
