/* What a run's error lines say together: whose each one is, which are the same, and who only suffered.
 * For diagnosis.c; it also defines run_fault_groups. */
#ifndef RFTOP_ANALYSIS_FAULTS_H
#define RFTOP_ANALYSIS_FAULTS_H

#include "model/run.h"

/* The line's own rank, or the one that other lines of its pass point to; NO_RANK if none does. */
int fault_rank(const struct run *run, const struct fault *fault);
const struct phase *fault_phase(const struct run *run, const struct fault *fault); /* or NULL */
bool fault_same_phase(const struct run *run, const struct fault *a, const struct fault *b);
/* As struct diagnosis has them. */
void fault_describe_repeats(const struct run *run, const struct fault *fault, char *text, size_t size);
void fault_describe_victims(const struct run *run, const struct fault *cause, int rank, char *text, size_t size);

#endif
