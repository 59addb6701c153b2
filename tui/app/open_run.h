/* What the monitor keeps for each run that is open, so that coming back to one finds it as it was left. */
#ifndef RFTOP_TUI_APP_OPEN_RUN_H
#define RFTOP_TUI_APP_OPEN_RUN_H

#include "tui/app/playhead.h"
#include "tui/app/view_set.h"
#include "tui/dialogs/host.h"

/* What the user has been told of a run, so that each thing is told once. */
struct news {
    nanos seen_running; /* when it was first seen under way, or 0 */
    bool failure, end, hang, neffs;
};

struct open_run {
    const struct view_host *view_host;
    struct session *session; /* borrowed; NULL for the blank that is on screen before any run is */
    bool from_command_line;  /* so failing to read it ends the program */
    struct tab *opened_from; /* the application's tab that Esc returns to, or NULL */

    struct view_set views;
    struct focus focus;
    struct news news;
    struct summary summary;         /* as of the moment shown, without its set-up */
    unsigned long summary_revision; /* the frame's, when that was worked out */
    unsigned long revision;         /* goes up whenever what is shown of the run changes */
    unsigned long session_revision; /* the newest that `revision` has allowed for */

    struct playhead playhead;
    bool replay;
    nanos played_at;
    struct timer play_timer;
};

NEVER_NULL struct open_run *open_run_new(const struct view_host *view_host, struct session *session);
void open_run_free(struct open_run *shown);
/* Forgets everything but the speed of playing: the session has begun a new run. */
void open_run_restart(struct open_run *shown);

/* open_run_time.c */
void open_run_travel(struct open_run *shown, enum action action, struct dialog_host *host);
void open_run_seek(struct open_run *shown, moment when);
/* Plays on, if the playhead is playing. Call when it or the run has changed. */
void open_run_play(struct open_run *shown);
/* Stops the playhead's clock until open_run_play, while the run is off screen. */
void open_run_hold(struct open_run *shown);

#endif
