/* Whether a run that is still going is surely worse than a finished one, by a test that may be repeated after every
 * sample. The two are compared sample by sample, so that a slow start or a hard prompt counts against neither.
 *
 * An ordinary test would sooner or later cry wolf. Here the k-th look may err with only 1 / (k (k + 1)) of the chance
 * that is allowed, and those shares add up to 1 however many looks there are. */
#ifndef RFTOP_ANALYSIS_SEQUENTIAL_H
#define RFTOP_ANALYSIS_SEQUENTIAL_H

#include "analysis/summary.h"

#define SEQUENTIAL_FALSE_STOPS 0.01
#define SEQUENTIAL_MOST_SAMPLES 256
/* The standard deviation between whole runs, as a share, that is allowed for even where no repeat has shown it. */
#define SEQUENTIAL_LEAST_RUN_DEVIATION 0.01

/* The objective, stretch by stretch, without the first stretch: each prompt's median fps, or the median of each ten
 * points of the metric. NAN where a stretch gave none. */
struct samples {
    char of[48]; /* the pass or metric; samples of different ones are never compared */
    size_t count;
    double values[SEQUENTIAL_MOST_SAMPLES];
};
struct samples samples_of(const struct run *run, const struct summary *summary);

struct sequential_rule {
    enum better better;
    double percent;       /* how much worse it must surely be */
    double run_deviation; /* as above, where repeats have shown it; else 0 */
    size_t rivals;        /* how many runs the reference was the best of, and so may be the luckiest of */
};

struct sequential_verdict {
    bool stop;
    size_t samples;       /* that were compared */
    double worse_percent; /* the estimate; NAN if nothing can be told yet */
    double least_percent; /* what it surely is */
};
struct sequential_verdict sequential_judge(const struct sequential_rule *rule, const struct samples *reference,
                                           const struct samples *run);

#endif
