/* Which moment of a run is on screen, and how that moves: playing, stepping and jumping. It reads no clock. */
#ifndef RFTOP_TUI_TIMELINE_H
#define RFTOP_TUI_TIMELINE_H

#include "run/run.h"

#define TIMELINE_LEAST_SPEED 0.125
#define TIMELINE_MOST_SPEED 4096
#define TIMELINE_LONGEST_WAIT (5 * SECOND) /* of the run's own time: the rest of a silence is skipped */

enum timeline_mode { TIMELINE_PRESENT, TIMELINE_PAUSED, TIMELINE_PLAYING };

struct timeline {
    enum timeline_mode mode;
    moment at; /* unless in the present */
    double speed;
    nanos waited; /* of the run's own time, since `at` was reached */
    bool moved;   /* since it was paused */
};

enum landmark { LANDMARK_BLOCK, LANDMARK_PROMPT, LANDMARK_PHASE, LANDMARK_ERROR };

moment timeline_moment(const struct timeline *timeline, const struct run *run);
/* Goes there, and pauses unless it is playing. */
void timeline_seek(struct timeline *timeline, moment when);
/* Goes to the nearest one after (+1) or before (-1). Returns false, and stays, if there is none. */
bool timeline_jump(struct timeline *timeline, const struct run *run, enum landmark landmark, int direction);
/* Plays on by that much of the user's time. Returns how long it is until the next step, or -1 at the run's end. */
nanos timeline_play(struct timeline *timeline, const struct run *run, nanos elapsed);

#endif
