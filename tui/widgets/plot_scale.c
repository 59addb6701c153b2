#include "tui/widgets/plot_scale.h"

#include <stdio.h>
#include <string.h>

#include "base/mem.h"

/* Beyond these the arithmetic would overflow. Such values are marked at the edge like any other that does not fit. */
#define LARGEST 1e24
#define SMALLEST 1e-21

#define MOST_ROWS_ALL_LABELLED 6

/* The rise from one label to the next, and the rows that it takes, by rising slope. */
static const struct {
    double rise;
    int rows;
} slopes[] = {{1, 1}, {2, 2},  {2.5, 2}, {1.5, 1}, {5, 3},  {2, 1}, {4, 2},  {2.5, 1}, {5, 2},
              {3, 1}, {10, 3}, {4, 1},   {5, 1},   {10, 2}, {6, 1}, {20, 3}, {8, 1}};

void extent_add(struct extent *extent, double value)
{
    if (!isfinite(value))
        return;
    extent->low = MIN_OF(extent->low, value);
    extent->high = MAX_OF(extent->high, value);
}

bool extent_is_empty(struct extent extent)
{
    return extent.low > extent.high;
}

static double within(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

/* Centres the values on rows of this step. False if they do not fit. */
static bool try_step(struct plot_scale *scale, struct extent extent, double step)
{
    double first = round(extent.low / step), last = round(extent.high / step);
    double spare = scale->rows - 1 - (last - first);
    if (spare < 0)
        return false;
    first -= floor(spare / 2);
    if (!scale->log && extent.low >= 0)
        first = fmax(first, 0);
    scale->bottom = first * step;
    scale->step = step;
    return true;
}

static bool labels_fit(const struct plot_scale *scale)
{
    return scale->log || (strlen(plot_scale_label(scale, 0).text) <= PLOT_GUTTER &&
                          strlen(plot_scale_label(scale, scale->rows - 1).text) <= PLOT_GUTTER);
}

struct plot_scale plot_scale_fit(struct extent extent, int rows, bool log)
{

    if (extent_is_empty(extent))
        extent = (struct extent){0, 0};
    struct plot_scale scale = {.rows = MAX_OF(rows, 1), .log = log && extent.low > 0};
    extent = (struct extent){within(extent.low, -LARGEST, LARGEST), within(extent.high, -LARGEST, LARGEST)};
    if (scale.log)
        extent = (struct extent){log10(fmax(extent.low, SMALLEST)), log10(fmax(extent.high, SMALLEST))};

    /* A flat series must not have its last digit blown up to fill the plot. */
    double size = fmax(fabs(extent.low), fabs(extent.high));
    double least_span = scale.log ? 0.05 : size > SMALLEST ? size / 100 : scale.rows;
    double least_step = fmax(extent.high - extent.low, least_span) / scale.rows;
    for (int power = (int)floor(log10(least_step));; power++)
        for (size_t i = 0; i < COUNT_OF(slopes); i++) {
            double step = slopes[i].rise / slopes[i].rows * pow(10, power);
            scale.label_every = slopes[i].rows;
            if ((scale.label_every > 1) == (scale.rows > MOST_ROWS_ALL_LABELLED) && step >= least_step &&
                try_step(&scale, extent, step) && (labels_fit(&scale) || step > LARGEST))
                return scale;
        }
}

double plot_scale_height(const struct plot_scale *scale, double value)
{
    if (scale->log)
        value = value > 0 ? log10(value) : -INFINITY;
    return (value - scale->bottom) / scale->step + 0.5;
}

double plot_scale_value(const struct plot_scale *scale, int row)
{
    double value = scale->bottom + row * scale->step;
    if (fabs(value) < scale->step / 1000)
        value = 0;
    return scale->log ? pow(10, value) : value;
}

bool plot_scale_is_labelled(const struct plot_scale *scale, int row)
{
    return fmod(round(scale->bottom / scale->step) + row, scale->label_every) == 0;
}

static int decimals_of(double step)
{
    int decimals = 0;
    while (decimals < 6 && fabs(step * pow(10, decimals) - round(step * pow(10, decimals))) > 1e-6)
        decimals++;
    return decimals;
}

struct units_text plot_scale_label(const struct plot_scale *scale, int row)
{
    static const char prefixes[] = "yzafpnum kMGTPEZYR";
    const int plain = (int)strcspn(prefixes, " ");
    double value = plot_scale_value(scale, row);
    double size = scale->log ? value : fmax(fabs(scale->bottom), fabs(plot_scale_value(scale, scale->rows - 1)));
    int thousands =
        size == 0 || (size >= 0.01 && size < 1e4) ? 0 : (int)within(floor(log10(size) / 3), -plain, plain + 1);
    double unit = pow(1000, thousands);
    int decimals = scale->log ? MAX_OF(0, 2 - (int)floor(log10(value / unit)))
                              : decimals_of(scale->step * scale->label_every / unit);
    struct units_text label;
    snprintf(label.text, sizeof label.text, "%.*f%.*s", decimals, value / unit, thousands && value != 0,
             &prefixes[plain + thousands]);
    return label;
}

long plot_round_count(double least)
{
    for (long power = 1;; power *= 10)
        for (long digit = 1; digit <= 5; digit = digit == 1 ? 2 : digit + 3)
            if ((double)(digit * power) >= fmin(least, 1e9))
                return digit * power;
}
