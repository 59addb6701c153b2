/* Compiling or hung? Judges a live run's silence against what is normal for its phase and against the probe.
 * A pure function: the caller keeps the clock, and rings the bell once when the verdict becomes SILENCE_HUNG. */
#ifndef RFTOP_ANALYSIS_SILENCE_H
#define RFTOP_ANALYSIS_SILENCE_H

#include "model/probe.h"
#include "model/run.h"

enum silence_verdict {
    SILENCE_NORMAL,    /* nothing to say; the text is empty */
    SILENCE_COMPILING, /* "compiling, 3 neuronx-cc processes, 4m10s" */
    SILENCE_BUSY,      /* other work explains it: "capturing NEFFs, 212 of 760 done, 1h05m" */
    SILENCE_UNCLEAR,   /* "no output for 3m; grep's buffering may be the cause, or compilation" */
    SILENCE_HUNG,      /* "likely hung: no block for 6m, all ranks idle"; "likely hung: rank 5 exited, ..." */
};

struct silence {
    enum silence_verdict verdict;
    char text[200]; /* ASCII, with the evidence */
};

/* `probe` is session.probe, which is NULL while the tap is off. `silent` is the time since the newest line of any
 * stream (status.last_line_at). Call it only for a pod whose link is LINK_LIVE: a cut is not the run's silence.
 * It is cheap enough for every frame. */
struct silence silence_judge(const struct run *run, const struct probe *probe, nanos silent);

#endif
