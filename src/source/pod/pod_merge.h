/* Stores each line of a container's log exactly once. The API has no cursor, so every reply starts a little before the
 * last stored line, and is walked against the stored log itself until it runs past the end. That takes no memory, keeps
 * genuine repeats, and trusts order rather than stamps, which can tie or go backwards.
 *
 * Several processes may merge into one file. Each step locks it and first takes in what the others have added. Nothing
 * here waits: call pod_merge_lock until it succeeds, and then one step, which lets the lock go. */
#ifndef RFTOP_SOURCE_POD_POD_MERGE_H
#define RFTOP_SOURCE_POD_POD_MERGE_H

#include "base/clock.h"
#include "base/text.h"
#include "session/stream.h"

#define POD_MERGE_RECENT 2048

/* Lives in its owner, who zeroes it and sets the first three fields. */
struct pod_merge {
    struct stream *stream; /* borrowed */
    nanos started;         /* a first line long after this means that the start is missing; 0 not to judge */
    nanos vouched;         /* a reply that overlaps nothing must start by then, or it may be another container's */

    nanos last;    /* the stamp of the last stored line, or 0 */
    size_t added;  /* lines, by this reply */
    bool detached; /* the file is left to another process, and new lines stay in memory */
    nanos refused; /* the stamp that gave MERGE_FOREIGN */

    nanos locked_out_at; /* on the steady clock: since when another process has had the lock; or 0 */
    nanos gap_before;
    const char *gap_why;
    uint64_t known, anchor; /* the size when `last` was found, and where that line ends */
    uint64_t cursor;        /* how far this reply has matched */
    bool matched;
    bool overtaken;      /* another process has stored lines since this reply was asked for */
    struct buf doubtful; /* lines that matched nothing, yet are not newer than the last */
    size_t doubts;
    nanos suspect;                     /* the stamp that gave MERGE_REPLAYED, which the next reply must reach back to */
    nanos trusted_until;               /* ... and be believed about */
    uint64_t recent[POD_MERGE_RECENT]; /* hashes */
    size_t recent_count;
    struct buf window; /* of the stream */
    uint64_t window_start;
};

enum merge_result {
    MERGE_OK,
    MERGE_REPLAYED, /* the kubelet seems to have started over: drop this reply, and a new one will tell */
    MERGE_FOREIGN,  /* see `vouched`; drop this reply */
};

/* Call before anyone reads the stream: it hides the half line that a killed writer may have left. Needs no lock. */
void pod_merge_open(struct pod_merge *merge);
/* Whether a step can be taken now. After some seconds of false it leaves the file to its holder: see `detached`. */
bool pod_merge_lock(struct pod_merge *merge);
/* Call before each request. Returns the time to ask from, or 0 for the start. */
nanos pod_merge_begin(struct pod_merge *merge);
/* Takes whole lines, as pod_lines gives them. With none, it only tries again to store what a full disk held back. */
enum merge_result pod_merge_take(struct pod_merge *merge, struct slice lines);
/* Whether this reply has reached the last stored line, so that nothing can lie between them. */
bool pod_merge_joined(const struct pod_merge *merge);
/* Whether a reply that has ended leaves no doubt. A process that stored lines meanwhile has marked any gap itself. */
bool pod_merge_accounted_for(const struct pod_merge *merge);
/* If this reply's line with that stamp turns out to be new, a marker goes before it. `why` is not copied. */
void pod_merge_expect_gap(struct pod_merge *merge, nanos before, const char *why);
/* Marks that lines may be missing after the last one. */
void pod_merge_mark_gap(struct pod_merge *merge, const char *why);
void pod_merge_free(struct pod_merge *merge);

#endif
