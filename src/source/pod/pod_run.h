/* One run in a cluster, which is one attempt of one pod's container: it feeds the session from the log and the tap,
 * records both, and ends the session with the pod's own ending. source/pod/pod_source.h chooses the pod and owns this.
 */
#ifndef RFTOP_SOURCE_POD_POD_RUN_H
#define RFTOP_SOURCE_POD_POD_RUN_H

#include "session/session.h"
#include "source/pod/pod_log.h"
#include "store/recorder.h"

/* Lives in its owner, who zeroes it and sets the first five fields. The callbacks must not stop the run. */
struct pod_run {
    struct session *session;
    struct kube *kube;
    loop_callback *changed;
    loop_callback *doubt; /* the pod's status may be out of date */
    void *context;

    cJSON *pod; /* its last known state; NULL unless started */
    cJSON *job; /* likewise; NULL for a pod with no Job */
    int attempt;
    bool gone, ended;
    struct pod_log *log; /* NULL if the recording already had it all */

    char *container;
    struct recorder recorder;
    struct stream *stream;
    struct volumes_lookup *volumes;
    struct tap *tap;
    bool tap_begun, volumes_settled, log_done, ending_saved;
    struct timer flush;
};

/* Copies `job`, which may be NULL, and `pod`. Fails only if the pod has no such container. */
bool pod_run_start(struct pod_run *run, const cJSON *job, const cJSON *pod, int attempt, struct error *error);
/* `pod` is its new state, or with `gone` its last, and may then be NULL. `job` may be NULL or another Job. */
void pod_run_update(struct pod_run *run, const cJSON *job, const cJSON *pod, bool gone);
/* Whether and how the container has ended. The strings last until the next update. */
bool pod_run_ending(const struct pod_run *run, struct ending *ending);
/* Why the run is not all on the disk, for the caller to free; or NULL. */
char *pod_run_warning(const struct pod_run *run);
/* Call it before the session's streams go. It can then be started again. */
void pod_run_stop(struct pod_run *run);

#endif
