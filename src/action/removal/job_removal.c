#include "action/removal/job_removal.h"

#include "analysis/stacks.h"
#include "base/units.h"
#include "kube/job.h"
#include "kube/pod.h"
#include "source/open.h"
#include "source/pod/log_saver.h"
#include "store/recording_notes.h"

#define USUAL_TIMEOUT (10 * MINUTE)
#define STACKS_PATIENCE MINUTE
#define LAST_WORDS_PATIENCE (2 * SECOND) /* for the last read of the logs, once the pods are gone */

struct removal_work {
    struct removal_request request;
    cJSON *job;
    const char *name;
    char *how, *reason, *noun;
    struct session *snapshot; /* takes the stacks */
    struct settings snapshot_settings;
    struct log_saver *saver;
    struct kube_call *call;
    struct timer next;
    struct retry retry;
    bool unanswered; /* a deletion may have taken effect */
    bool marked;     /* the recording says that rftop ended the run */
    nanos waiting_since, pods_gone_at;
};

static void delete_job(void *context);
static void look_for_pods(void *context);

nanos job_removal_timeout(const cJSON *job, nanos timeout)
{
    int grace = json_int_or(job, "spec.template.spec.terminationGracePeriodSeconds", 0);
    return timeout ? timeout : USUAL_TIMEOUT + grace * SECOND;
}

char *job_removal_describe_pod(const cJSON *pod)
{
    const char *name = json_text_or(pod, "metadata.name", "");
    nanos started = pod_time(pod, "status.startTime");
    if (pod_activity(pod) != POD_RUNNING)
        return mem_printf("Pod %s is still starting, and will be deleted.", name);
    if (!started)
        return mem_printf("Pod %s may be running, and will be killed.", name);
    return mem_printf("Pod %s has been running for %s, and will be killed.", name,
                      units_duration((double)MAX_OF(clock_wall() - started, SECOND) / (double)SECOND).text);
}

bool job_removal_costs_more(const cJSON *job, const cJSON *planned, const cJSON *pods)
{
    const cJSON *pod, *before;
    cJSON_ArrayForEach (pod, pods) {
        cJSON_ArrayForEach (before, planned)
            if (text_equal(json_text(before, "metadata.uid"), json_text(pod, "metadata.uid")))
                break;
        if (job_owns(job, pod) && pod_activity(pod) > (before ? pod_activity(before) : POD_ENDED))
            return true;
    }
    return false;
}

PRINTF_LIKE(2, 3) static void say(const struct job_removal *removal, const char *format, ...)
{
    const struct removal_request *request = &removal->work->request;
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    if (request->step)
        request->step(request->context, text);
    free(text);
}

static void after(struct job_removal *removal, nanos delay, loop_callback *callback)
{
    timer_start(&removal->work->next, kube_loop(removal->work->request.kube), delay, callback, removal);
}

static void send_request(struct job_removal *removal, struct kube_request request)
{
    request.context = removal;
    removal->work->call = kube_send(removal->work->request.kube, &request);
}

static struct job_removal *answered(void *context)
{
    struct job_removal *removal = context;
    removal->work->call = NULL;
    return removal;
}

static void list_pods(struct job_removal *removal, kube_callback *done)
{
    char *query = job_pods_query(removal->work->job);
    send_request(removal, (struct kube_request){.resource = "pods", .query = query, .done = done});
    free(query);
}

static void stop_work(struct job_removal *removal)
{
    struct removal_work *work = removal->work;
    kube_cancel(work->call);
    session_close(work->snapshot);
    log_saver_cancel(work->saver);
    timer_stop(&work->next);
    if (work->marked && !removal->deleted)
        recording_save_stop(removal->recording, NULL, NULL, &(struct error){0});
    work->call = NULL;
    work->snapshot = NULL;
    work->saver = NULL;
    work->marked = false;
}

/* `error` is NULL for a success. */
static void finish(struct job_removal *removal, const struct error *error)
{
    removal->stage = error ? REMOVAL_FAILED : REMOVAL_DONE;
    if (error)
        removal->error = *error;
    stop_work(removal);
    removal->work->request.done(removal->work->request.context);
}

static void retry_or_fail(struct job_removal *removal, const struct kube_reply *reply, loop_callback *again)
{
    enum retry_verdict verdict = retry_judge(&removal->work->retry, reply, removal->work->request.timeout);
    if (verdict == RETRY_FIRST)
        say(removal, "Trying again: %s", reply->error.message);
    verdict == RETRY_GIVE_UP ? finish(removal, &reply->error) : after(removal, RETRY_AFTER, again);
}

