/* What every stage of a launch needs: moving to the next, stopping, and asking the cluster. */
#include "action/launch/launch_work.h"

#include <unistd.h>

#include "kube/job.h"

static void add_option(struct buf *command, const char *option, const char *value)
{
    if (!value)
        return;
    bool quoted = !*value || value[strspn(value, PLAIN_BYTES "/:@+,")];
    buf_printf(command, " %s%s", option, quoted ? "'" : "");
    for (; *value; value++)
        buf_printf(command, *value == '\'' ? "'\\'%c" : "%c", *value);
    buf_add_text(command, quoted ? "'" : "");
}

static bool may_have_deleted(const struct launch_work *work)
{
    return work->removal && work->removal->deleted;
}

/* Sets `recovery`, or else removes the saved manifest, which nobody needs any more. */
static void settle(struct launch *launch)
{
    const struct launch_work *work = launch->work;
    struct buf command = {0}, safe = {0};
    if (!work->saved || launch->recovery)
        return;
    if (launch->stage == LAUNCH_DONE || !may_have_deleted(work)) {
        unlink(work->saved);
        return;
    }
    buf_add_text(&command,
                 check_findings_count(&launch->findings, CHECK_ERROR) ? "rftop launch --force" : "rftop launch");
    add_option(&command, "--kubeconfig ", work->settings->kubeconfig);
    add_option(&command, "--context ", kube_context(launch->kube));
    add_option(&command, "--container ", work->settings->container);
    add_option(&command, "", work->saved);
    text_add_safe(&safe, command.data, command.length);
    launch->recovery = mem_printf("The old Job %s deleted. To finish from the saved manifest, run:\n  %s",
                                  work->removal->surely_deleted ? "has been" : "may have been", safe.data);
    buf_free(&command);
    buf_free(&safe);
}

void launch_cancel_work(struct launch_work *work)
{
    kube_cancel(work->call);
    checkout_cancel(&work->checkout);
    job_removal_free(work->removal);
    needs_cancel(work->needs);
    timer_stop(&work->next);
    work->needs = NULL;
    work->call = NULL;
    work->removal = NULL;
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
    launch->stage = stage;
    if (stage >= LAUNCH_DONE) {
        settle(launch);
        launch_cancel_work(work);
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
    bool untouched = launch->stage > LAUNCH_READING && !may_have_deleted(launch->work);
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
