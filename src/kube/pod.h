/* What a pod object says. Pure functions of its JSON; returned pointers are borrowed from it unless noted.
 * Those that read only `metadata` and `spec` also take a Job's `spec.template`. */
#ifndef RFTOP_KUBE_POD_H
#define RFTOP_KUBE_POD_H

#include "base/buf.h"
#include "base/json.h"
#include "model/run.h"

/* The container's spec: the one named, or for NULL the benchmark's, judged by what each runs and asks for. With no
 * evidence that is the default container. An error lists the choices. */
const cJSON *pod_container(const cJSON *pod, const char *name, struct error *error);
/* The one that kubectl would choose, or NULL. */
const cJSON *pod_default_container(const cJSON *pod);
/* Whether a container asks for a device, or runs a distributed launcher. */
bool pod_runs_benchmark(const cJSON *container);
/* Whether it does the second. */
bool pod_launches_ranks(const cJSON *container);
/* Its entry in the pod's status, or NULL. */
const cJSON *pod_container_status(const cJSON *pod, const char *name);
bool pod_container_running(const cJSON *pod, const char *name);
/* The owner reference of the Job that controls it, with `name` and `uid`; or NULL. */
const cJSON *pod_owner(const cJSON *pod);
/* Its completion index in an Indexed Job, or -1. */
int pod_index(const cJSON *pod);
/* In order of what deleting it would cost. */
enum pod_activity { POD_ENDED, POD_STARTING, POD_RUNNING };
enum pod_activity pod_activity(const cJSON *pod);
/* Appends why the container has not started, in Kubernetes' words. */
void pod_add_waiting_reason(struct buf *out, const cJSON *pod, const char *name);
/* Whether the container has ended, or now never will run; if so, how. */
bool pod_ending(const cJSON *pod, const char *name, struct ending *ending);

/* A container that is restarted in its pod makes several attempts, counted from 0. This is the newest. */
int pod_attempt(const cJSON *pod, const char *name);
/* An attempt's state, which holds `waiting`, `running` or `terminated`; NULL if the pod does not say. */
const cJSON *pod_attempt_state(const cJSON *pod, const char *name, int attempt);
bool pod_attempt_ending(const cJSON *pod, const char *name, int attempt, struct ending *ending);
/* By the pod's policy, or by the container's own, as a sidecar among the init containers has. */
bool pod_may_restart(const cJSON *pod, const char *name);
bool pod_will_restart(const cJSON *pod, const struct ending *ending);

/* The item with this `name` in a list, as containers, volumes and variables are kept; or NULL. */
const cJSON *pod_named(const cJSON *list, const char *name);
/* The condition of this type in any object, if its status is as given ("True" or "False"); or NULL. */
const cJSON *pod_condition(const cJSON *object, const char *type, const char *status);
/* A timestamp in any object; 0 if absent. */
nanos pod_time(const cJSON *object, const char *path);
/* A container's command and args as one text, for the caller to free. */
char *pod_command(const cJSON *container);

/* What a container's command launches. Each is 0 unless every launch in it plainly says the same. */
struct launch_size {
    int nodes, ranks_per_node;
};
struct launch_size pod_launch_size(const cJSON *container);
/* How many ranks that is, for a launch on one node; else 0. */
int pod_spec_ranks(const cJSON *container);

#endif
