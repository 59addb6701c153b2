#include "tui/dialogs/host.h"

#include "base/redact.h"

#define NOTICE_TIME (4 * SECOND)
#define NOTICE_TIME_A_BYTE (40 * MILLISECOND)
#define WIND_UP_TIME (10 * SECOND)

struct session *host_session(const struct dialog_host *host)
{
    return host->session(host->context);
}

void host_open(struct dialog_host *host, const char *source, const char *context, const char *namespace)
{
    host->open(host->context, source, context, namespace);
}

void host_redraw(struct dialog_host *host)
{
    host->redraw(host->context);
}

static char *safe_message(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
static char *safe_message(const char *format, va_list arguments)
{
    struct buf safe = {0};
    char *text = mem_vprintf(format, arguments);
    redact_add_safe(&safe, slice_of(text));
    free(text);
    return buf_take(&safe);
}

void host_drop_notice(struct dialog_host *host)
{
    mem_replace(&host->notice, NULL);
    timer_stop(&host->notice_timer);
    host_redraw(host);
}

static void on_notice_over(void *context)
{
    host_drop_notice(context);
}

void host_notice(struct dialog_host *host, enum notice_level level, const char *format, ...)
{
    if (host->notice && host->notice_level == NOTICE_BAD && level == NOTICE_INFO)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = safe_message(format, arguments);
    va_end(arguments);
    host_drop_notice(host);
    host->notice = text;
    host->notice_level = level;
    if (level != NOTICE_BAD)
        timer_start(&host->notice_timer, host->loop, NOTICE_TIME + (nanos)strlen(text) * NOTICE_TIME_A_BYTE,
                    on_notice_over, host);
}

void host_farewell(struct dialog_host *host, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(&host->farewells, safe_message(format, arguments));
    va_end(arguments);
}

void host_show_dialog(struct dialog_host *host, struct dialog *dialog)
{
    if (host->dialog != dialog)
        host_close_dialog(host, host->dialog);
    host->dialog = dialog;
    host_redraw(host);
}

void host_close_dialog(struct dialog_host *host, struct dialog *dialog)
{
    if (!dialog || host->dialog != dialog)
        return;
    host->dialog = NULL;
    dialog->closed(dialog);
    host_redraw(host);
}

void host_add_task(struct dialog_host *host, struct task *task)
{
    vec_push(&host->tasks, task);
    host_redraw(host);
}

void host_remove_task(struct dialog_host *host, struct task *task)
{
    for (size_t at = host->tasks.count; at--;)
        if (host->tasks.items[at] == task)
            vec_remove(&host->tasks, at);
    host_redraw(host);
}

struct task *host_find_task(const struct dialog_host *host, const char *name)
{
    vec_each (task, &host->tasks)
        if (text_equal((*task)->name, name))
            return *task;
    return NULL;
}

static bool goes_on(const struct dialog_host *host, const struct task *task)
{
    return host->hung_up && task->outlasts_terminal;
}

static void abandon_tasks(void *context)
{
    struct dialog_host *host = context;
    for (size_t at = host->tasks.count; at--;) {
        struct task *task = host->tasks.items[at];
        if (goes_on(host, task))
            continue;
        vec_remove(&host->tasks, at);
        if (task->abandon)
            task->abandon(task);
    }
}

void host_quit(struct dialog_host *host)
{
    if (host->quitting)
        return;
    host->quitting = true;
    host_close_dialog(host, host->dialog);
    timer_start(&host->quit_timer, host->loop, WIND_UP_TIME, abandon_tasks, host);
    for (size_t at = host->tasks.count; at--;)
        if (at < host->tasks.count && !goes_on(host, host->tasks.items[at]))
            host->tasks.items[at]->cancel(host->tasks.items[at]);
}

void host_hang_up(struct dialog_host *host)
{
    host->hung_up |= !host->quitting;
    host_quit(host);
}

bool host_has_quit(const struct dialog_host *host)
{
    vec_each (task, &host->tasks)
        if (!goes_on(host, *task))
            return false;
    return host->quitting;
}

void host_free(struct dialog_host *host)
{
    host_close_dialog(host, host->dialog);
    timer_stop(&host->notice_timer);
    timer_stop(&host->quit_timer);
    strings_free(&host->farewells);
    vec_free(&host->tasks);
    free(host->notice);
}
