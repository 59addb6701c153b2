/* Turns one reply of the log API, asked for with timestamps, into lines as they are stored: whole, stamped and masked.
 * The same bytes always give the same lines, however they are chunked, which is what lets replies be compared. */
#ifndef RFTOP_STORE_POD_LINES_H
#define RFTOP_STORE_POD_LINES_H

#include "base/clock.h"
#include "base/redact.h"

#define POD_MAX_LINE ((size_t)1 << 20)

/* A zeroed one is ready. */
struct pod_lines {
    struct buf partial;
    struct buf unstamped; /* lines that are the container's if a stamped one follows, and else the kubelet's */
    struct buf stamp;     /* the latest, as it was written, with its space */
    struct redact_state secrets;
};

/* Appends the lines that these bytes complete. */
void pod_lines_feed(struct pod_lines *lines, struct slice bytes, struct buf *out);
/* Ends the reply, and leaves `lines` ready for another. A last line with no newline, which may have been cut, is
 * appended to `tail`. An error that the kubelet wrote into the reply is appended to `complaint`. */
void pod_lines_end(struct pod_lines *lines, struct buf *tail, struct buf *complaint);
void pod_lines_free(struct pod_lines *lines);

/* The length of the stamp and space that start a line, or 0. */
size_t pod_line_stamp(struct slice line, nanos *stamp);

#endif
