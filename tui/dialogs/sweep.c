#include "tui/dialogs/sweep.h"

#include <math.h>
#include <stddef.h>

#include "action/sweep/sweep.h"
#include "base/file.h"
#include "base/redact.h"
#include "report/sweep_results.h"
#include "tui/dialogs/launch.h"
#include "tui/dialogs/plan_pane.h"

#define MOST_WIDTH 110
#define MOST_HEIGHT 32
#define LABEL_WIDTH 10

/* In the order of focus: the fields, and then the buttons. */
enum control { FROM, NAME, VARY, SET, REPEAT, PARALLEL, UNTIL, STOP_BELOW, FIELDS, CANCEL = FIELDS, START, CONTROLS };

static const struct {
    const char *label, *hint;
} fields[FIELDS] = {
    {"From", "job/NAME, run/ID or a manifest's file"},
    {"Name", "of the sweep, and so of its Jobs"},
    {"Vary", "claim=l-trn2,m-trn2 LATENT_W=80,96,112"},
    {"Also set", "KEY=VALUE ..."},
    {"Repeat", "1"},
    {"Parallel", "1"},
    {"Until", "a phase, such as clean"},
    {"Stop below", "percent"},
};

struct sweep_dialog {
    struct dialog dialog;
    struct task task;
    struct dialog_host *host;
    char *context, *server, *namespace; /* of what was being monitored; or NULL */
    struct field fields[FIELDS];
    struct sweep *sweep; /* of exactly what the fields say; NULL since they were last edited */
    const char *problem; /* with what was typed */
    int focus, scroll;
    bool running; /* it is a task, and no longer a dialog */
};

static void destroy(struct sweep_dialog *form)
{
    sweep_close(form->sweep);
    for (int at = 0; at < FIELDS; at++)
        field_free(&form->fields[at]);
    free(form->context);
    free(form->server);
    free(form->namespace);
    free(form);
}

/* ---- The task ---- */

static struct sweep_dialog *of_task(struct task *task)
{
    return (struct sweep_dialog *)(void *)((char *)task - offsetof(struct sweep_dialog, task));
}

static double describe(struct task *task, struct buf *text)
{
    const struct sweep *sweep = of_task(task)->sweep;
    buf_add_text(text, sweep->news.count ? sweep->news.items[sweep->news.count - 1] : sweep->record.name);
    return (double)sweep_count_points(&sweep->record, POINT_DONE) / (double)sweep->record.points.count;
}

static void tell_result(struct dialog_host *host, const struct sweep_record *record)
{
    struct sweep_results results = sweep_results_of(record);
    if (results.best) {
        char *values = sweep_point_values(record, (size_t)(results.best - results.combinations));
        host_notice(host, NOTICE_GOOD, "sweep/%s is over. Best: %s at %s %s.", record->name, values,
                    units_number(results.best->estimate.value, results.objective.decimals).text,
                    results.objective.unit);
        free(values);
    } else {
        host_notice(host, NOTICE_BAD, "sweep/%s is over, and no point finished with a figure.", record->name);
    }
    host_farewell(host, "`rftop report sweep/%s` shows what the sweep found.", record->name);
    free(results.combinations);
}

static void finish(struct task *task)
{
    struct sweep_dialog *form = of_task(task);
    const struct sweep *sweep = form->sweep;
    host_remove_task(form->host, task);
    if (sweep->stage == SWEEP_DONE)
        tell_result(form->host, &sweep->record);
    else
        host_farewell(form->host, "sweep/%s starts no more points. To go on:\n  rftop sweep --resume %s --detach",
                      sweep->record.name, sweep->record.name);
    if (sweep->error.status)
        host_notice(form->host, NOTICE_BAD, "sweep/%s has halted: %s", sweep->record.name, sweep->error.message);
    destroy(form);
}

static void on_change(void *context)
{
    struct sweep_dialog *form = context;
    host_redraw(form->host);
    if (form->running && form->sweep->stage != SWEEP_RUNNING)
        finish(&form->task);
}

/* ---- The form ---- */

static const char *text_of(const struct sweep_dialog *form, enum control field)
{
    return buf_text(&form->fields[field].text);
}

