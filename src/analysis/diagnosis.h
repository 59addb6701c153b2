/* How a run turned out and, if it failed, why: judged by the evidence, whatever the Job said. Pure functions of a run;
 * strings are borrowed from it or constant. */
#ifndef RFTOP_ANALYSIS_DIAGNOSIS_H
#define RFTOP_ANALYSIS_DIAGNOSIS_H

#include "model/run.h"

enum outcome { OUTCOME_RUNNING, OUTCOME_SUCCEEDED, OUTCOME_FAILED, OUTCOME_INCOMPLETE, OUTCOME_STOPPED };
extern const char *const outcome_names[];
/* The ending by which a sweep stopped a run that it had found sound, or NULL. */
const struct ending *run_planned_ending(const struct run *run);
/* The outcome of such a run. Its faults are not judged, so it has succeeded only if it reached its end with none. */
enum outcome planned_outcome(const struct run *run);
/* Whether a run of this outcome has all its figures: it succeeded, or a sweep ended it only once it had measured. */
bool run_measured_all(const struct run *run, enum outcome outcome);

/* A run is failed from its first crash on, even while later passes go on: run.info.closed says whether it is over. */
enum outcome run_outcome(const struct run *run);
bool pass_crashed(const struct run *run, int pass);
/* Whether a run that is still open stands where runs end: at an end marker, a last summary or a launcher's exit. */
bool run_looks_finished(const struct run *run);

/* The first real cause. */
struct diagnosis {
    enum failure_kind kind;
    int rank;                         /* or NO_RANK */
    int pass;                         /* or NO_PASS */
    moment moment;                    /* of its line (run_locate); 0 when only the pod's ending tells */
    const char *phase;                /* that phase's label, or NULL */
    const char *message, *advice;     /* never NULL */
    const struct noted_silence *hang; /* the one that the run was in when it failed, or NULL */
    const char *pod_name;             /* where it happened, or NULL */
    char repeats[96];                 /* "×8, ranks 0-7" when several ranks said the same; else "" */
    char victims[96];                 /* "ranks 0-4, 6-7": ranks whose errors only followed from it; else "" */
    char pod[160];                    /* the pod's own ending in words; else "" */
    bool before_archiving;            /* the run ended without saving a run directory */
};

/* The next step for a failure of that kind, where its line gives none. */
const char *failure_advice(enum failure_kind kind);
/* False if nothing has failed. */
bool run_diagnose(const struct run *run, struct diagnosis *diagnosis);

/* The same two for a run that holds one container's faults and ending. analysis/pods.c makes those above from these. */
enum outcome container_outcome(const struct run *run);
bool container_diagnose(const struct run *run, struct diagnosis *diagnosis);

/* Faults with one signature in one pass, folded into the first of them. */
struct fault_group {
    const struct fault *first;
    int count;
    char repeats[96]; /* as above */
};
typedef VEC(struct fault_group) fault_groups;
/* In order of arrival, without hints and markers. The caller frees the array (vec_free). */
fault_groups run_fault_groups(const struct run *run);

#endif
