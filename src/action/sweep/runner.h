/* Takes one point from whatever state it is in to POINT_DONE. Every step starts by asking what has its Job's name now,
 * so that a lost reply, a cut and a new process are all the same case. It deletes only the Job with the point's UID. */
#ifndef RFTOP_ACTION_SWEEP_RUNNER_H
#define RFTOP_ACTION_SWEEP_RUNNER_H

#include "action/sweep/sweep_work.h"

/* It sends nothing before the loop turns. */
NEVER_NULL struct runner *runner_start(struct sweep *sweep, struct sweep_point *point);
const struct sweep_point *runner_point(const struct runner *runner);
void runner_free(struct runner *runner);

#endif
