/* Which moment of a run is on screen, and how that moves: playing, stepping and jumping. It reads no clock. */
#ifndef RFTOP_TUI_APP_PLAYHEAD_H
#define RFTOP_TUI_APP_PLAYHEAD_H

#include "model/run.h"

#define PLAYHEAD_LEAST_SPEED 0.125
#define PLAYHEAD_MOST_SPEED 4096
#define PLAYHEAD_LONGEST_WAIT (5 * SECOND) /* of the run's own time: the rest of a silence is skipped */

enum playhead_mode { PLAYHEAD_PRESENT, PLAYHEAD_PAUSED, PLAYHEAD_PLAYING };

struct playhead {
    enum playhead_mode mode;
    moment at; /* unless in the present */
    double speed;
    nanos waited; /* of the run's own time, since `at` was reached */
    bool moved;   /* since it was paused */
};

enum landmark { LANDMARK_BLOCK, LANDMARK_PROMPT, LANDMARK_PHASE, LANDMARK_ERROR };

moment playhead_moment(const struct playhead *playhead, const struct run *run);
/* Goes there, and pauses unless it is playing. */
void playhead_seek(struct playhead *playhead, moment when);
/* Goes to the nearest one after (+1) or before (-1). Returns false, and stays, if there is none. */
bool playhead_jump(struct playhead *playhead, const struct run *run, enum landmark landmark, int direction);
/* Plays on by that much of the user's time. Returns how long it is until the next step, or -1 at the run's end. */
nanos playhead_play(struct playhead *playhead, const struct run *run, nanos elapsed);

#endif
