/* A plot's vertical axis: which value each row stands for. Pure arithmetic.
 *
 * The middle of every labelled row is a round number, so a label is exact. The scale moves only when a value leaves it,
 * so a new point seldom repaints the plot. */
#ifndef RFTOP_TUI_WIDGETS_PLOT_SCALE_H
#define RFTOP_TUI_WIDGETS_PLOT_SCALE_H

#include <math.h>
#include <stdbool.h>

#include "base/units.h"

#define PLOT_GUTTER 6 /* the columns left of the axis, for its labels */

/* The least and the greatest of some values. Start from EXTENT_EMPTY. */
struct extent {
    double low, high;
};
#define EXTENT_EMPTY ((struct extent){INFINITY, -INFINITY})

/* Values that are not finite are passed over. */
void extent_add(struct extent *extent, double value);
bool extent_is_empty(struct extent extent);

struct plot_scale {
    int rows, label_every;
    bool log;
    double bottom, step; /* the middle of the lowest row, and the rise per row; logarithms if `log` */
};

/* The tightest round scale that holds the extent. A log scale needs a positive extent, and is linear without one. */
struct plot_scale plot_scale_fit(struct extent extent, int rows, bool log);
/* Rows above the bottom edge: in [0, rows) for a value on the scale. */
double plot_scale_height(const struct plot_scale *scale, double value);
/* The value in the middle of a row, counted from the bottom. */
double plot_scale_value(const struct plot_scale *scale, int row);
bool plot_scale_is_labelled(const struct plot_scale *scale, int row);
struct units_text plot_scale_label(const struct plot_scale *scale, int row);

/* The least of 1, 2, 5, 10, 20... that is at least `least`. */
long plot_round_count(double least);

#endif
