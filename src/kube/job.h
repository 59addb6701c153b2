/* What a Job object says. Pure functions of its JSON; returned pointers are borrowed from it unless noted. */
#ifndef RFTOP_KUBE_JOB_H
#define RFTOP_KUBE_JOB_H

#include "base/json.h"
#include "model/run.h"

enum job_state { JOB_ACTIVE, JOB_SUSPENDED, JOB_COMPLETE, JOB_FAILED };

enum job_state job_state(const cJSON *job);
/* The condition that says that the Job has failed, or is about to; or NULL. */
const cJSON *job_failure(const cJSON *job);
/* That, or else the condition that says that it is complete; or NULL. */
const cJSON *job_verdict(const cJSON *job);
/* The same in the model's terms. `job` may be NULL. */
struct job_condition job_read_condition(const cJSON *job);
/* Whether it needs more than one pod, side by side or in turn, even if none fails. */
bool job_has_several_pods(const cJSON *job);
/* Whether it is suspended, or has been at some moment after `time`. */
bool job_suspended_since(const cJSON *job, nanos time);
/* Whether it would replace a pod that has failed. */
bool job_may_retry(const cJSON *job);

/* The query for labels as `kubectl -l` takes them, for the caller to free. NULL gives NULL. */
char *job_selector_query(const char *labels);
/* The query that lists the Job's pods, by its own selector: "labelSelector=...". The caller frees it. */
char *job_pods_query(const cJSON *job);
/* A selector can match another Job's pods, so check each one. */
bool job_owns(const cJSON *job, const cJSON *pod);
/* The newest that it owns in an array of pods, or NULL. */
const cJSON *job_newest_pod(const cJSON *job, const cJSON *pods);
/* Whether it looks like an accelerator benchmark: it asks for a device, or runs a distributed launcher. */
bool job_is_benchmark(const cJSON *job);

#endif
