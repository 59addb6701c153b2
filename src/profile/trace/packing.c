#include "profile/trace/packing.h"

#include <string.h>

#include "base/mem.h"

/* Braces for an array. Row is one more, so that ACCOUNTS_NONE is beside the others and not four billion from them. */
#define MEMBERS_OF(span)                                                                                  \
    {                                                                                                     \
        (uint64_t)(span)->start, (uint64_t)(span)->length, (span)->track, (span)->row + 1U, (span)->order \
    }

struct packing packing_choose(const struct span *spans, size_t count)
{
    struct packing packing = {MEMBERS_OF(spans)};
    uint64_t most[] = MEMBERS_OF(spans);
    for (const struct span *span = spans; span < spans + count; span++) {
        const uint64_t members[] = MEMBERS_OF(span);
        for (size_t at = 0; at < PACKING_MEMBERS; at++) {
            packing.least[at] = MIN_OF(packing.least[at], members[at]);
            most[at] = MAX_OF(most[at], members[at]);
        }
    }
    for (size_t at = 0; at < PACKING_MEMBERS; at++) {
        for (uint64_t range = most[at] - packing.least[at]; range; range >>= 8)
            packing.widths[at]++;
        packing.size += packing.widths[at];
    }
    return packing;
}

void packing_write(const struct packing *packing, const struct span *spans, size_t count, char *bytes)
{
    const struct packing own = *packing; /* which the bytes cannot alias */
    for (const struct span *span = spans; span < spans + count; span++) {
        const uint64_t members[] = MEMBERS_OF(span);
        for (size_t at = 0; at < PACKING_MEMBERS; bytes += own.widths[at++]) {
            uint64_t word = LOW_FIRST(members[at] - own.least[at]);
            memcpy(bytes, &word, sizeof word);
        }
    }
}

void packing_read(const struct packing *packing, const char *bytes, size_t count, struct span *spans)
{
    uint64_t masks[PACKING_MEMBERS], members[PACKING_MEMBERS];
    for (size_t at = 0; at < PACKING_MEMBERS; at++)
        masks[at] = packing->widths[at] ? UINT64_MAX >> (64 - 8 * packing->widths[at]) : 0;
    for (struct span *span = spans; span < spans + count; span++) {
        for (size_t at = 0; at < PACKING_MEMBERS; bytes += packing->widths[at++]) {
            uint64_t word;
            memcpy(&word, bytes, sizeof word);
            members[at] = packing->least[at] + (LOW_FIRST(word) & masks[at]);
        }
        *span = (struct span){(int64_t)members[0], (int64_t)members[1], (uint32_t)members[2], (uint32_t)members[3] - 1,
                              members[4]};
    }
}
