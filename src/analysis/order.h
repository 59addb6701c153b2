/* A series' blocks in the order of (prompt, index), for the analyses that work prompt by prompt. */
#ifndef RFTOP_ANALYSIS_ORDER_H
#define RFTOP_ANALYSIS_ORDER_H

#include "model/run.h"

struct ordered_blocks {
    const struct block *items; /* the series' own, unless a hole in it was filled late */
    size_t count;
    struct block *copy;
};

struct ordered_blocks ordered_blocks(const struct series *series);
void ordered_blocks_free(struct ordered_blocks *blocks);
/* Where the prompt of the block at `at` ends. */
size_t ordered_prompt_end(const struct ordered_blocks *blocks, size_t at);
/* Where the block with the same prompt and index is, or `count`. It looks at `guess` first. */
size_t ordered_find(const struct ordered_blocks *blocks, const struct block *like, size_t guess);

#endif
