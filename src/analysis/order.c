#include "analysis/order.h"

static int compare_blocks(const void *a, const void *b)
{
    const struct block *left = a, *right = b;
    if (left->prompt != right->prompt)
        return left->prompt < right->prompt ? -1 : 1;
    return left->index - right->index;
}

struct ordered_blocks ordered_blocks(const struct series *series)
{
    struct ordered_blocks blocks = {series->blocks.items, series->blocks.count, NULL};
    size_t sorted = 1;
    while (sorted < blocks.count && compare_blocks(&blocks.items[sorted - 1], &blocks.items[sorted]) <= 0)
        sorted++;
    if (sorted < blocks.count) {
        blocks.copy = mem_resize(NULL, blocks.count, sizeof *blocks.copy);
        memcpy(blocks.copy, blocks.items, blocks.count * sizeof *blocks.copy);
        qsort(blocks.copy, blocks.count, sizeof *blocks.copy, compare_blocks);
        blocks.items = blocks.copy;
    }
    return blocks;
}

void ordered_blocks_free(struct ordered_blocks *blocks)
{
    free(blocks->copy);
}

size_t ordered_prompt_end(const struct ordered_blocks *blocks, size_t at)
{
    size_t end = at + 1;
    while (end < blocks->count && blocks->items[end].prompt == blocks->items[at].prompt)
        end++;
    return end;
}

size_t ordered_find(const struct ordered_blocks *blocks, const struct block *like, size_t guess)
{
    if (guess < blocks->count && compare_blocks(like, &blocks->items[guess]) == 0)
        return guess;
    const struct block *found =
        blocks->count ? bsearch(like, blocks->items, blocks->count, sizeof *like, compare_blocks) : NULL;
    return found ? (size_t)(found - blocks->items) : blocks->count;
}
