/* What lies over the views, and all that a dialog may ask of the monitor: the open dialog, the notice, and the tasks
 * under way. The monitor owns one, draws from it, and supplies the operations at its top. */
#ifndef RFTOP_TUI_DIALOGS_HOST_H
#define RFTOP_TUI_DIALOGS_HOST_H

#include "session/session.h"
#include "tui/dialogs/dialog.h"

enum notice_level { NOTICE_INFO, NOTICE_GOOD, NOTICE_BAD };

/* An action under way while monitoring goes on, with a status line of its own. It lives in its owner, who calls
 * host_redraw as it advances and host_remove_task when it is over. The user is asked before quitting while one runs. */
struct task {
    const char *name; /* "pull" */
    /* Appends one line, and returns the fraction done, or NAN for no bar. */
    double (*describe)(struct task *task, struct buf *text);
    /* The user is quitting: wind up and remove the task, at once or soon. The loop turns until then, for at most ten
     * seconds. */
    void (*cancel)(struct task *task);
    /* Time is up, and the task has been removed: free it. May be NULL if `cancel` always removes it at once. */
    void (*abandon)(struct task *task);
    bool outlasts_terminal; /* it is not cancelled when the login drops, and the program ends only when it has */
};

/* The Job or run that a dialog opens on. The strings are borrowed, and any may be NULL. */
struct dialog_subject {
    const char *source; /* job/NAME, pod/NAME or run/ID */
    const char *context, *namespace, *server, *job_uid;
};

/* Lives in its owner, who zeroes it and sets the fields down to `context`. */
struct dialog_host {
    struct loop *loop;
    const struct settings *settings;
    loop_callback *redraw;
    struct session *(*session)(void *context);
    void (*open)(void *context, const char *source, const char *kube_context, const char *namespace);
    void *context;

    struct dialog *dialog;
    char *notice;
    enum notice_level notice_level;
    VEC(struct task *) tasks;
    strings farewells;
    bool quitting, hung_up;
    struct timer notice_timer, quit_timer;
};
void host_free(struct dialog_host *host);

/* The session on screen, or NULL. The user may open another at any time, so copy what an action needs. */
struct session *host_session(const struct dialog_host *host);
/* Shows another SOURCE, from the next turn of the loop. The context and namespace are NULL for the user's own. */
void host_open(struct dialog_host *host, const char *source, const char *context, const char *namespace);
/* Call when something on screen changed other than by a key. Cheap: frames are drawn later, and not too often. */
void host_redraw(struct dialog_host *host);

void host_show_dialog(struct dialog_host *host, struct dialog *dialog);
/* Calls `closed` before it returns. Does nothing unless that dialog is showing. */
void host_close_dialog(struct dialog_host *host, struct dialog *dialog);

/* Shows a message above the footer, masked and wrapped, for a while; a bad one stays until a key is pressed. */
void host_notice(struct dialog_host *host, enum notice_level level, const char *format, ...) PRINTF_LIKE(3, 4);
void host_drop_notice(struct dialog_host *host);
/* Prints a message once the screen has closed: for what the user must not lose, such as how to finish a relaunch. */
void host_farewell(struct dialog_host *host, const char *format, ...) PRINTF_LIKE(2, 3);

void host_add_task(struct dialog_host *host, struct task *task);
void host_remove_task(struct dialog_host *host, struct task *task);
/* The running task of that name, or NULL. */
struct task *host_find_task(const struct dialog_host *host, const char *name);

/* Cancels the tasks. The monitor ends when none is left. */
void host_quit(struct dialog_host *host);
/* The same for a terminal that has gone, except that tasks which outlast it go on. */
void host_hang_up(struct dialog_host *host);
/* Whether the screen may close: only such tasks are left, if any. */
bool host_has_quit(const struct dialog_host *host);

#endif
