#include <math.h>

#include "tui/app/open_run.h"

#define LEAST_STEP (30 * MILLISECOND)

static void on_play(void *context)
{
    open_run_play(context);
}

/* Counts the time since the last call as played, and returns how long it is to the next step, or -1. */
static nanos advance(struct open_run *shown, const struct run *run)
{
    nanos now = clock_steady(), elapsed = shown->played_at ? now - shown->played_at : 0;
    shown->played_at = now;
    return playhead_play(&shown->playhead, run, elapsed);
}

void open_run_play(struct open_run *shown)
{
    const struct session *session = shown->session;
    timer_stop(&shown->play_timer);
    if (!session || shown->playhead.mode != PLAYHEAD_PLAYING) {
        shown->played_at = 0;
        return;
    }
    nanos wait = advance(shown, session->run);
    if (wait >= 0) {
        timer_start(&shown->play_timer, shown->view_host->loop, MAX_OF(wait, LEAST_STEP), on_play, shown);
    } else {
        shown->played_at = 0;
        /* A replay of a source that is still arriving waits for more. */
        if (session->finished || (!shown->replay && !session_backlog(session, NULL)) || session->run->info.done)
            shown->playhead.mode = PLAYHEAD_PRESENT;
    }
    shown->revision++;
    shown->view_host->redraw(shown->view_host->context);
}

void open_run_hold(struct open_run *shown)
{
    timer_stop(&shown->play_timer);
    shown->played_at = 0;
}

static void moved(struct open_run *shown)
{
    shown->revision++;
    shown->played_at = 0;
    open_run_play(shown);
}

void open_run_seek(struct open_run *shown, moment when)
{
    playhead_seek(&shown->playhead, when);
    moved(shown);
}

static void pause_or_play(struct open_run *shown, const struct run *run)
{
    struct playhead *playhead = &shown->playhead;
    if (playhead->mode != PLAYHEAD_PAUSED)
        *playhead = (struct playhead){PLAYHEAD_PAUSED, playhead_moment(playhead, run), playhead->speed,
                                      playhead->waited, playhead->mode == PLAYHEAD_PLAYING};
    else if (playhead->at >= run->now && run_is_over(run))
        *playhead = (struct playhead){PLAYHEAD_PLAYING, 0, playhead->speed};
    else
        playhead->mode = playhead->moved ? PLAYHEAD_PLAYING : PLAYHEAD_PRESENT;
}

static void change_speed(struct open_run *shown, double factor, struct dialog_host *host)
{
    shown->playhead.speed = fmin(fmax(shown->playhead.speed * factor, PLAYHEAD_LEAST_SPEED), PLAYHEAD_MOST_SPEED);
    if (shown->playhead.mode == PLAYHEAD_PRESENT)
        host_notice(host, NOTICE_INFO, "Playback speed is ×%g. %s goes to the start, and %s plays.",
                    shown->playhead.speed, keys_name(ACTION_START, true).text, keys_name(ACTION_PAUSE, true).text);
}

void open_run_travel(struct open_run *shown, enum action action, struct dialog_host *host)
{
    const struct session *session = shown->session;
    if (!session)
        return;
    if (action == ACTION_PAUSE) {
        pause_or_play(shown, session->run);
    } else if (action == ACTION_SLOWER || action == ACTION_FASTER) {
        change_speed(shown, action == ACTION_FASTER ? 2 : 0.5, host);
    } else if (action == ACTION_START) {
        playhead_seek(&shown->playhead, 0);
    } else if (action == ACTION_NOW) {
        shown->playhead.mode = PLAYHEAD_PRESENT;
    } else {
        /* The jumps are listed in pairs, back and on, in the order of enum landmark. */
        int jump = (int)action - ACTION_PREVIOUS_BLOCK, direction = jump % 2 ? 1 : -1;
        if (!playhead_jump(&shown->playhead, session->run, (enum landmark)(jump / 2), direction))
            host_notice(host, NOTICE_INFO, "There is no %s %s.", direction > 0 ? "later" : "earlier",
                        bindings[action].label);
    }
    moved(shown);
}
