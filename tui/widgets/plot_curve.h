/* The unbroken lines of a plot, drawn by whole cells with box characters: what the eye should find first. */
#ifndef RFTOP_TUI_WIDGETS_PLOT_CURVE_H
#define RFTOP_TUI_WIDGETS_PLOT_CURVE_H

#include "tui/core/canvas.h"
#include "tui/widgets/plot_scale.h"

/* Each has a shape of its own, so that none is told by colour alone. */
enum stroke { STROKE_HEAVY, STROKE_THIN, STROKE_DASHED, STROKE_DOUBLE, STROKE_COUNT };

struct plot_curve {
    const double *values; /* one for each slot, or NULL. The curve goes on across those that are NAN. */
    enum stroke stroke;
    unsigned style;
    const char *tag; /* written on the vertical axis at the height of the last value; or NULL */
    bool tag_only;   /* where a stroke would hide too much of the line */
};

/* A piece of the stroke, for a legend. */
const char *plot_stroke_sample(enum stroke stroke);
void plot_curve_draw(const struct plot_curve *curve, size_t slots, const struct plot_scale *scale,
                     struct canvas *canvas, struct rect inside);

#endif