/* ---- Waiting ---- */

static void wait_longer(struct job_removal *removal, const char *kind, const char *name)
{
    struct error error = {0};
    nanos waited = clock_steady() - removal->work->waiting_since;
    removal->work->retry = (struct retry){0};
    if (waited < removal->work->request.timeout) {
        say(removal, "Waiting for %s %s to go", kind, name);
        after(removal, MIN_OF(100 * MILLISECOND + waited / 8, SECOND), look_for_pods);
        return;
    }
    error_format(&error, STATUS_FAILED,
                 "%s %s is still there after %s. Its node may be down, or a finalizer may hold it; "
                 "`kubectl describe %s %s` says which.",
                 kind, name, units_duration((double)waited / (double)SECOND).text, kind, name);
    finish(removal, &error);
}

static void on_job(void *context, struct kube_reply *reply)
{
    struct job_removal *removal = answered(context);
    struct removal_work *work = removal->work;
    work->pods_gone_at = work->pods_gone_at ? work->pods_gone_at : clock_steady();
    if (!reply->ok && reply->status != 404) {
        retry_or_fail(removal, reply, look_for_pods);
    } else if (reply->ok && text_equal(json_text(reply->json, "metadata.uid"), json_text(work->job, "metadata.uid"))) {
        wait_longer(removal, "job", work->name);
    } else if (work->saver && clock_steady() - work->pods_gone_at < LAST_WORDS_PATIENCE) {
        after(removal, 100 * MILLISECOND, look_for_pods);
    } else {
        removal->name_taken = reply->ok;
        finish(removal, NULL);
    }
}

static void on_pods(void *context, struct kube_reply *reply)
{
    struct job_removal *removal = answered(context);
    const cJSON *pod = job_newest_pod(removal->work->job, json_at(reply->json, "items"));
    if (!reply->ok)
        retry_or_fail(removal, reply, look_for_pods);
    else if (pod)
        wait_longer(removal, "pod", json_text_or(pod, "metadata.name", ""));
    else
        send_request(removal, (struct kube_request){.resource = "jobs", .name = removal->work->name, .done = on_job});
}

static void look_for_pods(void *context)
{
    list_pods(context, on_pods);
}

/* ---- Deleting ---- */

static void on_deleted(void *context, struct kube_reply *reply)
{
    struct job_removal *removal = answered(context);
    struct removal_work *work = removal->work;
    if (reply->ok || reply->status == 404) {
        removal->surely_deleted = true;
        removal->stage = REMOVAL_WAITING;
        work->retry = (struct retry){0};
        work->waiting_since = clock_steady();
        look_for_pods(removal);
        return;
    }
    removal->deleted = work->unanswered |= retry_may_have_happened(reply);
    removal->name_taken = reply->status == 409;
    removal->name_taken ? finish(removal, NULL) : retry_or_fail(removal, reply, delete_job);
}

/* The options go in the body, since a server that finds one ignores the query. With the UID among them, the request is
 * safe to repeat. */
static void delete_job(void *context)
{
    struct job_removal *removal = context;
    cJSON *options = cJSON_CreateObject();
    json_add_text(options, "apiVersion", "v1");
    json_add_text(options, "kind", "DeleteOptions");
    json_add_text(options, "propagationPolicy", "Foreground");
    json_add_text(cJSON_AddObjectToObject(options, "preconditions"), "uid",
                  json_text_or(removal->work->job, "metadata.uid", ""));
    removal->deleted = true;
    send_request(removal,
                 (struct kube_request){"DELETE", "jobs", removal->work->name, .body = options, .done = on_deleted});
    cJSON_Delete(options);
}

/* ---- Saving ---- */

/* The logs are already saved, so nothing depends on how this went. */
static void on_last_words(void *context, const char *recording, const char *lost, const struct error *error)
{
    const struct job_removal *removal = context;
    (void)recording, (void)lost, (void)error;
    removal->work->saver = NULL;
}

static bool has_running_pod(const cJSON *job, const cJSON *pods)
{
    const cJSON *pod;
    cJSON_ArrayForEach (pod, pods)
        if (job_owns(job, pod) && pod_activity(pod) == POD_RUNNING)
            return true;
    return false;
}

