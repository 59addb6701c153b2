/* What a dialog may ask of the monitor that shows it. */
#ifndef RFTOP_TUI_DIALOGS_HOST_H
#define RFTOP_TUI_DIALOGS_HOST_H

#include "session/session.h"

struct app;

struct loop *app_loop(const struct app *app);
const struct settings *app_settings(const struct app *app);
/* NULL while no source is open. The user may open another at any time, so copy what an action needs. */
struct session *app_session(const struct app *app);
/* Monitors another SOURCE, from the next turn of the loop. `settings` (NULL for the user's own) may name another
 * context and namespace, which are copied. */
void app_open(struct app *app, const char *source, const struct settings *settings);
/* Call when something on screen changed other than by a key. Cheap: frames are drawn later, and not too often. */
void app_redraw(struct app *app);

enum notice_level { NOTICE_INFO, NOTICE_GOOD, NOTICE_BAD };
/* Shows a message above the footer, masked and wrapped, for a while; a bad one stays until a key is pressed. */
void app_notice(struct app *app, enum notice_level level, const char *format, ...) PRINTF_LIKE(3, 4);
/* Prints a message once the screen has closed: for what the user must not lose, such as how to finish a relaunch. */
void app_farewell(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);

/* An action under way while monitoring goes on, with a status line of its own. It lives in its owner, who calls
 * app_redraw as it advances and app_remove_task when it is over. The user is asked before quitting with one running. */
struct task {
    const char *name; /* "pull" */
    /* Appends one line, and returns the fraction done, or NAN for no bar. */
    double (*describe)(struct task *task, struct buf *text);
    /* The user is quitting: wind up and remove the task, at once or soon. The loop turns until then, for at most ten
     * seconds. */
    void (*cancel)(struct task *task);
    /* Time is up, and the task has been removed: free it. May be NULL if `cancel` always removes it at once. */
    void (*abandon)(struct task *task);
};
void app_add_task(struct app *app, struct task *task);
void app_remove_task(struct app *app, struct task *task);
/* The running task of that name, or NULL. */
struct task *app_find_task(const struct app *app, const char *name);

#endif
