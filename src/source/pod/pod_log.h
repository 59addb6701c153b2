/* Reads the log of one attempt of one container into a stream, through every fault. No reply is trusted to be the end:
 * only the pod's status, which the owner supplies, ends a log.
 *
 *   State        Waits for                                    And goes to
 *   UNSTARTED    the container to start, or to end            PAUSED
 *   PAUSED       its timer, and the file's lock               REQUESTED; UNSTARTED; CONCLUDING if the log is gone
 *   REQUESTED    a reply to begin                             READING; PAUSED or CONCLUDING if it fails
 *   READING      lines                                        PROBING after silence; HELD or CHECKING before storing
 *                                                             some; IDENTIFYING; PAUSED or CONCLUDING at its end
 *   PROBING      the stamp of the node's newest line          READING; STALE if that line has not come
 *   STALE        that line, for a moment                      READING; PAUSED
 *   HELD         the file's lock, keeping what arrives        READING
 *   CHECKING     the stamp of the node's oldest line, to      READING
 *                know whether it may have skipped a file
 *   IDENTIFYING  whether a reply was the next attempt's       PAUSED; CONCLUDING
 *   CONCLUDING   the file's lock, for a last line or marker   DONE
 *
 * A failure that is not to be waited out goes from any state to DONE. */
#ifndef RFTOP_SOURCE_POD_POD_LOG_H
#define RFTOP_SOURCE_POD_POD_LOG_H

#include "kube/client.h"
#include "session/stream.h"

struct pod_log;

enum pod_log_state {
    POD_LOG_UNSTARTED,
    POD_LOG_PAUSED,
    POD_LOG_REQUESTED,
    POD_LOG_READING,
    POD_LOG_PROBING,
    POD_LOG_STALE,
    POD_LOG_HELD,
    POD_LOG_CHECKING,
    POD_LOG_IDENTIFYING,
    POD_LOG_CONCLUDING,
    POD_LOG_DONE,
};

enum pod_log_mode {
    POD_LOG_FOLLOW,
    POD_LOG_SNAPSHOT,    /* only what is there now is read, and trouble is an error */
    POD_LOG_LAST_CHANCE, /* the same before a deletion, when even a node that does not answer is an error */
};

struct pod_log_status {
    enum pod_log_state state;
    bool reached;   /* some request has been answered */
    bool whole;     /* the container has ended, and its log was read to the end */
    bool detached;  /* see pod_merge */
    char *trouble;  /* why it is not connected, or NULL */
    nanos retry_at; /* on the steady clock */
    char *polling;  /* why the log is polled rather than followed, or NULL */
    char *lost;     /* why the end of the log is no longer to be had, or NULL */
    nanos last_line_at;
};

/* Callbacks come from the loop. Only `done` may free the log. */
struct pod_log_spec {
    struct kube *kube;     /* must outlive the log */
    struct stream *stream; /* likewise; it must have a descriptor */
    const char *container;
    int attempt;
    enum pod_log_mode mode;
    loop_callback *changed; /* the stream or the status; may be NULL */
    loop_callback *doubt;   /* the pod's status may be out of date; may be NULL */
    void (*done)(void *context, const struct error *error);
    void *context;
};

NEVER_NULL struct pod_log *pod_log_start(const struct pod_log_spec *spec, const cJSON *pod);
/* Gives it the pod's new state; NULL once the pod is gone. */
void pod_log_update(struct pod_log *log, const cJSON *pod);
const struct pod_log_status *pod_log_status(const struct pod_log *log);
/* Tries again to store what a full disk held back. */
void pod_log_flush(struct pod_log *log);
/* Reads no more, and does not call `done`. It can still be flushed. */
void pod_log_stop(struct pod_log *log);
/* Accepts NULL. */
void pod_log_free(struct pod_log *log);

#endif
