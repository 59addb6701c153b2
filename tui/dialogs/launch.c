#include "tui/dialogs/launch.h"

#include <math.h>
#include <stddef.h>
#include <sys/stat.h>

#include "base/file.h"
#include "tui/dialogs/launch_form.h"
#include "tui/dialogs/plan_pane.h"

#define TASK_NAME "relaunch"
#define TYPING_PAUSE (250 * MILLISECOND) /* so that a word makes one dry run, not one for each letter */

struct relaunch {
    struct dialog dialog;
    struct task task;
    struct dialog_host *host;
    char *context, *server, *namespace; /* of what was being monitored; or NULL */
    struct launch_form form;
    bool agreed;  /* the user has pressed the button */
    bool running; /* it is a task, and no longer a dialog */
};

static struct relaunch *of_task(struct task *task)
{
    return (struct relaunch *)(void *)((char *)task - offsetof(struct relaunch, task));
}

static void close_launch(struct launch_form *form)
{
    launch_variables_free(&form->variables);
    launch_close(form->launch);
    form->launch = NULL;
    form->force = false;
    form->first_variable = form->scroll = 0;
}

static void destroy(struct relaunch *relaunch)
{
    close_launch(&relaunch->form);
    field_free(&relaunch->form.from);
    field_free(&relaunch->form.added);
    free(relaunch->form.opened);
    free(relaunch->form.problem);
    free(relaunch->context);
    free(relaunch->server);
    free(relaunch->namespace);
    free(relaunch);
}

/* ---- The task ---- */

static double describe(struct task *task, struct buf *text)
{
    const strings *steps = &of_task(task)->form.launch->steps;
    buf_add_text(text, steps->count ? steps->items[steps->count - 1] : "");
    return NAN;
}

static void finish(struct relaunch *relaunch)
{
    struct dialog_host *host = relaunch->host;
    const struct launch *launch = relaunch->form.launch;
    host_remove_task(host, &relaunch->task);
    if (launch->stage == LAUNCH_DONE) {
        char *source = mem_printf("job/%s", launch->name);
        host_open(host, source, kube_context(launch->kube), kube_namespace(launch->kube));
        host_notice(host, NOTICE_GOOD, "Created %s.%s", source,
                    launch->replaces ? " The old run is kept in Runs." : "");
        free(source);
    } else if (launch->recovery) {
        host_notice(host, NOTICE_BAD, "Relaunch: %s %s", launch->error.message, launch->recovery);
        host_farewell(host, "%s\n%s", launch->error.message, launch->recovery);
    } else {
        host_notice(host, NOTICE_BAD, "Relaunch: %s", launch->error.message);
    }
    destroy(relaunch);
}

static void cancel(struct task *task)
{
    launch_interrupt(of_task(task)->form.launch);
    finish(of_task(task));
}

static void become_task(struct relaunch *relaunch)
{
    relaunch->running = true;
    relaunch->task = (struct task){.name = TASK_NAME, .describe = describe, .cancel = cancel};
    host_add_task(relaunch->host, &relaunch->task);
    host_close_dialog(relaunch->host, &relaunch->dialog);
}

/* ---- The dialog ---- */

/* The list holds still while the user is in it. */
static void arrange(struct launch_form *form)
{
    if (!form->launch || !form->launch->container || form->focus >= CONTROL_COUNT)
        return;
    if (!form->variables.count)
        form->variables = launch_variables_of(form->launch);
    launch_variables_sort(&form->variables, form->launch);
    form->first_variable = 0;
}

static void on_change(void *context)
{
    struct relaunch *relaunch = context;
    struct launch_form *form = &relaunch->form;
    host_redraw(relaunch->host);
    if (form->launch->stage != LAUNCH_TRYING || !form->variables.count)
        arrange(form);
    if (form->focus == CONTROL_FORCE && !launch_form_offers_force(form))
        form->focus = CONTROL_CANCEL;
    if (!relaunch->running && relaunch->agreed && form->launch->stage > LAUNCH_CONFIRMING)
        become_task(relaunch);
    if (relaunch->running && form->launch->stage >= LAUNCH_DONE)
        finish(relaunch);
}

/* The caller frees the variant. */
static struct launch_choices read_choices(struct launch_form *form)
{
    struct launch_choices choices = {.instrument = form->instrument ? INSTRUMENT_IF_POSSIBLE : INSTRUMENT_OFF,
                                     .force = form->force};
    struct error error = {0};
    const char *added = buf_text(&form->added.text);
    launch_variables_read(&form->variables, &choices.variant);
    if (*added && variant_check_setting(added, &error))
        strings_add(&choices.variant.settings, added);
    mem_replace(&form->problem, error.status ? "In \"Also set\", write NAME=value, or NAME- to remove one." : NULL);
    return choices;
}

static void choose(struct launch_form *form)
{
    struct launch_choices choices = read_choices(form);
    if (form->launch)
        launch_choose(form->launch, &choices, TYPING_PAUSE);
    variant_free(&choices.variant);
    form->scroll = 0;
}

/* Reading anything but a plain file could hold up the screen. */
bool launch_dialog_origin(const char *from, struct launch_origin *origin)
{
    struct stat file;
    if (!text_equal(from, "-") && stat(from, &file) == 0 && S_ISREG(file.st_mode))
        origin->file = from;
    else if (launch_is_source(from))
        origin->source = from;
    return origin->file || origin->source;
}

