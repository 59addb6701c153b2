/* Where a run's files were written: the Job's volume, and how to reach its cluster. It copies what it needs from a
 * session, and asks the cluster for the rest only if the source or the user names a Job or a pod. */
#ifndef RFTOP_ACTION_PULL_ORIGIN_H
#define RFTOP_ACTION_PULL_ORIGIN_H

#include "action/pull/options.h"
#include "kube/volumes.h"
#include "session/session.h"

/* It owns its fields. Any may be NULL. */
struct origin {
    struct kube *kube;
    struct error unknown; /* why `kube`, `pod` or `mapping` is NULL */
    cJSON *pod;           /* the Job's pod, or failing that its template */
    cJSON *mapping;       /* see kube/volumes.h */
    char *container;
    bool unreachable; /* the cluster gave no answer, and `unknown` says so */

    /* Set by origin_choose_mount. */
    const cJSON *mount; /* in `mapping` */
    char *mount_path;   /* never NULL then */

    /* The origin's own. */
    char *job_name, *pod_name;
    struct kube_call *call;
    struct volumes_lookup *lookup;
    loop_callback *done;
    void *context;
};

void origin_init(struct origin *origin, const struct session *session, const struct pull_options *options);
void origin_free(struct origin *origin);

/* Asks the cluster for what is missing. Returns false if there is nothing to ask; otherwise `done` is called. */
bool origin_look_up(struct origin *origin, loop_callback *done, void *context);
/* Settles on the mount that holds `path`, or for NULL on the likeliest. */
bool origin_choose_mount(struct origin *origin, const char *path, const struct pull_options *options,
                         struct error *error);

#endif
