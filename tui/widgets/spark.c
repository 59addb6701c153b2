#include "tui/widgets/spark.h"

#include "tui/widgets/plot_scale.h"

#define LEAST_SPAN 0.06 /* of the values' size */

/* Without the whole block, which would touch the row above. */
static const char *const heights[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};

static double mean_of(const float *values, size_t count, size_t part, size_t parts)
{
    size_t first = part * count / parts, end = (part + 1) * count / parts;
    double sum = 0;
    for (size_t at = first; at < end; at++)
        sum += values[at];
    return sum / (double)(end - first);
}

void spark_add(struct buf *out, const float *values, size_t count, size_t width)
{
    struct extent extent = EXTENT_EMPTY;
    size_t parts = MIN_OF(count, width), top = COUNT_OF(heights) - 1;
    for (size_t part = 0; part < parts; part++)
        extent_add(&extent, mean_of(values, count, part, parts));
    double middle = (extent.low + extent.high) / 2, span = fmax(extent.high - extent.low, fabs(middle) * LEAST_SPAN);
    for (size_t part = 0; part < parts; part++) {
        double height = 0.5 + (mean_of(values, count, part, parts) - middle) / span;
        buf_add_text(out, heights[height >= 0 && height < 1.01 ? (size_t)lround(height * (double)top) : top / 2]);
    }
}
