/* The monitor's state, for the files that make it up: app.c runs it, app_source.c opens what it shows, app_keys.c and
 * app_time.c act on keys, and app_draw.c lays a frame out. */
#ifndef RFTOP_TUI_APP_APP_STATE_H
#define RFTOP_TUI_APP_APP_STATE_H

#include "tui/app/app.h"
#include "tui/app/screen_state.h"
#include "tui/dialogs/dialog.h"
#include "tui/terminal/terminal.h"

/* A SOURCE, with the settings that its session points to. */
struct source_slot {
    char *source, *context, *namespace;
    struct settings settings;
    struct session *session; /* NULL until it is opened */
    char *name;              /* a baseline's short one */
    bool from_command_line;  /* so failing to read it ends the program */
};

struct tab {
    const struct view *view;
    void *state;
    int number;        /* its key; 0 while it has nothing to show */
    struct rect place; /* where it was last drawn */
};

/* What the user has been told of this run, so that each thing is told once. */
struct news {
    nanos seen_running; /* when it was first seen under way, or 0 */
    bool failure, end, hang, neffs;
};

struct app {
    struct loop *loop;
    const struct settings *settings;
    struct terminal *terminal; /* NULL in tests */
    struct canvas canvas;
    themes themes;
    int theme;
    enum glyphs glyphs;
    bool unicode; /* the locale allows more than ASCII */

    struct source_slot *current, *next, *baseline; /* each may be NULL */
    bool seeking;                                  /* the one running Job, as no SOURCE was given */
    struct news news;
    struct summary summary;         /* of the run as shown, without its set-up */
    unsigned long summary_revision; /* the frame's, when that was worked out */
    unsigned long revision;
    unsigned long session_revision; /* the newest that `revision` has allowed for */

    struct view_host host;
    VEC(struct tab) tabs;
    const struct view *chosen; /* NULL for the first that has something to show */
    struct focus focus;
    nanos busy_until; /* the user pressed a key a moment ago */

    struct playhead playhead;
    bool replay;
    nanos played_at;
    struct rect scrub; /* where the bar was last drawn */

    struct dialog *dialog;
    char *question; /* the input line's label, while it is open */
    struct field answer;
    char *notice;
    enum notice_level notice_level;
    VEC(struct task *) tasks;
    strings farewells;

    struct timer draw_timer, open_timer, play_timer, notice_timer, quit_timer;
    nanos draw_after; /* the earliest that a frame not asked for by a key may come */
    bool afresh, bell, quitting;
    int signal_number;    /* that ended it */
    struct error failure; /* that ended it */
};

/* app.c */
/* An app with no terminal and no source. */
NEVER_NULL struct app *app_new(struct loop *loop, const struct settings *settings);
void app_free(struct app *app);
void app_draw_now(struct app *app);
void app_drop_notice(struct app *app);
void app_quit(struct app *app);

/* app_source.c */
bool app_start(struct app *app, const struct app_options *options, struct error *error);
/* Loads a baseline, or with NULL drops it. `place` is as for app_open. */
bool app_set_baseline(struct app *app, const char *source, const struct settings *place, struct error *error);
void app_close_sources(struct app *app);
/* Rings the bell and opens the NEFFs when the time has come. */
void app_tell_news(struct app *app, const struct screen_state *screen);

/* app_draw.c */
/* Gives every view new state. */
void app_reset_views(struct app *app);
void app_free_views(struct app *app);
/* What is on screen now. Give it to scene_close before the loop turns. */
struct screen_state app_screen_state(struct app *app);
/* The tab that is showing, as of the last app_scene. */
struct tab *app_tab(const struct app *app);
/* NULL if no view of that name has anything to show. */
struct tab *app_find_tab(const struct app *app, const char *name);
/* Draws everything on app->canvas, which must be blank. */
void app_compose(struct app *app, const struct screen_state *screen);

/* app_keys.c */
void app_input(void *context, const struct input *input);
void app_close_question(struct app *app);
bool app_read_only(const struct app *app);

/* app_time.c */
void app_travel(struct app *app, enum action action);
void app_seek(struct app *app, moment when);
/* Plays on, if the playhead is playing. Call when it or the run has changed. */
void app_play(struct app *app);

#endif