static void add_words(strings *words, const char *text)
{
    for (struct slice rest = slice_of(text), word; (word = slice_next_word(&rest)).length;)
        vec_push(words, mem_strndup(word.data, word.length));
}

/* 0 unless it is a whole number of points. */
static int count_in(const char *text)
{
    double number = *text ? slice_number(slice_of(text)) : 1;
    return number >= 1 && number <= SWEEP_MOST_POINTS && number == floor(number) ? (int)number : 0;
}

static void plan(struct sweep_dialog *form)
{
    const char *below = text_of(form, STOP_BELOW);
    char *from = file_expand_home(text_of(form, FROM));
    struct launch_origin origin = {.context = form->context, .namespace = form->namespace, .server = form->server};
    struct sweep_request request = {.choices.variant.name = mem_strdup(text_of(form, NAME)),
                                    .repeat = count_in(text_of(form, REPEAT)),
                                    .parallel = count_in(text_of(form, PARALLEL)),
                                    .until = *text_of(form, UNTIL) ? text_of(form, UNTIL) : NULL,
                                    .stop_below = slice_number((struct slice){below, strcspn(below, "%")}),
                                    .start_seconds = SWEEP_START_SECONDS};
    add_words(&request.vary, text_of(form, VARY));
    add_words(&request.choices.variant.settings, text_of(form, SET));
    sweep_close(form->sweep);
    form->sweep = NULL;
    form->problem = NULL;
    form->scroll = 0;
    if (*from && !launch_dialog_origin(from, &origin))
        form->problem = "From names no file, Job or run.";
    else if (!request.repeat || !request.parallel)
        form->problem = "Repeat and Parallel take a whole number.";
    else if (*below && !(request.stop_below >= 0 && request.stop_below <= 99))
        form->problem = "Stop below takes a percentage from 0 to 99.";
    else if (*from && *text_of(form, NAME) && (request.vary.count || request.repeat > 1))
        form->sweep = sweep_open(form->host->loop, form->host->settings, &origin, &request, on_change, form);
    variant_free(&request.choices.variant);
    strings_free(&request.vary);
    free(from);
}

static void start(struct sweep_dialog *form)
{
    if (!form->sweep || form->sweep->stage == SWEEP_REFUSED) {
        plan(form); /* the cluster may have come back */
        return;
    }
    sweep_proceed(form->sweep);
    if (form->sweep->stage != SWEEP_RUNNING)
        return;
    form->running = true;
    form->task = (struct task){.name = "sweep", .describe = describe, .cancel = finish, .outlasts_terminal = true};
    host_add_task(form->host, &form->task);
    host_close_dialog(form->host, &form->dialog);
}

static void edit(struct sweep_dialog *form, int key)
{
    char *before = mem_strdup(text_of(form, (enum control)form->focus));
    field_key(&form->fields[form->focus], key);
    if (!text_equal(before, text_of(form, (enum control)form->focus))) {
        sweep_close(form->sweep);
        form->sweep = NULL;
        form->problem = NULL;
    }
    free(before);
}

/* Enter in a field leads to Cancel, so that no run of Enters can ever start a sweep. */
static void on_key(struct dialog *dialog, int key)
{
    struct sweep_dialog *form = (struct sweep_dialog *)dialog;
    bool presses = form->focus >= FIELDS && (key == PRESS_ENTER || key == ' ');
    if (key == PRESS_ESCAPE || (presses && form->focus == CANCEL)) {
        host_close_dialog(form->host, dialog);
    } else if (presses) {
        start(form);
    } else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN) {
        form->scroll += key == PRESS_PAGE_UP ? -PANE_PAGE_ROWS : PANE_PAGE_ROWS;
    } else if (key == PRESS_ENTER || dialog_move_focus(&form->focus, CONTROLS, key)) {
        form->focus = key == PRESS_ENTER ? CANCEL : form->focus;
        if (!form->sweep)
            plan(form);
    } else if (form->focus < FIELDS) {
        edit(form, key);
    } else if (key == PRESS_LEFT || key == PRESS_RIGHT) {
        form->focus = key == PRESS_LEFT ? CANCEL : START;
    }
}

/* ---- Drawing ---- */

