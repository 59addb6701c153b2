/* Watches a Job's or a pod's events for the newest that explains a wait: a claim that cannot be made, a volume that
 * does not mount, an image being pulled. With no permission to read events there is simply none. */
#ifndef RFTOP_KUBE_PENDING_REASON_H
#define RFTOP_KUBE_PENDING_REASON_H

#include "kube/watch.h"

/* Lives in its owner, who zeroes it and sets the first three fields. */
struct pending_reason {
    struct kube *kube;
    loop_callback *changed;
    void *context;

    char *reason, *message; /* Kubernetes' words, or NULL */
    char *uid;
    struct watch *watch;
};

/* Changes whose events are watched. NULL stops, and frees everything. */
void pending_reason_watch(struct pending_reason *pending_reason, const char *uid);

#endif
