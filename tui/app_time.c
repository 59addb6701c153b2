#include <math.h>

#include "tui/app_state.h"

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
    return timeline_play(&app->timeline, run, elapsed);
}

void app_play(struct app *app)
{
    const struct session *session = app_session(app);
    timer_stop(&app->play_timer);
    if (!session || app->timeline.mode != TIMELINE_PLAYING) {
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
            app->timeline.mode = TIMELINE_PRESENT;
    }
    app->edition++;
    app_redraw(app);
}

static void moved(struct app *app)
{
    app->edition++;
    app->played_at = 0;
    app_play(app);
}

void app_seek(struct app *app, moment when)
{
    timeline_seek(&app->timeline, when);
    moved(app);
}

static void pause_or_play(struct app *app, const struct run *run)
{
    struct timeline *timeline = &app->timeline;
    if (timeline->mode != TIMELINE_PAUSED)
        *timeline = (struct timeline){TIMELINE_PAUSED, timeline_moment(timeline, run), timeline->speed,
                                      timeline->waited, timeline->mode == TIMELINE_PLAYING};
    else if (timeline->at >= run->now && run_is_over(run))
        *timeline = (struct timeline){TIMELINE_PLAYING, 0, timeline->speed};
    else
        timeline->mode = timeline->moved ? TIMELINE_PLAYING : TIMELINE_PRESENT;
}

static void change_speed(struct app *app, double factor)
{
    app->timeline.speed = fmin(fmax(app->timeline.speed * factor, TIMELINE_LEAST_SPEED), TIMELINE_MOST_SPEED);
    if (app->timeline.mode == TIMELINE_PRESENT)
        app_notice(app, NOTICE_INFO, "Playback speed is ×%g. %s goes to the start, and %s plays.", app->timeline.speed,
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
        timeline_seek(&app->timeline, 0);
    } else if (action == ACTION_NOW) {
        app->timeline.mode = TIMELINE_PRESENT;
    } else {
        /* The jumps are listed in pairs, back and on, in the order of enum landmark. */
        int jump = (int)action - ACTION_PREVIOUS_BLOCK, direction = jump % 2 ? 1 : -1;
        if (!timeline_jump(&app->timeline, session->run, (enum landmark)(jump / 2), direction))
            app_notice(app, NOTICE_INFO, "There is no %s %s.", direction > 0 ? "later" : "earlier",
                       bindings[action].label);
    }
    moved(app);
}
