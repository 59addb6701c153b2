/* A run of several pods, containers and attempts. Each pod's benchmark is judged alone, by analysis/diagnosis.c; this
 * says which of them count, and whose failure came first. Pure functions of a run; strings are borrowed from it. */
#ifndef RFTOP_ANALYSIS_PODS_H
#define RFTOP_ANALYSIS_PODS_H

#include "analysis/diagnosis.h"

struct pod_outcome {
    const struct stream_identity *identity; /* of its benchmark's newest attempt */
    enum outcome outcome;                   /* its own, also if it was replaced */
    bool replaced;                          /* so that it does not count towards the run's */
    int exit_code;                          /* -1 when unknown */
};
typedef VEC(struct pod_outcome) pod_outcomes;

/* The pods whose names are known, by index and then in order of arrival. The caller frees the array (vec_free). */
pod_outcomes run_pods(const struct run *run);
/* Whether the run has the benchmark's log from more than one pod. */
bool run_has_several_pods(const struct run *run);

#endif
