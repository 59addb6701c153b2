#include "run/median.h"

#include <math.h>

static void push(median_heap *heap, float value)
{
    size_t at = heap->count;
    vec_push(heap, value);
    for (; at && value < heap->items[(at - 1) / 2]; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = value;
}

/* Returns the least of the heap and the value, leaving the others in the heap. */
static float exchange(median_heap *heap, float value)
{
    float *items = heap->items;
    if (!heap->count || value <= items[0])
        return value;
    float least = items[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += items[MIN_OF(child + 1, heap->count - 1)] < items[child]; /* no branch: either is as likely */
        if (value <= items[child])
            break;
        items[at] = items[child];
    }
    items[at] = value;
    return least;
}

void running_median_add(struct running_median *median, float value)
{
    if (isnan(value))
        return;
    if (median->lower.count == median->upper.count)
        push(&median->lower, -exchange(&median->upper, value));
    else
        push(&median->upper, -exchange(&median->lower, -value));
}

float running_median_value(const struct running_median *median)
{
    if (!median->lower.count)
        return NAN;
    float middle = -median->lower.items[0];
    return median->lower.count > median->upper.count ? middle : (middle + median->upper.items[0]) / 2;
}

void running_median_free(struct running_median *median)
{
    vec_free(&median->lower);
    vec_free(&median->upper);
}