static void draw_field(const struct sweep_dialog *form, enum control at, struct canvas *canvas, struct rect line)
{
    bool focused = form->focus == (int)at;
    struct slice text = slice_of(text_of(form, at));
    struct buf scratch = {0};
    struct slice masked = redact(text, &scratch);
    size_t clear = 0;
    while (clear < MIN_OF(text.length, masked.length) && text.data[clear] == masked.data[clear])
        clear++;
    line = field_draw_label(canvas, line, LABEL_WIDTH, fields[at].label, focused);
    field_draw_masked(&form->fields[at], clear, canvas, line, focused);
    rect_take_left(&line, focused);
    if (!text.length)
        canvas_text(canvas, line, ALIGN_LEFT, ROLE_DIM | STYLE_UNDERLINE, fields[at].hint);
    buf_free(&scratch);
}

static void fill_plan(struct pane *pane, const void *context)
{
    const struct sweep_dialog *form = context;
    if (!form->sweep) {
        pane_add(pane, 0, form->problem ? ROLE_BAD : ROLE_TEXT, "",
                 form->problem ? form->problem
                               : "Fill in From, Name and Vary, and press Enter for the plan. Each combination of the "
                                 "values becomes a Job of its own.");
        return;
    }
    if (form->sweep->error.status)
        pane_add(pane, 0, ROLE_BAD, "Cannot start: ", form->sweep->error.message);
    vec_each (line, &form->sweep->plan)
        pane_add_plan_line(pane, line);
}

static void draw_buttons(const struct sweep_dialog *form, struct canvas *canvas, struct rect line, int unseen)
{
    const struct sweep *sweep = form->sweep;
    dialog_button(canvas, &line, "Cancel", form->focus == CANCEL);
    dialog_button(canvas, &line, "Start", form->focus == START);
    if (sweep && sweep->stage == SWEEP_READY)
        canvas_add(canvas, &line, ROLE_GOOD, "✓ every dry run passed");
    else if (sweep && sweep->stage == SWEEP_PLANNING)
        canvas_add(canvas, &line, ROLE_DIM, "checked %zu of %zu…", sweep->tried, sweep->record.points.count);
    else
        canvas_add(canvas, &line, sweep ? ROLE_BAD : ROLE_DIM, "not ready");
    if (unseen)
        canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_DIM, "↓ %d more", unseen);
}

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    struct sweep_dialog *form = (struct sweep_dialog *)dialog;
    struct rect rest = dialog_box(canvas, area, "Sweep", MOST_WIDTH, MOST_HEIGHT);
    struct rect buttons = rect_take_bottom(&rest, 1);
    for (enum control at = FROM; at < FIELDS; at++) {
        struct rect line = rect_take_top(&rest, 1);
        if (at >= REPEAT) { /* the short ones share a line */
            draw_field(form, at++, canvas, rect_take_left(&line, line.width / 2));
            rect_take_left(&line, 2);
        }
        draw_field(form, at, canvas, line);
    }
    canvas_fill(canvas, rect_take_top(&rest, 1), ROLE_BORDER, 0x2500);
    canvas_fill(canvas, rect_take_bottom(&rest, 1), ROLE_BORDER, 0x2500);
    draw_buttons(form, canvas, buttons, pane_draw(canvas, rest, &form->scroll, fill_plan, form));
}

static void on_closed(struct dialog *dialog)
{
    struct sweep_dialog *form = (struct sweep_dialog *)dialog;
    if (!form->running)
        destroy(form);
}

void sweep_dialog_open(struct dialog_host *host, const struct dialog_subject *subject)
{
    struct sweep_dialog *form = mem_alloc(sizeof *form);
    *form = (struct sweep_dialog){.dialog = {draw, on_key, on_closed, "Tab next  Enter plan  PgDn scroll  Esc cancel"},
                                  .host = host,
                                  .context = mem_strdup(subject->context),
                                  .server = mem_strdup(subject->server),
                                  .namespace = mem_strdup(subject->namespace),
                                  .focus = subject->source ? NAME : FROM};
    field_set(&form->fields[FROM], subject->source);
    host_show_dialog(host, &form->dialog);
}
