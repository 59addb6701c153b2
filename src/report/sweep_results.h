/* What a sweep has found so far: each combination's figure and interval, the best, and those within noise of it. */
#ifndef RFTOP_REPORT_SWEEP_RESULTS_H
#define RFTOP_REPORT_SWEEP_RESULTS_H

#include "store/sweep_record.h"

enum standing {
    STANDING_NONE, /* no run of it has finished with a figure */
    STANDING_BEST,
    STANDING_WITHIN_NOISE,
    STANDING_WORSE,
    STANDING_UNTOLD, /* there is nothing to tell noise from a difference by */
};
extern const char *const standing_names[]; /* NULL for the first and the last */

/* A figure with its 95% interval. Unknown is NAN. */
struct estimate {
    double value, low, high;
};

struct combination_result {
    struct estimate estimate; /* the mean of the runs that count; failing those, the figure of `latest` */
    size_t runs, counted;
    const struct sweep_point *latest; /* that has begun; else the first */
    enum standing standing;
    struct measured measured;
};

/* It lasts no longer than the record. The holder frees `combinations`. */
struct sweep_results {
    const struct sweep_record *record;
    struct objective objective; /* which; its name is "" until a point has a figure */
    struct run_noise repeats;
    struct combination_result *combinations;
    size_t count;
    const struct combination_result *best; /* or NULL */
};
struct sweep_results sweep_results_of(const struct sweep_record *record);

/* Whether its figure is whole, and of a run that went well. */
bool sweep_point_counts(const struct sweep_point *point);
struct estimate sweep_point_estimate(const struct sweep_results *results, const struct sweep_point *point);
/* The spread between the repeats of each combination. */
struct run_noise sweep_run_noise(const struct sweep_record *record);

#endif
