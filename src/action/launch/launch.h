/* Replaces a Job, or creates it: the one state machine behind `rftop launch`, `rftop relaunch` and the screen's dialog.
 * It reads the manifest, checks it, asks the server for a dry run and stops with a plan. Nothing is written until
 * launch_proceed. Every text that it gives is masked and safe to print. */
#ifndef RFTOP_ACTION_LAUNCH_LAUNCH_H
#define RFTOP_ACTION_LAUNCH_LAUNCH_H

#include "action/check/check.h"
#include "action/manifest/variant.h"
#include "kube/client.h"

enum launch_stage {
    LAUNCH_READING,    /* the manifest */
    LAUNCH_TRYING,     /* the dry run */
    LAUNCH_REFUSED,    /* with these choices; `error` says why */
    LAUNCH_READY,      /* for launch_proceed, once the user has seen the plan */
    LAUNCH_CONFIRMING, /* that the plan still holds; if not, it goes back to LAUNCH_TRYING, to be agreed to again */
    LAUNCH_SAVING,
    LAUNCH_DELETING,
    LAUNCH_WAITING, /* for the old pods to go */
    LAUNCH_CREATING,
    LAUNCH_DONE,
    LAUNCH_FAILED, /* `error` says why, and `recovery` how to go on */
};

/* Where the manifest comes from: one of the first two. */
struct launch_origin {
    const char *file;
    const char *source;              /* one that launch_is_source accepts */
    const char *context, *namespace; /* to use where nothing else says; or NULL */
    const char *server;              /* where that context must still lead; or NULL */
};

enum launch_instrument { INSTRUMENT_AS_IS, INSTRUMENT_ON, INSTRUMENT_IF_POSSIBLE, INSTRUMENT_OFF };

struct launch_choices {
    struct variant variant;
    enum launch_instrument instrument;
    bool force;     /* despite the check's errors */
    bool plan_only; /* launch_proceed will not be called, so read-only is no obstacle */
    nanos timeout;  /* for the old pods to go; 0 for their grace period and ten minutes more */
};

/* DANGER is what will be lost, and UNMET what the pod needs and the cluster lacks. */
enum plan_kind { PLAN_TARGET, PLAN_DANGER, PLAN_UNMET, PLAN_FACT, PLAN_CHANGE, PLAN_NOTE };

struct plan_line {
    enum plan_kind kind;
    char *text;
};

typedef VEC(struct plan_line) plan_lines;
void plan_lines_free(plan_lines *plan);

struct launch_work;

/* It owns its fields, which are for others to read. */
struct launch {
    enum launch_stage stage;
    struct manifest manifest; /* as it was read, from LAUNCH_TRYING on; it may hold secrets */
    const cJSON *container;   /* the manifest's one that runs the benchmark */
    struct kube *kube;        /* NULL until the cluster is needed */
    char *name;               /* of the Job */
    check_findings findings;
    plan_lines plan;         /* whole only when ready */
    bool replaces, kills;    /* a Job; a pod that is running */
    unsigned outdated_plans; /* how often that has happened */
    strings steps;           /* what has been done or begun since launch_proceed, in order */
    struct error error;
    char *recovery; /* NULL unless the old Job may be gone and the new one is not there */
    struct launch_work *work;
};

/* Whether it is job/NAME, pod/NAME or run/ID. No other SOURCE says which Job it is of. */
bool launch_is_source(const char *source);

/* The origin and the choices are copied. `changed` is called from the loop, and may close the launch; it may be NULL.
 */
NEVER_NULL struct launch *launch_open(struct loop *loop, const struct settings *settings,
                                      const struct launch_origin *origin, const struct launch_choices *choices,
                                      loop_callback *changed, void *context);
/* Plans again with other choices, after a pause that a later call cuts short. Does nothing after launch_proceed. */
void launch_choose(struct launch *launch, const struct launch_choices *choices, nanos pause);
/* Carries the plan out, if it still holds. Does nothing unless it is ready. */
void launch_proceed(struct launch *launch);
/* Once it is ready: the Job as it would be sent, and the one that has its name now, or NULL. They may hold secrets. */
const cJSON *launch_new_job(const struct launch *launch);
const cJSON *launch_old_job(const struct launch *launch);
/* Stops where it is: unless it was done, it has failed when this returns. */
void launch_interrupt(struct launch *launch);
/* Accepts NULL. */
void launch_close(struct launch *launch);

#endif
