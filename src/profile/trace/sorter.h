/* Puts any number of spans in order in bounded memory: they are sorted in batches, which past a budget go to a
 * temporary file, and the batches are merged as they are read back. No call takes long. */
#ifndef RFTOP_PROFILE_TRACE_SORTER_H
#define RFTOP_PROFILE_TRACE_SORTER_H

#include <stdbool.h>
#include <stdint.h>

/* Ordered by track, then start, then the longer first, then `order`: so a span comes before those inside it. */
struct span {
    int64_t start, length; /* nanoseconds */
    uint32_t track, row;
    uint64_t order;
};

struct sorter;

struct sorter *sorter_new(void);
void sorter_free(struct sorter *sorter);

void sorter_add(struct sorter *sorter, const struct span *span);
/* The next span in order; false when there are no more. Nothing may be added after the first call. */
bool sorter_next(struct sorter *sorter, struct span *span);
/* The errno of a failure of the temporary file, after which spans are missing; else 0. */
int sorter_failure(const struct sorter *sorter);

#endif
