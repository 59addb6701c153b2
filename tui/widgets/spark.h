/* A series in one row of cells. */
#ifndef RFTOP_TUI_WIDGETS_SPARK_H
#define RFTOP_TUI_WIDGETS_SPARK_H

#include "base/buf.h"

/* Appends a character for each value, or `width` of them for means of several. The scale is the values' own, but never
 * so fine that a steady series looks restless. */
void spark_add(struct buf *out, const float *values, size_t count, size_t width);

#endif
