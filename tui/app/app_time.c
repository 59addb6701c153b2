#include <math.h>

#include "tui/app/app_state.h"

#define LEAST_STEP (30 * MILLISECOND)

static void on_play(void *context)
{
    app_play(context);
}

/* Counts the time since the last call as played, and returns how long it is to the next step, or -1. */
static nanos advance(struct app *app, const struct run *run)
{
    nanos now = clock_steady(), elapsed = app->played_at ? now - app->played_at : 0;
    app->played_at = now;
    return playhead_play(&app->playhead, run, elapsed);
}

void app_play(struct app *app)
{
    const struct session *session = app_session(app);
    timer_stop(&app->play_timer);
    if (!session || app->playhead.mode != PLAYHEAD_PLAYING) {
        app->played_at = 0;
        return;
    }
    nanos wait = advance(app, session->run);
    if (wait >= 0) {
        timer_start(&app->play_timer, app->loop, MAX_OF(wait, LEAST_STEP), on_play, app);
    } else {
        app->played_at = 0;
        /* A replay of a source that is still arriving waits for more. */
        if (session->finished || (!app->replay && !session_backlog(session, NULL)) || session->run->info.done)
            app->playhead.mode = PLAYHEAD_PRESENT;
    }
    app->revision++;
    app_redraw(app);
}

static void moved(struct app *app)
{
    app->revision++;
    app->played_at = 0;
    app_play(app);
}

void app_seek(struct app *app, moment when)
{
    playhead_seek(&app->playhead, when);
    moved(app);
}

static void pause_or_play(struct app *app, const struct run *run)
{
    struct playhead *playhead = &app->playhead;
    if (playhead->mode != PLAYHEAD_PAUSED)
        *playhead = (struct playhead){PLAYHEAD_PAUSED, playhead_moment(playhead, run), playhead->speed,
                                      playhead->waited, playhead->mode == PLAYHEAD_PLAYING};
    else if (playhead->at >= run->now && run_is_over(run))
        *playhead = (struct playhead){PLAYHEAD_PLAYING, 0, playhead->speed};
    else
        playhead->mode = playhead->moved ? PLAYHEAD_PLAYING : PLAYHEAD_PRESENT;
}

static void change_speed(struct app *app, double factor)
{
    app->playhead.speed = fmin(fmax(app->playhead.speed * factor, PLAYHEAD_LEAST_SPEED), PLAYHEAD_MOST_SPEED);
    if (app->playhead.mode == PLAYHEAD_PRESENT)
        app_notice(app, NOTICE_INFO, "Playback speed is ×%g. %s goes to the start, and %s plays.", app->playhead.speed,
                   keys_name(ACTION_START, true).text, keys_name(ACTION_PAUSE, true).text);
}

void app_travel(struct app *app, enum action action)
{
    const struct session *session = app_session(app);
    if (!session)
        return;
    if (action == ACTION_PAUSE) {
        pause_or_play(app, session->run);
    } else if (action == ACTION_SLOWER || action == ACTION_FASTER) {
        change_speed(app, action == ACTION_FASTER ? 2 : 0.5);
    } else if (action == ACTION_START) {
        playhead_seek(&app->playhead, 0);
    } else if (action == ACTION_NOW) {
        app->playhead.mode = PLAYHEAD_PRESENT;
    } else {
        /* The jumps are listed in pairs, back and on, in the order of enum landmark. */
        int jump = (int)action - ACTION_PREVIOUS_BLOCK, direction = jump % 2 ? 1 : -1;
        if (!playhead_jump(&app->playhead, session->run, (enum landmark)(jump / 2), direction))
            app_notice(app, NOTICE_INFO, "There is no %s %s.", direction > 0 ? "later" : "earlier",
                       bindings[action].label);
    }
    moved(app);
}
