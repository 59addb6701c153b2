/* A view is a small struct of operations over state of its own. It draws what a frame gives it, and asks the app for
 * anything else through a request, so it can be tested with a canvas alone. Each is a row of registry.c.
 *
 * Views form a stack. To go into a row, answer Enter with `request->push = &child_view` and `request->argument`. Esc
 * is offered to the view on top, and if that returns false the one below comes back, as it was left. */
#ifndef RFTOP_TUI_VIEWS_VIEW_H
#define RFTOP_TUI_VIEWS_VIEW_H

#include "analysis/repeats.h"
#include "session/job_facts.h"
#include "session/sessions.h"
#include "tui/core/canvas.h"
#include "tui/core/keys.h"
#include "tui/core/request.h"

/* What the user has chosen, shared by the views, which change it. It is reset for a new run. */
struct focus {
    int pass; /* index into run.passes, which time travel may leave out of range; NO_PASS lets the view choose */
    int rank; /* NO_RANK for all */
};

/* Valid during one call: keep no pointer from it. */
struct view_data {
    const struct run *run;      /* as of the moment shown; never NULL, but may be empty */
    struct session *session;    /* NULL while no source is open. Its own run is the present one. */
    const struct probe *probe;  /* NULL unless the tap was on at the moment shown */
    const struct run *baseline; /* or NULL */
    const char *baseline_name;  /* short: a pod suffix or a file's name */
    struct job_facts baseline_job;
    const char *local_head;        /* as in struct warning_context */
    const struct summary *summary; /* of `run`, without its set-up; never NULL */
    const struct settings *settings;
    struct focus *focus;
    /* The wall clock while a live source's present is shown, else the run's newest stamp; 0 if there is none. Frames
     * come once a second when live and idle, so whatever ticks must be small. */
    nanos time;
    bool live;                   /* the present of a source that may still grow */
    unsigned long revision;      /* differs whenever `run` or `baseline` does: a key for whatever a view caches */
    const char *baseline_source; /* the SOURCE chosen as the baseline, also while it loads; or NULL */
    const struct session *baseline_session; /* of `baseline`, or NULL */
    bool entered;                           /* the view was reached from another, which Esc goes back to */
    const struct repeats *repeats;          /* the ledger's, as when the run or the baseline was opened; or NULL */
};

/* For a view with work of its own on the loop. It outlives the view's state. */
struct view_host {
    struct loop *loop;
    const struct settings *settings;
    loop_callback *redraw; /* call with `context` when there is something new to draw */
    void *context;
    struct sessions *sessions; /* all that are open; may be NULL */
    bool may_attach;           /* to every Job: not while the one running Job may yet be opened instead */
    bool generated;            /* this is the demo, which has no cluster */
};

/* One entry of the footer: {ACTION_LEFT, ACTION_RIGHT, "inspect"} or {ACTION_SORT}. */
struct hint {
    enum action action, partner;
    const char *label; /* NULL for the action table's */
};

/* The app draws the identity, the tabs, the headline median (with its count and its change from the baseline), the
 * failure, the silence verdict, the scrub bar and the footer; a view has the rest, at least 78x14 on 80x24. */
struct view {
    const char *name;         /* on its tab */
    const struct hint *hints; /* most useful first, ended by a zeroed one; the footer shows those that fit */
    /* State is made afresh for each run, and destroyed before that run's session is. */
    void *(*create)(const struct view_host *host);
    void (*destroy)(void *state);
    /* Whether it has anything to show, and so a tab. NULL means always. Called for each frame: keep it cheap. */
    bool (*available)(const struct view_data *data);
    /* The area is blank, and may be of any size but empty. */
    void (*draw)(void *state, const struct view_data *data, struct canvas *canvas, struct rect area);
    /* Returns false for an action that means nothing here and now: the app then has a turn (Enter goes to a failure's
     * line, and Esc back). */
    bool (*act)(void *state, const struct view_data *data, enum action action, struct request *request);
    /* The input line changed or closed. Needed only by a view that asks. */
    void (*typed)(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request);
    /* A mouse click, in the canvas's coordinates. May be NULL. The wheel comes as ACTION_UP and ACTION_DOWN. */
    void (*click)(void *state, const struct view_data *data, int x, int y);
    /* Of a pushed view: the request's argument, straight after `create`. Copy it. May be NULL. */
    void (*enter)(void *state, const char *argument);
    /* Of a view of the application: whether it is on screen, for each frame. May be NULL. */
    void (*set_shown)(void *state, bool shown);
    /* One line above the view, which shares the tabs' row while no run is open. May be NULL. */
    void (*caption)(void *state, const struct view_data *data, struct canvas *canvas, struct rect line);
};

#endif
