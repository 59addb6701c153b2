/* The median of a growing set of numbers, in logarithmic time for each one added. A zeroed one is empty. */
#ifndef RFTOP_RUN_MEDIAN_H
#define RFTOP_RUN_MEDIAN_H

#include "base/vec.h"

typedef VEC(float) median_heap;

struct running_median {
    median_heap lower; /* negated, so that both are heaps with their least on top; never the smaller of the two */
    median_heap upper;
};

void running_median_add(struct running_median *median, float value); /* NAN is left out */
float running_median_value(const struct running_median *median);     /* NAN when empty */
void running_median_free(struct running_median *median);

#endif
