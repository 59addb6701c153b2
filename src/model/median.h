/* The median of a growing set of numbers, in logarithmic time at worst for each one added. A zeroed one is empty. */
#ifndef RFTOP_MODEL_MEDIAN_H
#define RFTOP_MODEL_MEDIAN_H

#include "base/vec.h"
#include "model/decimal.h"

typedef VEC(uint32_t) median_heap;

/* Two heaps alone would move a number from one to the other for every second one added. With a sorted few between
 * them, the median wanders among those, and the heaps are seldom taken from. */
struct running_median {
    median_heap lower; /* complemented, so that both are heaps with their least on top */
    median_heap upper;
    uint32_t middle[32];
    size_t count; /* of those */
};

/* The two middle ones, which of an odd number are the same. Both are unknown when there are none. */
struct middle {
    decimal low, high;
};

void running_median_add(struct running_median *median, decimal added); /* an unknown one is left out */
struct middle running_median_middle(const struct running_median *median);
void running_median_free(struct running_median *median);

static inline double middle_value(struct middle middle)
{
    return (decimal_value(middle.low) + decimal_value(middle.high)) / 2;
}

#endif
