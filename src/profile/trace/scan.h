/* Picks the events out of Chrome trace JSON as its bytes go by. A tree of the whole would take many times the file's
 * size, so only the members that the sums need are located, and the rest is stepped over without being checked. */
#ifndef RFTOP_PROFILE_TRACE_SCAN_H
#define RFTOP_PROFILE_TRACE_SCAN_H

#include "base/text.h"

#define SCAN_MAX_EVENT ((size_t)4 << 20)

/* Each is a member's JSON text, a string's with its quotes; absent if the event has no such member. */
struct scan_event {
    struct slice ph, name, pid, tid, ts, dur, args;
};

/* How far into a value that is being stepped over. */
struct scan_skip {
    size_t depth;
    bool quoted;
};

enum scan_state { SCAN_START, SCAN_MEMBERS, SCAN_EVENTS, SCAN_FINISHED, SCAN_DAMAGED };

/* A zeroed one is ready. The holder appends to `window`, and frees it at the end. */
struct scan {
    struct buf window;
    enum scan_state state;
    bool in_object;     /* the file is an object, not a bare array */
    bool found_events;  /* the array has begun */
    uint64_t offset;    /* of the window in the JSON; where the damage is, once SCAN_DAMAGED */
    uint64_t oversized; /* events left out for being past SCAN_MAX_EVENT */
    struct scan_skip skip;
};

typedef void scan_callback(void *context, const struct scan_event *event);

/* Reports every whole event in the window, and drops the bytes that it has finished with. */
void scan_window(struct scan *scan, scan_callback *callback, void *context);
/* Whether the JSON may end here. A bare array needs no closing bracket. */
bool scan_is_whole(const struct scan *scan);

/* Microseconds, as a number or a string, to whole nanoseconds. False for anything else, and past 126 years. */
bool scan_nanoseconds(struct slice value, int64_t *nanoseconds);

#endif
