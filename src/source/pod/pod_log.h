/* Reads the log of one attempt of one container into a stream, through every fault. No reply is trusted to be the end:
 * only the pod's status, which the owner supplies, ends a log. */
#ifndef RFTOP_SOURCE_POD_POD_LOG_H
#define RFTOP_SOURCE_POD_POD_LOG_H

#include "kube/client.h"
#include "session/stream.h"

struct pod_log;

struct pod_log_state {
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
    bool follow;            /* otherwise only what is there now is read, and trouble is an error */
    bool last_chance;       /* the log is about to be deleted, so a node that does not answer is an error */
    loop_callback *changed; /* the stream or the state; may be NULL */
    loop_callback *doubt;   /* the pod's status may be out of date; may be NULL */
    void (*done)(void *context, const struct error *error);
    void *context;
};

NEVER_NULL struct pod_log *pod_log_start(const struct pod_log_spec *spec, const cJSON *pod);
/* Gives it the pod's new state; NULL once the pod is gone. */
void pod_log_update(struct pod_log *log, const cJSON *pod);
const struct pod_log_state *pod_log_state(const struct pod_log *log);
/* Tries again to store what a full disk held back. */
void pod_log_flush(struct pod_log *log);
/* Accepts NULL. */
void pod_log_free(struct pod_log *log);

#endif
