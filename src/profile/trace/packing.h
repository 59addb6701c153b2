/* Spans in as few bytes as a batch of them allows, for the sorter's temporary file, whose size is much of its cost.
 * Each member is stored as its distance from the batch's least, in as many bytes as the furthest needs. */
#ifndef RFTOP_PROFILE_TRACE_PACKING_H
#define RFTOP_PROFILE_TRACE_PACKING_H

#include <stddef.h>

#include "profile/trace/sorter.h"

enum { PACKING_MEMBERS = 5, PACKING_SLACK = 8 };

struct packing {
    uint64_t least[PACKING_MEMBERS];
    unsigned char widths[PACKING_MEMBERS];
    size_t size; /* of one span; at most sizeof(struct span) */
};

struct packing packing_choose(const struct span *spans, size_t count);
/* `bytes` has count * size, and PACKING_SLACK more. */
void packing_write(const struct packing *packing, const struct span *spans, size_t count, char *bytes);
void packing_read(const struct packing *packing, const char *bytes, size_t count, struct span *spans);

#endif