/* A run that has ended by itself, even while its logs were being saved, was not cut short. */
static void on_pods_to_delete(void *context, struct kube_reply *reply)
{
    struct job_removal *removal = answered(context);
    struct removal_work *work = removal->work;
    const cJSON *pods = json_at(reply->json, "items");
    if (!reply->ok) {
        finish(removal, &reply->error);
        return;
    }
    removal->stage = REMOVAL_DELETING;
    say(removal, "Deleting the %s", work->noun);
    if (has_running_pod(work->job, pods)) {
        work->marked = recording_save_stop(removal->recording, work->how, work->reason, &(struct error){0});
        work->saver = log_saver_start_last_words(work->request.kube, work->request.settings, work->job, pods,
                                                 on_last_words, removal);
    }
    delete_job(removal);
}

static void on_logs_saved(void *context, const char *recording, const char *lost, const struct error *error)
{
    struct job_removal *removal = context;
    struct removal_work *work = removal->work;
    work->saver = NULL;
    if (error) {
        struct error why = *error;
        error_prefix(&why, "could not save the %s's log (to do without it, `kubectl delete job %s` first)", work->noun,
                     work->name);
        finish(removal, &why);
        return;
    }
    removal->recording = mem_strdup(recording);
    if (lost)
        say(removal, "The cluster no longer has the log of %s", lost);
    say(removal, "Saved %s as run/%s", lost ? "what there is" : "them", recording);
    list_pods(removal, on_pods_to_delete);
}

static void say_stacks(const struct job_removal *removal, const struct session *snapshot)
{
    struct stack_groups groups = run_stack_groups(snapshot->run);
    struct buf where = {0};
    stack_groups_describe(&groups, &where);
    if (!snapshot->finished)
        say(removal, "The stacks did not come in time");
    else if (snapshot->status.stacks_note)
        say(removal, "Could not take the stacks: %s", snapshot->status.stacks_note);
    else if (groups.list.count)
        say(removal, "Saved the stacks: %s", buf_text(&where));
    buf_free(&where);
    stack_groups_free(&groups);
}

static void save_logs(void *context)
{
    struct job_removal *removal = context;
    struct removal_work *work = removal->work;
    if (work->snapshot)
        say_stacks(removal, work->snapshot);
    session_close(work->snapshot);
    work->snapshot = NULL;
    work->saver = log_saver_start(work->request.kube, work->request.settings, work->job, on_logs_saved, removal);
}

static void on_snapshot(void *context, struct session *session, enum session_event event)
{
    (void)event;
    if (session->finished)
        after(context, 0, save_logs);
}

/* The snapshot also judges the run's silence, which is how one that nobody watched is remembered as hung. */
static void take_stacks(void *context, struct kube_reply *reply)
{
    struct job_removal *removal = answered(context);
    struct removal_work *work = removal->work;
    struct kube *kube = work->request.kube;
    char *source = mem_printf("job/%s", work->name);
    work->snapshot_settings = *work->request.settings;
    work->snapshot_settings.context = kube_context(kube);
    work->snapshot_settings.namespace = kube_namespace(kube);
    if (reply->ok && has_running_pod(work->job, json_at(reply->json, "items")))
        work->snapshot =
            session_open(kube_loop(kube), &work->snapshot_settings, source, SESSION_STACKS, &(struct error){0});
    if (work->snapshot)
        session_listen(work->snapshot, on_snapshot, removal);
    after(removal, work->snapshot ? STACKS_PATIENCE : 0, save_logs);
    free(source);
}

struct job_removal *job_removal_start(const struct removal_request *request)
{
    struct job_removal *removal = mem_alloc(sizeof *removal);
    struct removal_work *work = removal->work = mem_alloc(sizeof *work);
    *work = (struct removal_work){*request, cJSON_Duplicate(request->job, true), .how = mem_strdup(request->how),
                                  .reason = mem_strdup(request->reason), .noun = mem_strdup(request->noun)};
    work->name = json_text_or(work->job, "metadata.name", "");
    work->request.timeout = job_removal_timeout(work->job, request->timeout);
    list_pods(removal, take_stacks);
    return removal;
}

void job_removal_free(struct job_removal *removal)
{
    if (!removal)
        return;
    struct removal_work *work = removal->work;
    stop_work(removal);
    cJSON_Delete(work->job);
    char *texts[] = {work->how, work->reason, work->noun, removal->recording};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        free(texts[at]);
    free(work);
    free(removal);
}
