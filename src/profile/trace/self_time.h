/* Sums sorted spans into accounts. Each instant is the self time of the span that began last among those open, which
 * for nested spans is the usual "duration less children", and still makes sense for spans that overlap.
 * A zeroed one, given its accounts, is ready. */
#ifndef RFTOP_PROFILE_TRACE_SELF_TIME_H
#define RFTOP_PROFILE_TRACE_SELF_TIME_H

#include "profile/trace/accounts.h"
#include "profile/trace/sorter.h"

struct open_span {
    int64_t end;
    uint32_t row;
};

struct self_time {
    struct accounts *accounts;
    uint64_t spans;
    int64_t first, last; /* the earliest start and the latest end, once there are spans */
    uint32_t track;
    int64_t now;
    VEC(struct open_span) open; /* by falling end; the holder frees it */
};

void self_time_add(struct self_time *sums, const struct span *span);
void self_time_finish(struct self_time *sums);

#endif
