/* What the parts of a sweep share. Private to them. */
#ifndef RFTOP_ACTION_SWEEP_SWEEP_WORK_H
#define RFTOP_ACTION_SWEEP_SWEEP_WORK_H

#include "action/sweep/sweep.h"
#include "base/background.h"

#define SWEEP_STOP_FILE "stop"
/* How long a run must have been judged hung before it is given up, since that verdict is only "likely". */
#define SWEEP_HUNG_GRACE (30 * SECOND)

struct history;
struct runner;

struct sweep_work {
    struct loop *loop;
    struct settings settings; /* the user's, with the sweep's context, namespace and container once they are known */
    struct kube *kube;
    loop_callback *changed, *advance;
    void *context;
    struct timer tell, next;

    /* While it is planned. */
    struct launch_choices choices;
    VEC(strings) settings_by_key; /* KEY=VALUE for each of a key's values, not masked */
    struct launch *launch;
    VEC(cJSON *) jobs; /* of the points that have been tried */
    plan_lines remarks;
    strings remarked; /* what tells one remark from another */
    struct history *history;

    /* While it runs. */
    struct background claim;
    VEC(struct runner *) runners;
    bool stopping;
};

void sweep_enter(struct sweep *sweep, enum sweep_stage stage);
/* Ends with the error: as HALTED if it was running, and otherwise as REFUSED. */
void sweep_fail(struct sweep *sweep, const struct error *error);
/* Saves the record, and has `advance` look at what may start. False if the sweep has halted instead. */
bool sweep_save(struct sweep *sweep);
void sweep_tell(struct sweep *sweep);
/* The text, masked and on one line, for the caller to free. */
NEVER_NULL char *sweep_safe(const char *format, ...) PRINTF_LIKE(1, 2);
/* Where a point's manifest is kept until its Job exists, for the caller to free. */
NEVER_NULL char *sweep_manifest_path(const struct sweep *sweep, const struct sweep_point *point);
/* From now on sessions are opened where, and judged as, the record says. */
void sweep_settle(struct sweep *sweep);

#endif
