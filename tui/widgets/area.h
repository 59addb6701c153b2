/* A chart that is filled from the bottom, for an amount out of some whole. One row of it is a sparkline. */
#ifndef RFTOP_TUI_WIDGETS_AREA_H
#define RFTOP_TUI_WIDGETS_AREA_H

#include "tui/core/canvas.h"

#define AREA_ACROSS 2     /* values to a column */
#define AREA_HEAT 0xFFFFU /* as a style: from cool at the bottom to hot at the top */

/* `fractions` has AREA_ACROSS for each column. NAN leaves a gap, and any other value shows at least a baseline. */
void area_draw(struct canvas *canvas, struct rect area, unsigned style, const double *fractions);
/* The style that AREA_HEAT gives to that fraction. */
unsigned area_heat(double fraction);

#endif
