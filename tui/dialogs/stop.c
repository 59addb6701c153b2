#include "tui/dialogs/stop.h"

#include <math.h>
#include <stddef.h>

#include "action/launch/stop.h"

#define TASK_NAME "stop"
#define MOST_WIDTH 90

/* Cancel comes first, so that no run of Enters can delete a Job. */
enum { BUTTON_CANCEL, BUTTON_STOP, BUTTONS };

struct stopping {
    struct dialog dialog;
    struct task task;
    struct dialog_host *host;
    struct stop *stop;
    int focus;
    bool running; /* it is a task, and no longer a dialog */
};

static struct stopping *of_task(struct task *task)
{
    return (struct stopping *)(void *)((char *)task - offsetof(struct stopping, task));
}

static void destroy(struct stopping *stopping)
{
    stop_close(stopping->stop);
    free(stopping);
}

/* ---- The task ---- */

static const char *last_step(const struct stop *stop)
{
    return stop->steps.count ? stop->steps.items[stop->steps.count - 1] : "";
}

static double describe(struct task *task, struct buf *text)
{
    buf_add_text(text, last_step(of_task(task)->stop));
    return NAN;
}

static void finish(struct stopping *stopping)
{
    const struct stop *stop = stopping->stop;
    host_remove_task(stopping->host, &stopping->task);
    if (stop->stage == STOP_DONE)
        host_notice(stopping->host, NOTICE_GOOD, "%s.", last_step(stop));
    else
        host_notice(stopping->host, NOTICE_BAD, "Stop: %s", stop->error.message);
    destroy(stopping);
}

static void cancel(struct task *task)
{
    struct stopping *stopping = of_task(task);
    stop_interrupt(stopping->stop);
    if (stopping->stop->stage == STOP_FAILED)
        host_farewell(stopping->host, "%s", stopping->stop->error.message);
    finish(stopping);
}

static void on_change(void *context)
{
    struct stopping *stopping = context;
    host_redraw(stopping->host);
    if (!stopping->running && stopping->stop->steps.count) {
        stopping->running = true;
        stopping->task = (struct task){.name = TASK_NAME, .describe = describe, .cancel = cancel};
        host_add_task(stopping->host, &stopping->task);
        host_close_dialog(stopping->host, &stopping->dialog);
    }
    if (stopping->running && stopping->stop->stage >= STOP_DONE)
        finish(stopping);
}

/* ---- The dialog ---- */

/* Takes the rows that the text needs from the area, and returns how many that is. */
static int draw_paragraph(struct canvas *canvas, struct rect *area, unsigned style, const char *mark, const char *text)
{
    char *marked = mem_printf("%s%s", mark, text);
    int rows = canvas_wrap(canvas, *area, style, marked);
    rect_take_top(area, MIN_OF(rows, area->height));
    free(marked);
    return rows;
}

/* With an area of no height, this only measures. */
static int draw_plan(const struct stop *stop, struct canvas *canvas, struct rect area)
{
    static const unsigned styles[] = {[PLAN_TARGET] = ROLE_VALUE | STYLE_BOLD,
                                      [PLAN_DANGER] = ROLE_BAD | STYLE_BOLD,
                                      [PLAN_FACT] = ROLE_TEXT,
                                      [PLAN_NOTE] = ROLE_WARN};
    int rows = 0;
    if (stop->stage == STOP_READING)
        return draw_paragraph(canvas, &area, ROLE_DIM, "", "Asking the cluster...");
    if (stop->stage == STOP_FAILED)
        return draw_paragraph(canvas, &area, ROLE_BAD, "Cannot stop: ", stop->error.message);
    vec_each (line, &stop->plan)
        rows += draw_paragraph(canvas, &area, styles[line->kind], line->kind == PLAN_NOTE ? "Note: " : "", line->text);
    return rows;
}

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    const struct stopping *stopping = (struct stopping *)dialog;
    const struct stop *stop = stopping->stop;
    int width = MAX_OF(MIN_OF(MOST_WIDTH, area.width - 4), 1);
    int rows = draw_plan(stop, canvas, (struct rect){0, 0, width, 0});
    struct rect inside = dialog_box(canvas, area, "Stop", width, rows + 2), buttons = rect_take_bottom(&inside, 1);
    draw_plan(stop, canvas, inside);
    dialog_button(canvas, &buttons, "Cancel", stopping->focus == BUTTON_CANCEL);
    if (stop->stage == STOP_READY)
        dialog_button(canvas, &buttons, stop->kills ? "Kill and delete" : "Delete", stopping->focus == BUTTON_STOP);
}

static void on_key(struct dialog *dialog, int key)
{
    struct stopping *stopping = (struct stopping *)dialog;
    bool pressed = key == PRESS_ENTER || key == ' ';
    if (key == PRESS_ESCAPE ||
        (pressed && stopping->focus == BUTTON_CANCEL && stopping->stop->stage != STOP_CONFIRMING)) {
        host_close_dialog(stopping->host, dialog);
    } else if (stopping->stop->stage != STOP_READY) {
        return;
    } else if (pressed) {
        stopping->focus = BUTTON_CANCEL; /* in case the plan turns out to be outdated, and is shown again */
        stop_proceed(stopping->stop);
    } else if (key == PRESS_LEFT || key == PRESS_RIGHT) {
        stopping->focus = key == PRESS_LEFT ? BUTTON_CANCEL : BUTTON_STOP;
    } else {
        dialog_move_focus(&stopping->focus, BUTTONS, key);
    }
}

static void on_closed(struct dialog *dialog)
{
    struct stopping *stopping = (struct stopping *)dialog;
    if (!stopping->running)
        destroy(stopping);
}

void stop_dialog_open(struct dialog_host *host, const struct dialog_subject *subject)
{
    const char *source = subject->source;
    if (host_find_task(host, TASK_NAME) || !source) {
        host_notice(host, NOTICE_INFO, source ? "A stop is already under way." : "There is no Job here to stop.");
        return;
    }
    struct stop_target target = {source, subject->context, subject->namespace, subject->server, subject->job_uid};
    struct stopping *stopping = mem_alloc(sizeof *stopping);
    *stopping =
        (struct stopping){.dialog = {draw, on_key, on_closed, "Tab next  Enter press  Esc cancel"}, .host = host};
    stopping->stop = stop_open(host->loop, host->settings, &target, on_change, stopping);
    host_show_dialog(host, &stopping->dialog);
}
