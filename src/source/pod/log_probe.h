/* Asks the node for the stamp of one line of a container's log, which tells how far a stream can be trusted. */
#ifndef RFTOP_SOURCE_POD_LOG_PROBE_H
#define RFTOP_SOURCE_POD_LOG_PROBE_H

#include "kube/client.h"

#define LOG_PROBE_BYTES 64

enum log_probe_kind {
    PROBE_NEWEST,
    PROBE_OLDEST,   /* that the node can still give: the first of its current file */
    PROBE_PREVIOUS, /* the newest of the attempt before the one that the kubelet is running */
};

/* Lives in its owner, who zeroes it and sets the first four fields. */
struct log_probe {
    struct kube *kube;
    const char *pod, *container;
    void *context;

    nanos stamp;   /* of the answer; 0 if it had none */
    size_t length; /* of the answer */

    char bytes[LOG_PROBE_BYTES];
    struct kube_call *call;
    kube_callback *done;
};

void log_probe_send(struct log_probe *probe, enum log_probe_kind kind, kube_callback *done);
/* Does nothing unless one is under way. */
void log_probe_cancel(struct log_probe *probe);
/* Appends what every request for a log starts with. */
void log_probe_add_query(struct buf *query, const char *container);

#endif
