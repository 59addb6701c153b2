/* Ends a Job: the one state machine behind `rftop stop` and the screen's dialog. It finds the Job and stops with a
 * plan, and nothing is written until stop_proceed. Every text that it gives is masked and safe to print.
 *
 *   READING ──▶ READY ──▶ CONFIRMING ──▶ REMOVING ──▶ DONE       any of them ──▶ FAILED
 *                 ▲───────────┘ with a new plan, if a pod has started while the question was open */
#ifndef RFTOP_ACTION_LAUNCH_STOP_H
#define RFTOP_ACTION_LAUNCH_STOP_H

#include "action/launch/launch.h"

enum stop_stage { STOP_READING, STOP_READY, STOP_CONFIRMING, STOP_REMOVING, STOP_DONE, STOP_FAILED };

/* It is copied. All but the source may be NULL. */
struct stop_target {
    const char *source;                       /* job/NAME, pod/NAME or run/ID */
    const char *context, *namespace, *server; /* as for kube_open_at; a recording has its own */
    const char *job_uid;                      /* another Job of that name is refused */
    nanos timeout;                            /* see struct removal_request */
    bool plan_only;                           /* stop_proceed will not be called, so read-only is no obstacle */
};

struct stop_work;

/* It owns its fields, which are for others to read. */
struct stop {
    enum stop_stage stage;
    VEC(struct plan_line) plan;
    bool kills;    /* a pod that is running */
    strings steps; /* what has been done or begun since stop_proceed, in order */
    struct error error;
    struct stop_work *work;
};

/* `changed` is called from the loop, and may close the stop; it may be NULL. */
NEVER_NULL struct stop *stop_open(struct loop *loop, const struct settings *settings, const struct stop_target *target,
                                  loop_callback *changed, void *context);
/* Carries the plan out, if it still holds. Does nothing unless it is ready. */
void stop_proceed(struct stop *stop);
/* Stops where it is: unless it was done, it has failed when this returns. */
void stop_interrupt(struct stop *stop);
/* Accepts NULL. */
void stop_close(struct stop *stop);

#endif
