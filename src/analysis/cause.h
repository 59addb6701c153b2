/* Weighs a run's error lines: which of them prove that it failed, and which one a person would call the cause. */
#ifndef RFTOP_ANALYSIS_CAUSE_H
#define RFTOP_ANALYSIS_CAUSE_H

#include "model/run.h"

bool fault_proves_failure(const struct run *run, const struct fault *fault);
/* The line that best explains the failure that `proof` shows; at worst, `proof` itself. */
const struct fault *fault_first_cause(const struct run *run, const struct fault *proof);
/* Its own kind, or the one that its signal tells. */
enum failure_kind fault_kind(const struct fault *fault);

#endif
