/* The median of a growing set of numbers, in logarithmic time at worst for each one added. A zeroed one is empty. */
#ifndef RFTOP_RUN_MEDIAN_H
#define RFTOP_RUN_MEDIAN_H

#include "base/vec.h"

typedef VEC(float) median_heap;

/* Two heaps alone would move a number from one to the other for every second one added. With a sorted few between
 * them, the median wanders among those, and the heaps are seldom taken from. */
struct running_median {
    median_heap lower; /* negated, so that both are heaps with their least on top */
    median_heap upper;
    float middle[32];
    size_t count; /* of those */
};

void running_median_add(struct running_median *median, float value); /* NAN is left out */
float running_median_value(const struct running_median *median);     /* NAN when empty */
void running_median_free(struct running_median *median);

#endif
