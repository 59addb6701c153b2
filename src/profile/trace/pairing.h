/* Joins B and E events into spans. They come as marks, sorted by track and time; a file's own order is trusted only
 * to settle ties, and only on a track whose events were in order. A zeroed one, given its first two members, is ready.
 */
#ifndef RFTOP_PROFILE_TRACE_PAIRING_H
#define RFTOP_PROFILE_TRACE_PAIRING_H

#include "profile/trace/accounts.h"
#include "profile/trace/sorter.h"

/* A mark is a span of no length. Its `order` is twice its place in the file, plus this for an E. */
#define PAIRING_END 1U

struct pairing_open {
    int64_t start;
    uint64_t order;
    uint32_t row;
    uint32_t outer, inner, same_name; /* links; 0 for none */
};

struct pairing {
    struct accounts *accounts;
    struct sorter *spans; /* where the results go */
    uint64_t paired, unclosed, unmatched;
    VEC(struct span) instant;      /* the marks of one track and time */
    VEC(struct pairing_open) open; /* a ring through item 0, from which any can be taken */
    uint32_t unused;               /* a list of free items, by `outer` */
};

void pairing_add(struct pairing *pairing, const struct span *mark);
void pairing_finish(struct pairing *pairing);
void pairing_free(struct pairing *pairing);

#endif
