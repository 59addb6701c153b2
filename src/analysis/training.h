/* What a run that counts steps comes to: its pace, main curves, checkpoints and troubles. Pure functions of a run.
 * Pointers are borrowed from it, and the caller frees each returned array (vec_free). Unknown is NAN. */
#ifndef RFTOP_ANALYSIS_TRAINING_H
#define RFTOP_ANALYSIS_TRAINING_H

#include "analysis/warnings.h"

#define TRAINING_MOST_CURVES 6

static inline bool run_is_training(const struct run *run)
{
    return run->training.steps.count > 0;
}

struct training_pace {
    double step, total;
    double seconds_a_step;  /* the mean of late, which is what estimates need */
    double longest_seconds; /* of late, between one step's line and the next's */
    double seconds_left;    /* to the total, which may be nominal */
    double next_checkpoint; /* its step */
    double seconds_to_checkpoint;
};
/* Cheap enough for a frame. */
struct training_pace training_pace(const struct run *run);
/* Whether the last step is the announced one, counting from 0 or from 1 as the first did. */
bool training_reached_total(const struct run *run);
/* The series of seconds a step; NULL if neither stamps nor a bar tell. */
const struct metric *training_step_times(const struct run *run);
/* Its median, so that compiling and checkpoints do not count; the mean if lines came in bursts. */
double training_seconds_a_step(const struct run *run);

/* The series most worth a plot, the objective's first: one for each name. Returns how many. */
size_t training_curves(const struct run *run, const struct metric *curves[TRAINING_MOST_CURVES]);

struct checkpoint {
    double step;
    const char *path; /* where it was last said to be, or NULL */
    moment moment;
    double value; /* the ranking metric's level at its step */
};
struct checkpoints {
    VEC(struct checkpoint) all;    /* by step */
    const struct metric *ranking;  /* the objective if that is a curve, else a score or a loss; or NULL */
    const struct checkpoint *best; /* or NULL */
};
struct checkpoints training_checkpoints(const struct run *run);

/* A loss's largest leap after the first fifth of its points. */
struct spike {
    const struct metric *metric;
    const struct point *point;
    double usual; /* its level just before */
};
typedef VEC(struct spike) spikes;
spikes training_spikes(const struct run *run);

/* The point from which a series has turned and stayed non-finite, for longer than was its habit; or NULL. */
const struct point *training_turned_non_finite(const struct run *run, const struct metric *metric);
bool training_has_diverged(const struct run *run);
size_t training_skipped_steps(const struct run *run);
/* Adds `non-finite` and `late-spike`. Linear in the points. */
void training_add_warnings(warning_list *list, const struct run *run);

#endif
