/* One run in a cluster. For a Job that has several pods that is all of them, with every attempt; otherwise it is one
 * attempt of the benchmark's container, with its pod's other containers. It reads and records each container
 * (container_reader.h), tells the session how each ended and what the Job says, and ends the session.
 *
 *   State      Lasts until
 *   IDLE       pod_run_start
 *   READING    the benchmark has ended everywhere and the Job will start no more of it; or a snapshot is all read
 *   SETTLING   the other containers have ended and, where it could change the outcome, the Job has given its verdict;
 *              but only for seconds, since a sidecar may run for ever
 *   ENDED      pod_run_stop. A verdict that comes late is still told and recorded. */
#ifndef RFTOP_SOURCE_POD_POD_RUN_H
#define RFTOP_SOURCE_POD_POD_RUN_H

#include "source/pod/container_reader.h"
#include "source/pod/run_pods.h"

enum pod_run_state { POD_RUN_IDLE, POD_RUN_READING, POD_RUN_SETTLING, POD_RUN_ENDED };

/* Callbacks come from the loop, and must not stop the run. */
struct pod_run_owner {
    struct session *session; /* NULL to record and no more */
    struct kube *kube;
    enum pod_log_mode mode;
    loop_callback *changed;
    loop_callback *doubt; /* a pod's status may be out of date; may be NULL */
    void *context;
};

struct pod_run_target {
    const cJSON *job;      /* or NULL */
    const cJSON *pods;     /* an array, in which the Job's own are looked for */
    const cJSON *pod;      /* the only one to read; or NULL for all that the Job has */
    const char *container; /* the benchmark's; or NULL to judge by what each runs */
    int attempt;           /* for a Job of one pod */
    bool superseded;       /* the Job has gone on to a later run, so its conditions are not this one's */
};

/* Lives in its owner, who zeroes it and sets `owner`. */
struct pod_run {
    struct pod_run_owner owner;
    enum pod_run_state state;
    struct error error; /* why it ended badly */
    struct run_pods pods;
    VEC(struct container_reader *) readers;
    struct reader_setting setting;
    char *container;
    int attempt;    /* -1 for all of them */
    bool whole_job; /* it takes in the Job's new pods */
    bool held;      /* set by the owner to keep it from ending; call pod_run_step after clearing it */

    bool has_job_status;
    enum job_status told_status;
    strings replaced;
    struct volumes_lookup *volumes;
    bool volumes_final;
    nanos settling_since;
    struct timer step, flush;
};

/* Copies the target. Fails only if the pods have no such container. */
bool pod_run_start(struct pod_run *run, const struct pod_run_target *target, struct error *error);
/* As run_pods_update. A snapshot keeps the state that it began with, which is the one that its logs go with. */
void pod_run_update(struct pod_run *run, const cJSON *job, const cJSON *pods, const cJSON *gone);
/* Stops waiting for a pod that is being deleted on a node that no longer answers. */
void pod_run_abandon(struct pod_run *run, struct run_pod *pod);
void pod_run_step(struct pod_run *run);
/* The benchmark's reader that stands for the run: the newest in the pod of lowest index. NULL if there is none. */
const struct container_reader *pod_run_lead(const struct pod_run *run);
/* Why the run is not all on the disk, for the caller to free; or NULL. */
char *pod_run_warning(const struct pod_run *run);
/* Call it before the session's streams go. It can then be started again. */
void pod_run_stop(struct pod_run *run);

#endif
