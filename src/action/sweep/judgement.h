/* What a point's run says of it: its figure, and whether and why it is over. No I/O and no clock. */
#ifndef RFTOP_ACTION_SWEEP_JUDGEMENT_H
#define RFTOP_ACTION_SWEEP_JUDGEMENT_H

#include "store/sweep_record.h"

struct figure figure_of(const struct run *run, const struct summary *summary);
/* The phase that began when the first of this label was over, or NULL. */
const struct phase *phase_after(const struct run *run, const char *label);

/* Sets its result, and its reason, which is masked here. */
void point_conclude(struct sweep_point *point, enum point_result result, const char *format, ...) PRINTF_LIKE(3, 4);
void point_conclude_hung(struct sweep_point *point, const struct run *run, const char *evidence);
/* Updates its figure, and gives it a result if --until or --stop-below ends it now. */
void point_judge_running(const struct sweep_record *record, struct sweep_point *point, const struct run *run);
void point_judge_ended(struct sweep_point *point, const struct run *run);
/* For a script that sleeps when its work is done, and would hold the sweep up for ever. */
void point_judge_kept_alive(struct sweep_point *point, const struct run *run);

#endif
