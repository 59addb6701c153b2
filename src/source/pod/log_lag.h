/* Finds the places in a followed log where the kubelet may have skipped a whole file. When its reader is slow, it
 * finishes the file that it has open and then opens the newest, with no word of any between. That shows as a jump in
 * the stamps, straight after a line that arrived late.
 *
 * Lateness is measured against the promptest line of the reply, so the node's clock need not agree with this one. */
#ifndef RFTOP_SOURCE_POD_LOG_LAG_H
#define RFTOP_SOURCE_POD_LOG_LAG_H

#include "base/clock.h"
#include "base/text.h"

/* Zero it for each reply, and set `opened_at` when that begins. Times other than stamps are on the steady clock. */
struct log_lag {
    nanos opened_at;
    nanos stamp, arrived_at; /* of the last line that was passed */
    nanos least_delay;       /* from a stamp to its arrival, with the two clocks' difference in it */
};

/* Passes over whole lines that arrived `now`, and returns how many bytes that was. If it is not all, a file may be
 * missing before the next line, whose stamp is put in `resumes`; log_lag_accept then lets that line pass. */
size_t log_lag_scan(struct log_lag *lag, struct slice lines, nanos now, nanos *resumes);
void log_lag_accept(struct log_lag *lag);
/* Whether the last line came late enough for the log to have been rotated twice since it was written. */
bool log_lag_is_behind(const struct log_lag *lag);

#endif
