/* A run told as it happens, a line for each event: "05:50:09 block    prompt 3 block 1: ...". */
#ifndef RFTOP_REPORT_EVENTS_H
#define RFTOP_REPORT_EVENTS_H

#include "model/run.h"

/* How much of a run has been told. Zero it for each new run, then set the baseline if there is one. */
struct narrator {
    const struct pass *baseline; /* whose median each block's line is compared with; or NULL */
    double baseline_fps;
    moment told;
    bool failure_told;
    uint64_t stacks_hash; /* of the stacks that were last told, and when they were taken */
    nanos stacks_time;
};

/* Appends the lines for what arrived after narrator.told, up to `until`. Lines are safe for a terminal. */
void events_tell(struct narrator *narrator, const struct run *run, moment until, struct buf *out);
/* Appends one line in the same form. `time` may be 0, and `text` anything. */
void events_add_line(struct buf *out, nanos time, const char *kind, const char *text);

#endif
