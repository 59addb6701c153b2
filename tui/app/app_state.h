/* The monitor's own state; a run's is in open_run.h. Its files, each calling only those after it: app.c runs it,
 * app_keys.c acts on keys, app_news.c tells of what has happened, app_source.c opens runs, and app_draw.c lays a frame
 * out. */
#ifndef RFTOP_TUI_APP_APP_STATE_H
#define RFTOP_TUI_APP_APP_STATE_H

#include "action/notify/notifier.h"
#include "base/git.h"
#include "tui/app/app.h"
#include "tui/app/open_run.h"
#include "tui/app/screen_state.h"
#include "tui/terminal/terminal.h"

struct baseline {
    char *source;            /* NULL if there is none, or it could not be read */
    struct session *session; /* or NULL */
    char *name;              /* short; NULL until it is loaded */
    bool from_command_line;  /* so failing to read it ends the program */
    bool by_tag;             /* the user did not choose it here */
    struct repeats repeats;  /* of the ledger, for verdicts against it */
};

struct app {
    struct dialog_host host;
    struct terminal *terminal; /* NULL in tests */
    struct canvas canvas;
    themes themes;
    int theme;
    enum glyphs glyphs;
    bool unicode; /* the locale allows more than ASCII */

    struct sessions *sessions;
    struct notifier *notifier;   /* NULL in the demo, and in tests */
    VEC(struct open_run *) runs; /* in the order in which they were last on screen */
    struct open_run *current;    /* the last of them; never NULL */
    struct baseline baseline;
    struct checkout checkout; /* what git says of the commit of the run on screen */
    unsigned long revision;   /* with the current run's, it makes a frame's */
    bool seeking;             /* the one running Job, as no SOURCE was given */
    struct {
        char *source, *context, *namespace;
        struct tab *from;
        const struct registered_view *view; /* to open it in; or NULL */
        bool unasked;                       /* it is the Job that was sought */
        struct timer timer;
    } next; /* what is to be opened on the loop's next turn */
    struct timer baseline_timer, tag_timer;
    char *tagged;       /* the recording that the board last showed with the tag "baseline", or NULL */
    char *demo_history; /* the folder that holds it */

    struct view_host view_host;
    struct view_set views; /* its own, which cover the run's while their stack is not empty */
    bool covering;         /* a run's view sent the user to one of those, so Esc uncovers it */
    nanos busy_until;      /* the user pressed a key a moment ago */
    struct rect scrub;     /* where the bar was last drawn */
    char *question;        /* the input line's label, while it is open */
    struct field answer;

    struct timer draw_timer;
    nanos draw_after; /* the earliest that a frame not asked for by a key may come */
    bool afresh, bell;
    int signal_number;    /* that ended it */
    struct error failure; /* that ended it */
};

/* app.c */
/* An app with no terminal and no source. */
NEVER_NULL struct app *app_new(struct loop *loop, const struct settings *settings);
void app_free(struct app *app);
void app_input(void *context, const struct input *input);

/* app_keys.c */
void app_take_input(struct app *app, const struct input *input);

/* app_news.c */
/* Rings the bell and opens the NEFFs when the time has come. */
void app_tell_news(struct app *app, const struct screen_state *screen);

/* app_source.c */
bool app_start(struct app *app, const struct app_options *options, struct error *error);
/* Puts a run on screen, opening it unless it is open. No frame may be in use. */
bool app_show(struct app *app, const struct session_request *request, struct error *error);
/* Leaves the run on screen open, and shows the application's tab with no run above it. */
void app_go_home(struct app *app, struct tab *tab);
/* app_show from the loop's next turn, with any error as a notice. */
void app_open_soon(void *context, const char *source, const char *kube_context, const char *namespace);
/* Loads a baseline, or with a NULL source drops it. */
bool app_set_baseline(struct app *app, const char *source, const char *context, const char *namespace,
                      struct error *error);
void app_on_session(void *context, struct session *session, enum session_event event);
/* The tag may be moved by another rftop. A baseline that the user chose otherwise stays. */
void app_follow_baseline_tag(struct app *app);
void app_close_sources(struct app *app);
void app_close_question(struct app *app);

/* app_draw.c */
/* What is on screen now. Give it to screen_state_close before the loop turns. */
struct screen_state app_screen_state(struct app *app);
/* The application's views or the run's, whichever are showing. */
struct view_set *app_views(struct app *app);
/* The tab of that row of the registry, whether or not it has anything to show; or NULL. */
struct tab *app_tab_of(const struct app *app, const struct registered_view *entry);
bool app_read_only(const struct app *app);
/* Draws everything on app->canvas, which must be blank. */
void app_compose(struct app *app, const struct screen_state *screen);

#endif
