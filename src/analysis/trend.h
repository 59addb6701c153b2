/* The objective over a series of runs: the best, and the first run at which it changed by more than noise. */
#ifndef RFTOP_ANALYSIS_TREND_H
#define RFTOP_ANALYSIS_TREND_H

#include "analysis/repeats.h"

#define TREND_NONE SIZE_MAX

struct trend_point {
    size_t run; /* its place among the runs given */
    double value;
};

/* The holder calls trend_free. */
struct trend {
    struct objective objective;     /* that of the newest result; runs with another are left out */
    VEC(struct trend_point) points; /* the finished results, oldest first */
    size_t best, changed;           /* places among the points, or TREND_NONE */
    size_t unjudged;                /* points before `changed` for which no noise was known */
    struct judged_change change;    /* from the mean of the points before `changed`; with none, that of the last */
    setup_changes differences;      /* between `changed` and the point before it */
    strings unseen;                 /* what bears on speed and is not known of those two */
};

/* `runs` are newest first, as every list of runs is, and any may be NULL. It takes time linear in their number. */
struct trend trend_of(const struct summary *const *runs, size_t count);
void trend_free(struct trend *trend);

#endif
