/* Compiling or hung? Judges a live run's silence against what is normal for its phase and against the probe.
 * A pure function: the caller keeps the clock, and rings the bell once when the verdict becomes SILENCE_HUNG. */
#ifndef RFTOP_ANALYSIS_SILENCE_H
#define RFTOP_ANALYSIS_SILENCE_H

#include "model/probe.h"
#include "model/run.h"

struct silence {
    enum silence_verdict verdict;
    char text[200]; /* ASCII, with the evidence */
    double seconds;
    const char *pod; /* if only this one hangs, of pods that are worlds of their own; the run's string */
};

/* `probe` is session.probe, which is NULL while the tap is off. `silent` is the time since the newest line of any
 * stream (status.last_line_at). Call it only for a pod whose link is LINK_LIVE: a cut is not the run's silence.
 * It is cheap enough for every frame. */
struct silence silence_judge(const struct run *run, const struct probe *probe, nanos silent);
/* The same for one who has only just looked, for a second: what the probe saw then is taken to have held all along. */
struct silence silence_glance(const struct run *run, struct probe *probe, nanos silent);

#endif
