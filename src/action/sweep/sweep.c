/* Opening, resuming and closing a sweep, and choosing which points run. */
#include <unistd.h>

#include "action/sweep/runner.h"
#include "action/sweep/sweep_plan.h"
#include "base/file.h"

#define STOP_CHECK SECOND

static void advance(void *context);

static struct sweep *sweep_new(struct loop *loop, const struct settings *settings, loop_callback *changed,
                               void *context)
{
    struct sweep *sweep = mem_alloc(sizeof *sweep);
    sweep->work = mem_alloc(sizeof *sweep->work);
    *sweep->work = (struct sweep_work){loop, *settings, .changed = changed, .advance = advance, .context = context};
    return sweep;
}

struct sweep *sweep_open(struct loop *loop, const struct settings *settings, const struct launch_origin *origin,
                         const struct sweep_request *request, loop_callback *changed, void *context)
{
    struct sweep *sweep = sweep_new(loop, settings, changed, context);
    sweep_plan(sweep, origin, request);
    return sweep;
}

/* ---- Running ---- */

/* A file and not a signal, since the driver may be a monitor, or on another machine with the same home. */
bool sweep_ask_to_stop(const char *name, struct error *error)
{
    char *path = sweep_record_path(name, SWEEP_STOP_FILE);
    bool ok = file_write(path, "", 0, 0600, error);
    free(path);
    return ok;
}

static bool is_asked_to_stop(const struct sweep *sweep)
{
    char *path = sweep_record_path(sweep->record.name, SWEEP_STOP_FILE);
    bool asked = access(path, F_OK) == 0;
    free(path);
    return asked;
}

static void drop_runners(struct sweep *sweep, bool all)
{
    struct sweep_work *work = sweep->work;
    for (size_t at = work->runners.count; at-- > 0;)
        if (all || runner_point(work->runners.items[at])->state == POINT_DONE) {
            runner_free(work->runners.items[at]);
            vec_remove(&work->runners, at);
        }
}

static void advance(void *context)
{
    struct sweep *sweep = context;
    struct sweep_work *work = sweep->work;
    timer_start(&work->next, work->loop, STOP_CHECK, advance, sweep);
    drop_runners(sweep, sweep->stage != SWEEP_RUNNING);
    work->stopping = work->stopping || is_asked_to_stop(sweep);
    vec_each (point, &sweep->record.points)
        if (sweep->stage == SWEEP_RUNNING && point->state == POINT_QUEUED &&
            (work->stopping || work->runners.count < (size_t)sweep->record.parallel))
            vec_push(&work->runners, runner_start(sweep, point));
    if (sweep->stage == SWEEP_RUNNING && !work->runners.count)
        sweep_enter(sweep, SWEEP_DONE);
    if (sweep->stage != SWEEP_RUNNING) {
        timer_stop(&work->next);
        background_release(&work->claim);
    }
}

static bool claim(struct sweep *sweep, const char *name, struct error *error)
{
    char *driver = sweep_driver_name(name);
    bool claimed = background_claim(&sweep->work->claim, driver, driver, error);
    free(driver);
    return claimed;
}

static void run(struct sweep *sweep)
{
    sweep_enter(sweep, SWEEP_RUNNING);
    vec_each (point, &sweep->record.points)
        if (point->state != POINT_QUEUED && point->state != POINT_DONE)
            vec_push(&sweep->work->runners, runner_start(sweep, point));
    timer_start(&sweep->work->next, sweep->work->loop, 0, advance, sweep);
}

/* The record goes last: a sweep exists only once all that it needs does. */
static bool write_files(const struct sweep *sweep, struct error *error)
{
    char *folder = sweep_record_path(sweep->record.name, ""), *stop = mem_printf("%s" SWEEP_STOP_FILE, folder);
    bool ok = sweep_check_name_is_free(sweep->record.name, error) && file_make_directories(folder, 0700, error);
    if (ok)
        unlink(stop);
    for (size_t at = 0; ok && at < sweep->record.points.count; at++) {
        char *path = sweep_manifest_path(sweep, &sweep->record.points.items[at]);
        char *text = cJSON_Print(sweep->work->jobs.items[at]);
        ok = file_write(path, text, strlen(text), 0600, error);
        cJSON_free(text);
        free(path);
    }
    free(stop);
    free(folder);
    return ok && sweep_record_save(&sweep->record, error);
}

void sweep_proceed(struct sweep *sweep)
{
    struct error error = {0};
    if (sweep->stage != SWEEP_READY)
        return;
    if (claim(sweep, sweep->record.name, &error) && write_files(sweep, &error))
        run(sweep);
    else
        sweep_fail(sweep, &error);
}

static bool reconnect(struct sweep *sweep, struct error *error)
{
    const struct sweep_record *record = &sweep->record;
    struct sweep_work *work = sweep->work;
    work->kube = kube_open_at(work->loop, &work->settings, record->context, record->namespace, record->server, error);
    if (!work->kube)
        return false;
    if (!text_equal(kube_namespace(work->kube), record->namespace))
        return error_set(error, STATUS_USAGE, "sweep/%s is in namespace \"%s\". Leave out -n.", record->name,
                         record->namespace);
    if (!text_equal(kube_server(work->kube), record->server))
        return error_set(error, STATUS_USAGE,
                         "sweep/%s is on %s, and context \"%s\" leads to %s. Name one that leads there.", record->name,
                         record->server, kube_context(work->kube), kube_server(work->kube));
    if (kube_read_only(work->kube))
        return error_set(error, STATUS_FAILED,
                         "rftop is read-only in context \"%s\", so it starts and ends nothing there. Leave out "
                         "--read-only, or change the config file.",
                         kube_context(work->kube));
    mem_replace(&sweep->record.context, kube_context(work->kube));
    sweep_settle(sweep);
    return true;
}

struct sweep *sweep_resume(struct loop *loop, const struct settings *settings, const char *name, loop_callback *changed,
                           void *context)
{
    struct sweep *sweep = sweep_new(loop, settings, changed, context);
    struct error error = {0};
    /* What is read before the claim could be changed by a driver that is just ending. */
    if ((!sweep_record_exists(name) || claim(sweep, name, &error)) && sweep_record_load(&sweep->record, name, &error) &&
        reconnect(sweep, &error))
        run(sweep);
    else
        sweep_fail(sweep, &error);
    return sweep;
}

bool sweep_detach(struct sweep *sweep, struct error *error)
{
    return background_detach(&sweep->work->claim, error);
}

void sweep_close(struct sweep *sweep)
{
    if (!sweep)
        return;
    struct sweep_work *work = sweep->work;
    drop_runners(sweep, true);
    vec_free(&work->runners);
    sweep_plan_free(sweep);
    timer_stop(&work->tell);
    timer_stop(&work->next);
    kube_close(work->kube);
    if (work->claim.name)
        background_release(&work->claim);
    sweep_record_free(&sweep->record);
    strings_free(&sweep->news);
    free(work);
    free(sweep);
}
