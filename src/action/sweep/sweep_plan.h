/* From a request to SWEEP_READY: lay the points out, have a launch try each, look at earlier runs, and word the plan.
 */
#ifndef RFTOP_ACTION_SWEEP_SWEEP_PLAN_H
#define RFTOP_ACTION_SWEEP_SWEEP_PLAN_H

#include "action/sweep/sweep_work.h"

void sweep_plan(struct sweep *sweep, const struct launch_origin *origin, const struct sweep_request *request);
void sweep_plan_free(struct sweep *sweep);

/* sweep_layout.c: fills in the record, and the settings of each key. */
bool sweep_lay_out(struct sweep *sweep, const struct sweep_request *request, struct error *error);
bool sweep_check_name_is_free(const char *name, struct error *error);
/* sweep_describe.c: fails if --until names a phase that the script does not have. */
bool sweep_describe(struct sweep *sweep, struct error *error);

#endif
