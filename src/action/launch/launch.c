#include "action/launch/launch_work.h"
#include "kube/job.h"
#include "session/session.h"
#include "source/pod/log_saver.h"

static void copy_choices(struct launch_choices *copy, const struct launch_choices *choices)
{
    strings_free(&copy->env);
    *copy = *choices;
    copy->env = (strings){0};
    vec_each (setting, &choices->env)
        strings_add(&copy->env, *setting);
}

static void cancel_all(struct launch_work *work)
{
    kube_cancel(work->call);
    log_saver_cancel(work->saver);
    if (work->old_pod_session)
        session_close(work->old_pod_session);
    timer_stop(&work->next);
    work->call = NULL;
    work->saver = NULL;
    work->old_pod_session = NULL;
}

static void tell(void *context)
{
    const struct launch_work *work = context;
    if (work->changed)
        work->changed(work->context);
}

void launch_enter(struct launch *launch, enum launch_stage stage)
{
    struct launch_work *work = launch->work;
    if (stage != launch->stage) {
        work->began = clock_steady();
        work->unanswered = false;
    }
    launch->stage = stage;
    if (stage >= LAUNCH_DONE) {
        cancel_all(work);
        launch_settle(launch);
    }
    timer_start(&work->tell, work->loop, 0, tell, work);
}

char *launch_safe(const struct launch *launch, const char *format, ...)
{
    struct buf masked = {0}, line = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    manifest_add_safe(&masked, launch->work->job ? launch->work->job : launch->manifest.job, text);
    text_add_safe(&line, buf_text(&masked), masked.length);
    buf_free(&masked);
    free(text);
    return buf_take(&line);
}

void launch_stop(struct launch *launch, const struct error *error)
{
    char *why = launch_safe(launch, "%s", error->message);
    bool untouched = launch->stage > LAUNCH_READING && !launch->work->deleted;
    error_format(&launch->error, error->status, "%s%s%s", why, text_ends(why, ".") ? "" : ".",
                 untouched ? " Nothing was deleted." : "");
    free(why);
    launch_enter(launch, launch->stage == LAUNCH_TRYING ? LAUNCH_REFUSED : LAUNCH_FAILED);
}

bool launch_connect(struct launch *launch, const char *context, const char *namespace, const char *server)
{
    const struct launch_work *work = launch->work;
    struct error error = {0};
    if (!launch->kube)
        launch->kube =
            kube_open_at(work->loop, work->settings, context ? context : work->usual_context,
                         namespace ? namespace : work->usual_namespace, context ? server : work->usual_server, &error);
    if (!launch->kube)
        launch_stop(launch, &error);
    return launch->kube != NULL;
}

void launch_send(struct launch *launch, struct kube_request request)
{
    request.context = launch;
    launch->work->call = kube_send(launch->kube, &request);
}

struct launch *launch_answered(void *context)
{
    struct launch *launch = context;
    launch->work->call = NULL;
    return launch;
}

void launch_list_pods(struct launch *launch, kube_callback *done)
{
    char *query = job_pods_query(launch->work->old);
    launch_send(launch, (struct kube_request){.resource = "pods", .query = query, .done = done});
    free(query);
}

struct launch *launch_open(struct loop *loop, const struct settings *settings, const struct launch_origin *origin,
                           const struct launch_choices *choices, loop_callback *changed, void *context)
{
    struct launch *launch = mem_alloc(sizeof *launch);
    struct launch_work *work = launch->work = mem_alloc(sizeof *work);
    *work = (struct launch_work){.loop = loop,
                                 .settings = settings,
                                 .changed = changed,
                                 .context = context,
                                 .file = mem_strdup(origin->file),
                                 .source = mem_strdup(origin->source),
                                 .usual_context = mem_strdup(origin->context),
                                 .usual_server = mem_strdup(origin->server),
                                 .usual_namespace = mem_strdup(origin->namespace)};
    copy_choices(&work->choices, choices);
    timer_start(&work->next, loop, 0, launch_read, launch);
    return launch;
}

void launch_choose(struct launch *launch, const struct launch_choices *choices)
{
    enum { TYPING_PAUSE_MS = 250 }; /* so that a word being typed makes one dry run, not one for each letter */
    struct launch_work *work = launch->work;
    if (launch->stage > LAUNCH_READY)
        return;
    copy_choices(&work->choices, choices);
    if (launch->stage == LAUNCH_READING)
        return;
    cancel_all(work);
    launch_enter(launch, LAUNCH_TRYING);
    timer_start(&work->next, work->loop, TYPING_PAUSE_MS * MILLISECOND, launch_plan, launch);
}

void launch_interrupt(struct launch *launch)
{
    struct error error = {0};
    if (launch->stage >= LAUNCH_DONE)
        return;
    error_format(&error, STATUS_FAILED, "the launch was interrupted%s",
                 launch->stage == LAUNCH_CREATING ? " before the cluster said whether it had created the Job" : "");
    launch_stop(launch, &error);
    launch_enter(launch, LAUNCH_FAILED);
}

void launch_close(struct launch *launch)
{
    if (!launch)
        return;
    struct launch_work *work = launch->work;
    launch_interrupt(launch);
    launch_forget_plan(launch);
    timer_stop(&work->tell);
    kube_close(launch->kube);
    manifest_free(&launch->manifest);
    check_rules_free(&work->rules);
    strings_free(&work->choices.env);
    strings_free(&launch->steps);
    char *texts[] = {work->file,        work->source, work->usual_context, work->usual_server, work->usual_namespace,
                     work->origin_note, work->saved,  launch->name,        launch->recovery};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        free(texts[at]);
    free(work);
    free(launch);
}
