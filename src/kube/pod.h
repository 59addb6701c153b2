/* What a pod object says. Pure functions of its JSON; returned pointers are borrowed from it unless noted.
 * Those that read only `metadata` and `spec` also take a Job's `spec.template`. */
#ifndef RFTOP_KUBE_POD_H
#define RFTOP_KUBE_POD_H

#include "base/buf.h"
#include "base/json.h"
#include "run/run.h"

/* The container's spec: the one named, or for NULL the one that kubectl would choose. An error lists the choices. */
const cJSON *pod_container(const cJSON *pod, const char *name, struct error *error);
/* Its entry in the pod's status, or NULL. */
const cJSON *pod_container_status(const cJSON *pod, const char *name);
bool pod_container_running(const cJSON *pod, const char *name);
/* The owner reference of the Job that controls it, with `name` and `uid`; or NULL. */
const cJSON *pod_owner(const cJSON *pod);
/* Appends why the container has not started, in Kubernetes' words. */
void pod_add_waiting_reason(struct buf *out, const cJSON *pod, const char *name);
/* Whether the container has ended, or now never will run; if so, how. */
bool pod_ending(const cJSON *pod, const char *name, struct ending *ending);
/* How many ranks a container's command launches; 0 unless every launch in it plainly says the same. */
int pod_spec_ranks(const cJSON *container);

#endif
