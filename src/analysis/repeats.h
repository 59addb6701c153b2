/* Runs of one set-up, whose spread is the noise between whole runs. Two runs are repeats if both succeeded and all that
 * is known of their set-ups is the same, but for the node. */
#ifndef RFTOP_ANALYSIS_REPEATS_H
#define RFTOP_ANALYSIS_REPEATS_H

#include "analysis/summary.h"
#include "base/map.h"

struct repeat_group {
    uint64_t measure; /* which objective */
    bool has_manifest;
    size_t count;
    double sum, squares; /* of the values' logarithms */
};

/* Sums over the groups that have more than one run. */
struct repeat_spread {
    double squares;
    size_t runs, setups;
};

/* It keeps nothing of the summaries. A zeroed one is empty; the holder calls repeats_free. */
struct repeats {
    VEC(struct repeat_group) groups;
    struct map places; /* of the groups, by set-up */
    VEC(uint64_t) members;
    struct repeat_spread all; /* of use only if every run has the same objective */
};

/* Whether the run's objective is a finished result, fit to be a best or a repeat. It accepts NULL. */
bool summary_is_result(const struct summary *summary);

/* These ignore a run that is no result, or of whose set-up too little is known. */
void repeats_add(struct repeats *repeats, const struct summary *summary);
void repeats_remove(struct repeats *repeats, const struct summary *summary);
void repeats_free(struct repeats *repeats);

struct run_noise repeat_spread_noise(struct repeat_spread spread);
/* The noise to judge `new` against `base` by: that of their own set-ups if those were repeated enough, and otherwise
 * that of all. `repeats` may be NULL. */
struct run_noise repeats_noise(const struct repeats *repeats, const struct summary *base, const struct summary *new);
/* The change in the objective from one run to another, judged by all the noise that is known. */
struct judged_change repeats_judge(const struct repeats *repeats, const struct summary *base,
                                   const struct summary *new);

#endif
