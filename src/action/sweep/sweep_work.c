#include "action/sweep/sweep_work.h"

#include "base/redact.h"

static void tell(void *context)
{
    const struct sweep_work *work = context;
    if (work->changed)
        work->changed(work->context);
}

void sweep_tell(struct sweep *sweep)
{
    timer_start(&sweep->work->tell, sweep->work->loop, 0, tell, sweep->work);
}

void sweep_enter(struct sweep *sweep, enum sweep_stage stage)
{
    sweep->stage = stage;
    sweep_tell(sweep);
}

char *sweep_safe(const char *format, ...)
{
    struct buf masked = {0}, line = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    redact_add_safe(&masked, slice_of(text));
    text_add_safe(&line, buf_text(&masked), masked.length);
    buf_free(&masked);
    free(text);
    return buf_take(&line);
}

void sweep_fail(struct sweep *sweep, const struct error *error)
{
    char *why = sweep_safe("%s", error->message);
    error_format(&sweep->error, error->status, "%s", why);
    free(why);
    sweep_enter(sweep, sweep->stage >= SWEEP_RUNNING ? SWEEP_HALTED : SWEEP_REFUSED);
}

bool sweep_save(struct sweep *sweep)
{
    struct sweep_work *work = sweep->work;
    struct error error = {0};
    if (sweep->stage == SWEEP_RUNNING && !sweep_record_save(&sweep->record, &error))
        sweep_fail(sweep, &error);
    timer_start(&work->next, work->loop, 0, work->advance, sweep);
    sweep_tell(sweep);
    return sweep->stage == SWEEP_RUNNING;
}

char *sweep_manifest_path(const struct sweep *sweep, const struct sweep_point *point)
{
    char *file = mem_printf("job-%td.json", point - sweep->record.points.items + 1);
    char *path = sweep_record_path(sweep->record.name, file);
    free(file);
    return path;
}

void sweep_settle(struct sweep *sweep)
{
    struct settings *settings = &sweep->work->settings;
    settings->context = sweep->record.context;
    settings->namespace = sweep->record.namespace;
    settings->container = sweep->record.container;
    settings->objective = sweep->record.objective;
}
