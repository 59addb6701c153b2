#include "model/median.h"

#include <stdbool.h>

static void push(median_heap *heap, uint32_t value)
{
    size_t at = heap->count;
    vec_push(heap, value);
    for (; at && value < heap->items[(at - 1) / 2]; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = value;
}

static uint32_t pop(median_heap *heap)
{
    uint32_t *items = heap->items, least = items[0], value = items[--heap->count];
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

/* The value must lie between the heaps. Room is made at the end that is further from the median. */
static void put_in_middle(struct running_median *median, uint32_t value)
{
    uint32_t *middle = median->middle;
    size_t at = median->count++;
    for (; at && middle[at - 1] > value; at--)
        middle[at] = middle[at - 1];
    middle[at] = value;
    if (median->count < COUNT_OF(median->middle))
        return;
    median->count--;
    if (median->lower.count >= median->upper.count) {
        push(&median->upper, middle[median->count]);
    } else {
        push(&median->lower, ~middle[0]);
        memmove(middle, middle + 1, median->count * sizeof *middle);
    }
}

void running_median_add(struct running_median *median, decimal added)
{
    uint32_t value = added.code;
    if (value == DECIMAL_UNKNOWN)
        return;
    bool filling = median->count + 1 < COUNT_OF(median->middle);
    if (!filling && value <= median->middle[0])
        push(&median->lower, ~value);
    else if (!filling && value >= median->middle[median->count - 1])
        push(&median->upper, value);
    else
        put_in_middle(median, value);
    if (median->lower.count >= median->upper.count + median->count)
        put_in_middle(median, ~pop(&median->lower));
    else if (median->upper.count >= median->lower.count + median->count)
        put_in_middle(median, pop(&median->upper));
}

struct middle running_median_middle(const struct running_median *median)
{
    size_t below = median->lower.count, total = below + median->count + median->upper.count;
    if (!total)
        return (struct middle){{DECIMAL_UNKNOWN}, {DECIMAL_UNKNOWN}};
    return (struct middle){{median->middle[(total - 1) / 2 - below]}, {median->middle[total / 2 - below]}};
}

void running_median_free(struct running_median *median)
{
    vec_free(&median->lower);
    vec_free(&median->upper);
    median->count = 0;
}
