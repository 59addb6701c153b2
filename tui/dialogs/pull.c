#include "tui/dialogs/pull.h"

#include <math.h>

#include "action/pull/describe.h"
#include "tui/dialogs/pull_form.h"

#define TASK_NAME "pull"

/* Lives until the pull has ended. It is a task from the start, since even a listing may have a helper pod to remove. */
struct pull_dialog {
    struct dialog dialog;
    struct task task;
    struct dialog_host *host;
    struct pull_options options;
    struct pull *pull;
    struct pull_form form;
    bool form_ready, quitting;
};

static struct pull_dialog *of_task(struct task *task)
{
    return (struct pull_dialog *)(void *)((char *)task - offsetof(struct pull_dialog, task));
}

static bool is_asking(const struct pull *pull)
{
    return pull->state == PULL_PICKING || pull->state == PULL_CHOOSING;
}

static void refresh(struct pull_dialog *self)
{
    if (is_asking(self->pull) && !self->form_ready)
        pull_form_reset(&self->form, self->pull);
    self->form_ready = is_asking(self->pull);
    self->dialog.keys = self->form_ready                    ? pull_form_keys(&self->form, self->pull)
                        : self->pull->state == PULL_COPYING ? "Esc hide  s stop"
                                                            : "Esc cancel";
    host_redraw(self->host);
}

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    struct pull_dialog *self = (struct pull_dialog *)dialog;
    const struct pull *pull = self->pull;
    struct buf text = {0};
    if (self->form_ready && is_asking(pull)) {
        pull_form_draw(&self->form, pull, canvas, area);
        return;
    }
    struct rect rest = dialog_box(canvas, area, "Pull", PULL_DIALOG_WIDTH, pull->state == PULL_COPYING ? 6 : 3);
    double fraction = pull_describe_progress(pull, &text);
    if (pull->state == PULL_COPYING) {
        pull_form_text(canvas, &rest, ROLE_VALUE, pull->run_dir);
        canvas_printf(canvas, rect_take_top(&rest, 1), ALIGN_LEFT, ROLE_DIM, "into %s", pull->destination);
        canvas_progress(canvas, rect_take_top(&rest, 1), ROLE_ACCENT, isnan(fraction) ? 0 : fraction);
    }
    pull_form_text(canvas, &rest, ROLE_TEXT, text.data);
    buf_free(&text);
}

static void stop(struct pull_dialog *self)
{
    struct error error = {0};
    if (self->pull->state == PULL_COPYING)
        error_format(&error, STATUS_FAILED, "stopped; pull again to resume");
    pull_stop(self->pull, &error);
}

static void on_key(struct dialog *dialog, int key)
{
    struct pull_dialog *self = (struct pull_dialog *)dialog;
    bool copying = self->pull->state == PULL_COPYING, close = key == PRESS_ESCAPE || (copying && key == PRESS_ENTER);
    refresh(self);
    if (self->form_ready) {
        close = pull_form_key(&self->form, self->pull, key) == PULL_FORM_CANCELLED || self->pull->state == PULL_COPYING;
    } else if (copying && key == 's') {
        stop(self);
    }
    refresh(self);
    if (close)
        host_close_dialog(self->host, dialog);
}

static void on_closed(struct dialog *dialog)
{
    struct pull_dialog *self = (struct pull_dialog *)dialog;
    if (self->pull->state != PULL_COPYING)
        stop(self);
}

static void tell_result(struct pull_dialog *self)
{
    const struct pull *pull = self->pull;
    struct buf text = {0};
    if (pull->error.status)
        buf_printf(&text, "Pull: %s\n", pull->error.message);
    pull_describe_result(pull, &text);
    if (text_ends(buf_text(&text), "\n"))
        buf_truncate(&text, text.length - 1);
    if (text.length)
        host_notice(self->host, pull->error.status ? NOTICE_BAD : NOTICE_GOOD, "%s", text.data);
    if (text.length && (self->quitting || pull->copy_start))
        host_farewell(self->host, "%s", text.data);
    buf_truncate(&text, 0);
    if (pull_describe_leftover(pull, &text))
        host_farewell(self->host, "%s", text.data);
    buf_free(&text);
}

static void finish(struct task *task)
{
    struct pull_dialog *self = of_task(task);
    host_close_dialog(self->host, &self->dialog);
    tell_result(self);
    pull_free(self->pull);
    pull_form_free(&self->form);
    pull_options_free(&self->options);
    free(self);
}

static void on_changed(void *context)
{
    struct pull_dialog *self = context;
    refresh(self);
    if (self->pull->state == PULL_ENDED) {
        host_remove_task(self->host, &self->task);
        finish(&self->task);
    }
}

static double describe(struct task *task, struct buf *text)
{
    return pull_describe_progress(of_task(task)->pull, text);
}

static void cancel(struct task *task)
{
    of_task(task)->quitting = true;
    stop(of_task(task));
}

static struct pull_dialog *start(struct dialog_host *host, const struct session *session)
{
    struct pull_dialog *self = mem_alloc(sizeof *self);
    struct error error;
    *self = (struct pull_dialog){{draw, on_key, on_closed}, {TASK_NAME, describe, cancel, finish}, host};
    if (!pull_options_load(&self->options, host->settings, &error)) {
        host_notice(host, NOTICE_BAD, "%s", error.message);
        pull_options_free(&self->options);
        free(self);
        return NULL;
    }
    self->pull = pull_new(session, &self->options, on_changed, self);
    if (self->pull->named)
        pull_list_files(self->pull, self->pull->named);
    else
        pull_list_runs(self->pull);
    host_add_task(host, &self->task);
    return self;
}

void pull_dialog_open(struct dialog_host *host)
{
    const struct session *session = host_session(host);
    struct task *task = host_find_task(host, TASK_NAME);
    struct pull_dialog *self = task ? of_task(task) : NULL;
    if (!self && !session)
        host_notice(host, NOTICE_INFO, "Open a run first, then pull its artifacts.");
    else if (!self && session->identity.kind == SOURCE_DEMO)
        host_notice(host, NOTICE_INFO, "The demo is generated, so it has no artifacts to pull.");
    else if (!self && !session->run->info.run_dir && session_backlog(session, NULL))
        host_notice(host, NOTICE_INFO, "The log is still loading; its end names the run directory.");
    else if (!self)
        self = start(host, session);
    if (self) {
        refresh(self);
        host_show_dialog(host, &self->dialog);
    }
}