static void open_launch(struct relaunch *relaunch)
{
    struct launch_form *form = &relaunch->form;
    const char *from = buf_text(&form->from.text);
    char *path = file_expand_home(from);
    struct launch_origin origin = {
        .context = relaunch->context, .namespace = relaunch->namespace, .server = relaunch->server};
    close_launch(form);
    relaunch->agreed = false;
    mem_replace(&form->opened, from);
    struct launch_choices choices = read_choices(form);
    if (!launch_dialog_origin(path, &origin) && *from)
        mem_replace(&form->problem, "There is no such file.");
    if (origin.file || origin.source)
        form->launch =
            launch_open(relaunch->host->loop, relaunch->host->settings, &origin, &choices, on_change, relaunch);
    variant_free(&choices.variant);
    free(path);
}

static bool move_focus(struct launch_form *form, int key)
{
    int count = (int)form->variables.count;
    /* Its place in the order, where the variables follow the first control. */
    int place = form->focus >= CONTROL_COUNT ? form->focus - CONTROL_COUNT + 1 : form->focus ? form->focus + count : 0;
    do {
        if (!dialog_move_focus(&place, CONTROL_COUNT + count, key))
            return false;
        form->focus = place > count ? place - count : place ? place - 1 + CONTROL_COUNT : 0;
    } while (form->focus == CONTROL_FORCE && !launch_form_offers_force(form));
    return true;
}

/* Enter in a field leads to Cancel, so that no run of Enters can ever delete a Job. */
static void edit(struct relaunch *relaunch, struct field *field, int key)
{
    struct launch_form *form = &relaunch->form;
    char *before = mem_strdup(buf_text(&field->text));
    if (key == PRESS_ENTER && field == &form->from)
        open_launch(relaunch);
    if (key == PRESS_ENTER)
        form->focus = form->launch ? CONTROL_CANCEL : CONTROL_FROM;
    else if (field_key(field, key) && field != &form->from && !text_equal(before, buf_text(&field->text)))
        choose(form);
    free(before);
}

static void press(struct relaunch *relaunch)
{
    struct launch_form *form = &relaunch->form;
    if (form->focus == CONTROL_CANCEL) {
        host_close_dialog(relaunch->host, &relaunch->dialog);
    } else if (form->focus != CONTROL_LAUNCH) {
        bool *ticked = form->focus == CONTROL_FORCE ? &form->force : &form->instrument;
        *ticked = !*ticked;
        choose(form);
    } else if (launch_form_ready(form)) {
        form->focus = CONTROL_CANCEL; /* in case the plan turns out to be outdated, and is shown again */
        relaunch->agreed = true;
        launch_proceed(form->launch);
    } else if (form->launch && form->launch->stage == LAUNCH_REFUSED) {
        choose(form); /* the cluster may have come back */
    }
}

static void on_key(struct dialog *dialog, int key)
{
    struct relaunch *relaunch = (struct relaunch *)dialog;
    struct launch_form *form = &relaunch->form;
    int focus = form->focus;
    if (relaunch->agreed && form->launch && form->launch->stage >= LAUNCH_CONFIRMING && key != PRESS_ESCAPE)
        return;
    if (key == PRESS_ESCAPE) {
        host_close_dialog(relaunch->host, dialog);
    } else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN) {
        form->scroll += key == PRESS_PAGE_UP ? -PANE_PAGE_ROWS : PANE_PAGE_ROWS;
    } else if (move_focus(form, key)) {
        if (focus == CONTROL_FROM && !text_equal(form->opened, buf_text(&form->from.text))) {
            open_launch(relaunch);
            form->focus = form->focus >= CONTROL_COUNT ? CONTROL_ADD : form->focus;
        }
        arrange(form);
    } else if (focus >= CONTROL_COUNT) {
        edit(relaunch, &form->variables.items[focus - CONTROL_COUNT].field, key);
        arrange(form);
    } else if (focus <= CONTROL_ADD) {
        edit(relaunch, focus == CONTROL_FROM ? &form->from : &form->added, key);
    } else if (focus >= CONTROL_CANCEL && (key == PRESS_LEFT || key == PRESS_RIGHT)) {
        form->focus = key == PRESS_LEFT ? CONTROL_CANCEL : CONTROL_LAUNCH;
    } else if (key == PRESS_ENTER || key == ' ') {
        press(relaunch);
    }
}

static void draw(struct dialog *dialog, struct canvas *canvas, struct rect area)
{
    launch_form_draw(&((struct relaunch *)dialog)->form, canvas, area);
}

static void on_closed(struct dialog *dialog)
{
    struct relaunch *relaunch = (struct relaunch *)dialog;
    if (!relaunch->running)
        destroy(relaunch);
}

void launch_dialog_open(struct dialog_host *host, const struct dialog_subject *subject)
{
    if (host_find_task(host, TASK_NAME)) {
        host_notice(host, NOTICE_INFO, "A relaunch is already under way.");
        return;
    }
    struct relaunch *relaunch = mem_alloc(sizeof *relaunch);
    *relaunch = (struct relaunch){
        .dialog = {draw, on_key, on_closed, "Tab next  Space tick  Enter press  PgDn scroll  Esc cancel"},
        .host = host,
        .context = mem_strdup(subject->context),
        .server = mem_strdup(subject->server),
        .namespace = mem_strdup(subject->namespace),
        .form = {.instrument = true, .focus = subject->source ? CONTROL_CANCEL : CONTROL_FROM}};
    field_set(&relaunch->form.from, subject->source);
    open_launch(relaunch);
    host_show_dialog(host, &relaunch->dialog);
}
