/* Deletes a Job without losing what it knew: the one way in which a relaunch, `rftop stop` and a sweep end one. It asks
 * nothing, and the deletion is by UID, so it can only ever take the Job that it was given.
 *
 *   SAVING ──▶ DELETING ──▶ WAITING ──▶ DONE       any of them ──▶ FAILED
 *
 * SAVING takes the stacks of a Job that is running, if they can be had, and then records every container and attempt
 * that the node still has; if the second fails, nothing is deleted. WAITING lasts
 * until the pods and the Job have gone, and records what they print meanwhile. */
#ifndef RFTOP_ACTION_REMOVAL_JOB_REMOVAL_H
#define RFTOP_ACTION_REMOVAL_JOB_REMOVAL_H

#include "kube/retry.h"

enum removal_stage { REMOVAL_SAVING, REMOVAL_DELETING, REMOVAL_WAITING, REMOVAL_DONE, REMOVAL_FAILED };

struct job_removal;

/* The texts and the Job are copied; the rest must outlive the removal. Callbacks come from the loop. */
struct removal_request {
    struct kube *kube;
    const struct settings *settings;
    const cJSON *job;         /* as the server gave it */
    const char *how, *reason; /* what a run that is cut short is marked with: see struct recording_stop */
    const char *noun;         /* "Job" or "old Job", for the steps and errors */
    nanos timeout;            /* for the pods to go; 0 for their grace period and ten minutes more */
    /* Something has been done or begun, or with the same text is still awaited. The text may hold a server's words.
     * May be NULL; must not free the removal. */
    void (*step)(void *context, const char *text);
    loop_callback *done; /* called once, at DONE or FAILED; may free the removal */
    void *context;
};

struct removal_work;

/* It owns its fields, which are for others to read. */
struct job_removal {
    enum removal_stage stage;
    struct error error;
    char *recording;     /* the ID of the Job's newest run, once that is saved */
    bool deleted;        /* or may have been */
    bool surely_deleted; /* the server said so */
    bool name_taken;     /* another Job has its name by now, and was left alone; this one is gone, so it is DONE */
    struct removal_work *work;
};

NEVER_NULL struct job_removal *job_removal_start(const struct removal_request *request);
/* Stops it where it is, with no callback. Accepts NULL. */
void job_removal_free(struct job_removal *removal);

/* The time that a request's `timeout` stands for. `job` may be NULL. */
nanos job_removal_timeout(const cJSON *job, nanos timeout);
/* A plan's sentence on what deleting the Job does to a pod that has not ended. The caller frees it. */
NEVER_NULL char *job_removal_describe_pod(const cJSON *pod);
/* Whether deleting the Job with its `pods` of now would end something that `planned`, an earlier list of them, did not
 * have under way. Less is no reason to ask the user again. */
bool job_removal_costs_more(const cJSON *job, const cJSON *planned, const cJSON *pods);

#endif
