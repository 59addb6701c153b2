/* Who waits for whom, from where the ranks spend their samples. Ranks that meet in collectives all take the same time,
 * so a straggler shows only in that the others spend more of theirs waiting.
 *
 * A rank is compared with its peers: the ranks that run the same code. Where the wait has a telling name
 * (stack_frame_is_wait), the straggler is the one that is there the least. Where it has none, as in a copy from the
 * device, it is the one that is missing from a line where its peers spend the lesser part of their time. */
#ifndef RFTOP_ANALYSIS_WAITING_H
#define RFTOP_ANALYSIS_WAITING_H

#include "model/run.h"

#define WAITING_DIFFERENCES 3
#define WAITING_UNNAMED 4

/* Shares of a rank's samples, and the median of its peers'. */
struct frame_difference {
    const struct stack_frame *frame; /* NULL in an unused one */
    double percent, peers_percent;
};

struct rank_waiting {
    const struct rank_samples *samples; /* borrowed from the run */
    int role;                           /* ranks of one role are peers. The first rank's is 0. */
    bool compared;                      /* it has peers, and all have enough samples to tell */
    bool straggler;
    double percent, peers_percent; /* spent waiting; NAN if no frame is known to be a wait */
    /* Of a straggler: where it is more often than its peers, the most telling first. */
    struct frame_difference differences[WAITING_DIFFERENCES];
    const struct stack_frame *unnamed_waits[WAITING_UNNAMED]; /* the first that were found in any rank, or NULL */
};
typedef VEC(struct rank_waiting) waiting_table;

/* A row for each rank that was sampled in the pass (or NO_PASS), by rank. The caller frees the array (vec_free). */
waiting_table run_waiting(const struct run *run, int pass);
/* Whether the frame was counted as waiting. */
bool waiting_counts_frame(const struct rank_waiting *row, const struct stack_frame *frame);
/* The share of the rank's samples that had the frame innermost. */
double samples_own_percent(const struct rank_samples *samples, const struct stack_frame *frame);
/* The frames that were innermost in any sample, the most often first. The caller frees the array (vec_free). */
stack_frames samples_hottest(const struct rank_samples *samples);
/* Appends "it waits 19% of the time and its peers 42%; it is in stage (a.py:55) for 80%, and they for 57%". */
void waiting_describe(const struct rank_waiting *row, struct buf *out);

#endif
