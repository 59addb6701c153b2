/* What the parts of a launch share. Private to them. */
#ifndef RFTOP_ACTION_LAUNCH_LAUNCH_WORK_H
#define RFTOP_ACTION_LAUNCH_LAUNCH_WORK_H

#include "action/launch/launch.h"
#include "action/launch/needs.h"
#include "action/removal/job_removal.h"
#include "base/git.h"

#define PLAIN_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

struct launch_work {
    struct loop *loop;
    const struct settings *settings;
    loop_callback *changed;
    void *context;
    char *file, *source, *usual_context, *usual_server, *usual_namespace;
    struct launch_choices choices;
    struct check_rules rules;
    struct timer tell, next;
    struct kube_call *call;
    struct checkout checkout;

    size_t kueue_api; /* the version in which the Job's Workload is being asked for */
    char *workload_query;
    char *origin_note; /* what the user would not expect of where the manifest came from */
    char *imported;    /* for an imported manifest, a sentence on where it is from; or NULL */
    cJSON *plain;      /* the new Job with no instrumentation */
    cJSON *job;        /* the new Job, as it is sent */
    cJSON *preview;    /* `plain` as the server would store it; or NULL */
    strings instrumenting, variant_notes;
    struct needs *needs;
    cJSON *old, *pods; /* the Job that has its name, as the server gave it, and that Job's pods; or NULL */

    char *saved;                 /* the new Job's file */
    struct job_removal *removal; /* of the old Job; NULL before that begins */
    bool unanswered;             /* the creation may have taken effect */
    struct retry retry;
};

/* launch_work.c */
/* Ends the request, the timer and the removal that are under way. */
void launch_cancel_work(struct launch_work *work);
void launch_enter(struct launch *launch, enum launch_stage stage);
/* Ends with the error, as LAUNCH_REFUSED if other choices could help and otherwise as LAUNCH_FAILED. */
void launch_stop(struct launch *launch, const struct error *error);
/* Opens the client unless it is open, or else stops the launch. Any of the names may be NULL. */
bool launch_connect(struct launch *launch, const char *context, const char *namespace, const char *server);
/* The request's context is the launch. Its callback starts with launch_answered. */
void launch_send(struct launch *launch, struct kube_request request);
struct launch *launch_answered(void *context);
void launch_list_pods(struct launch *launch, kube_callback *done);
/* The text, masked and on one line, for the caller to free. */
char *launch_safe(const struct launch *launch, const char *format, ...) PRINTF_LIKE(2, 3);

/* launch_read.c: gets the manifest, and goes on to launch_plan. */
void launch_read(void *context);
/* launch_plan.c: from the choices to LAUNCH_READY. */
void launch_plan(void *context);
void launch_forget_plan(struct launch *launch);
/* launch_describe.c */
void launch_describe(struct launch *launch, const struct needs_result *needs);
/* launch_imported.c: adds the whole Job to the plan, and then the cluster. */
void launch_describe_imported(struct launch *launch);

#endif
