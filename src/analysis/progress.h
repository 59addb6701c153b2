/* How far a run has come: each phase's time, progress and estimate, and each rank's position. Cheap enough to call
 * for every frame. Unknown is NAN, or -1 for a prompt or a block. */
#ifndef RFTOP_ANALYSIS_PROGRESS_H
#define RFTOP_ANALYSIS_PROGRESS_H

#include "model/run.h"

enum phase_state { PHASE_RUNNING, PHASE_DONE, PHASE_FAILED, PHASE_CUT_SHORT };
extern const char *const phase_state_names[];

struct phase_progress {
    enum phase_state state;
    double seconds;      /* so far */
    bool inferred;       /* the log has no stamps, and `seconds` is the sum of the pass's own milliseconds */
    const char *unit;    /* what `done` and `total` count: "prompt", "NEFF" or "step"; NULL if nothing is counted */
    double done, total;  /* whole units finished, and how many there are */
    double fraction;     /* 0 to 1, finer than done / total where blocks tell */
    double seconds_left; /* an estimate as of the newest line, for a running phase only */
};

/* Of run.phases[index]. `now` is the wall clock for a live run, and 0 to stop at the newest line. */
struct phase_progress phase_progress(const struct run *run, size_t index, nanos now);
/* The index of the phase that a moment falls in, or -1. */
int run_phase_at(const struct run *run, moment when);
/* From the first line to `now` (as above), or to the end. */
double run_seconds(const struct run *run, nanos now);

struct rank_position {
    int prompt, block;          /* the prompt that it is in, and its newest block in that prompt */
    bool inferred;              /* it prints nothing: ranks meet at every block, so this is rank 0's position */
    const struct block *newest; /* its own, or NULL */
};
struct rank_position rank_position(const struct pass *pass, int rank);

#endif
