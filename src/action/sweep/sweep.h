/* Runs a Job for each combination of some settings: the one state machine behind `rftop sweep`, `rftop stop sweep/NAME`
 * and the screen's dialog. Every text that it gives is masked and safe to print.
 *
 *   State     Meaning                                                Goes to
 *   PLANNING  each point is checked and tried by a launch's dry run  READY, REFUSED
 *   READY     nothing is written until sweep_proceed                 RUNNING, REFUSED
 *   RUNNING   points go through their states (store/sweep_record.h)  DONE; HALTED if the record cannot be saved
 *
 * Trouble with the cluster is waited out. A sweep that is closed or killed while RUNNING leaves its Jobs as they are,
 * and sweep_resume goes on from there. */
#ifndef RFTOP_ACTION_SWEEP_SWEEP_H
#define RFTOP_ACTION_SWEEP_SWEEP_H

#include "action/launch/launch.h"
#include "store/sweep_record.h"

#define SWEEP_START_SECONDS 3600

enum sweep_stage { SWEEP_PLANNING, SWEEP_REFUSED, SWEEP_READY, SWEEP_RUNNING, SWEEP_DONE, SWEEP_HALTED };

struct sweep_request {
    struct launch_choices choices; /* for every point. The variant's name is the sweep's. */
    strings vary;                  /* KEY=A,B; a comma within a value is written \, */
    int repeat, parallel;
    const char *until; /* or NULL */
    double stop_below; /* or NAN */
    double start_seconds;
};

struct sweep_work;

/* It owns its fields, which are for others to read. */
struct sweep {
    enum sweep_stage stage;
    struct sweep_record record;
    size_t tried; /* points that have passed their dry run */
    plan_lines plan;
    strings news; /* what has happened since sweep_proceed, in order */
    struct error error;
    struct sweep_work *work;
};

/* The origin and the request are copied. `changed` is called from the loop, and may close the sweep; it may be NULL. */
NEVER_NULL struct sweep *sweep_open(struct loop *loop, const struct settings *settings,
                                    const struct launch_origin *origin, const struct sweep_request *request,
                                    loop_callback *changed, void *context);
/* Takes over one that nothing is driving. It is RUNNING or REFUSED at once. */
NEVER_NULL struct sweep *sweep_resume(struct loop *loop, const struct settings *settings, const char *name,
                                      loop_callback *changed, void *context);
/* Does nothing unless it is ready. */
void sweep_proceed(struct sweep *sweep);
/* As background_detach. Call it as soon as the sweep is RUNNING, before the loop turns. */
bool sweep_detach(struct sweep *sweep, struct error *error);
/* Accepts NULL. */
void sweep_close(struct sweep *sweep);

/* Has whatever drives the sweep, now or later, start no more points and end those that are running. */
bool sweep_ask_to_stop(const char *name, struct error *error);

#endif
