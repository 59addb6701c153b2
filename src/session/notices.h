/* What Kubernetes said of a run, waiting until the lines written before it have been taken in, so that a replay shows
 * it at its own time. For the intake only. A zeroed queue is empty. */
#ifndef RFTOP_SESSION_NOTICES_H
#define RFTOP_SESSION_NOTICES_H

#include "fold/fold.h"

#define AFTER_ALL_LINES INT64_MAX

struct notice {
    enum { NOTICE_STREAM_ENDED, NOTICE_POD_REPLACED, NOTICE_JOB } kind;
    nanos time; /* 0 when unknown, which puts it after every line that is there */
    size_t stream;
    struct ending ending;
    enum job_status job;
    const char *pod, *reason, *message;
};

struct notices {
    VEC(struct queued_notice {
        nanos due;
        struct notice notice;
    }) queue; /* the earliest first */
    strings texts;
};

/* Gives the notice with strings that last as long as the queue. */
struct notice notices_keep(struct notices *notices, struct notice notice);
/* Takes one that notices_keep gave. */
void notices_add(struct notices *notices, struct notice notice);
/* Tells the fold of those that are due by then, and returns how many. */
size_t notices_deliver(struct notices *notices, struct fold *fold, nanos until);
void notices_free(struct notices *notices);

#endif
