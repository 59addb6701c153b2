/* Carrying a plan out: save, delete, wait, create. */
#include <unistd.h>

#include "action/launch/launch_work.h"
#include "base/file.h"
#include "base/units.h"
#include "kube/job.h"
#include "kube/pod.h"
#include "source/pod/log_saver.h"
#include "store/recording_notes.h"

#define USUAL_TIMEOUT (10 * MINUTE)
#define MOST_UNREACHABLE MINUTE
#define OLD_POD_PATIENCE (2 * SECOND) /* for its last read, once the pods are gone */

static void create_job(void *context);
static void delete_job(void *context);
static void look_for_old(void *context);

/* Takes the text, and leaves it out if it is the same as the last. */
static void add_step(struct launch *launch, enum launch_stage stage, char *text)
{
    if (launch->steps.count && text_equal(launch->steps.items[launch->steps.count - 1], text))
        free(text);
    else
        vec_push(&launch->steps, text);
    launch_enter(launch, stage);
}

static nanos timeout_of(const struct launch_work *work)
{
    int grace = json_int_or(work->old, "spec.template.spec.terminationGracePeriodSeconds", 0);
    return work->choices.timeout ? work->choices.timeout : USUAL_TIMEOUT + grace * SECOND;
}

/* Stops the launch, unless the failure may pass and has not lasted long. */
static void retry_or_stop(struct launch *launch, const struct kube_reply *reply, loop_callback *again)
{
    struct launch_work *work = launch->work;
    bool transient = reply->error.status == STATUS_CLUSTER && reply->status != 401 && reply->status != 403;
    nanos now = clock_steady();
    if (!work->unreachable_since) {
        work->unreachable_since = now;
        if (transient)
            add_step(launch, launch->stage, launch_safe(launch, "Trying again: %s", reply->error.message));
    }
    if (transient && now - work->unreachable_since < MIN_OF(timeout_of(work), MOST_UNREACHABLE))
        timer_start(&work->next, work->loop, SECOND, again, launch);
    else
        launch_stop(launch, &reply->error);
}

static bool may_have_happened(const struct kube_reply *reply)
{
    return !reply->unsent && (reply->status < 400 || reply->status >= 500);
}

static void succeed(struct launch *launch, const cJSON *job)
{
    char *name = mem_strdup(json_text_or(job, "metadata.name", launch->name));
    free(launch->name);
    launch->name = name;
    add_step(launch, LAUNCH_DONE, launch_safe(launch, "Created job/%s", name));
}

static void stop_as_taken(struct launch *launch)
{
    struct error error = {0};
    error_format(&error, STATUS_FAILED,
                 "another Job named %s has appeared since the plan was made, and is left alone. See `rftop runs`.",
                 launch->name);
    launch_stop(launch, &error);
}

static void look_for_new(void *context);

static void on_new_job(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    strings differences = {0};
    if (reply->status == 404) {
        create_job(launch);
    } else if (!reply->ok) {
        retry_or_stop(launch, reply, look_for_new);
    } else {
        manifest_strip(reply->json);
        manifest_diff(reply->json, launch->work->job, false, &differences);
        differences.count ? stop_as_taken(launch) : succeed(launch, reply->json);
        strings_free(&differences);
    }
}

/* A create that had no answer may have worked. */
static void look_for_new(void *context)
{
    struct launch *launch = context;
    launch_send(launch, (struct kube_request){.resource = "jobs", .name = launch->name, .done = on_new_job});
}

static void on_created(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    struct launch_work *work = launch->work;
    work->unanswered |= may_have_happened(reply);
    if (reply->ok) {
        succeed(launch, reply->json);
    } else if (text_equal(reply->reason, "AlreadyExists")) {
        work->unanswered ? look_for_new(launch) : stop_as_taken(launch);
    } else if (work->unanswered && !json_text(work->job, "metadata.name")) {
        error_prefix(&reply->error, "the Job may or may not have been created (see `rftop runs`)");
        launch_stop(launch, &reply->error);
    } else {
        error_prefix(&reply->error, "could not create the Job");
        retry_or_stop(launch, reply, work->unanswered ? look_for_new : create_job);
    }
}

static void create_job(void *context)
{
    struct launch *launch = context;
    if (launch->stage != LAUNCH_CREATING)
        add_step(launch, LAUNCH_CREATING, launch_safe(launch, "Creating the Job"));
    launch_send(launch, (struct kube_request){"POST", "jobs", .query = "fieldValidation=Strict",
                                              .body = launch->work->job, .done = on_created});
}

static void wait_longer(struct launch *launch, const char *kind, const char *name)
{
    struct launch_work *work = launch->work;
    struct error error = {0};
    nanos waited = clock_steady() - work->began;
    if (waited < timeout_of(work)) {
        add_step(launch, LAUNCH_WAITING, launch_safe(launch, "Waiting for %s %s to go", kind, name));
        timer_start(&work->next, work->loop, MIN_OF(100 * MILLISECOND + waited / 8, SECOND), look_for_old, launch);
        return;
    }
    error_format(&error, STATUS_FAILED,
                 "%s %s is still there after %s. Its node may be down, or a finalizer may hold it; "
                 "`kubectl describe %s %s` says which.",
                 kind, name, units_duration((double)waited / (double)SECOND).text, kind, name);
    launch_stop(launch, &error);
}

static void on_old_job(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    struct launch_work *work = launch->work;
    nanos now = clock_steady();
    work->pods_gone_at = work->pods_gone_at ? work->pods_gone_at : now;
    if (!reply->ok && reply->status != 404) {
        retry_or_stop(launch, reply, look_for_old);
        return;
    }
    work->unreachable_since = 0;
    if (!reply->ok && work->saver && now - work->pods_gone_at < OLD_POD_PATIENCE)
        timer_start(&work->next, work->loop, 100 * MILLISECOND, look_for_old, launch);
    else if (!reply->ok)
        create_job(launch);
    else if (text_equal(json_text(reply->json, "metadata.uid"), json_text(work->old, "metadata.uid")))
        wait_longer(launch, "job", launch->name);
    else
        stop_as_taken(launch);
}

static void on_old_pods(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    const cJSON *pod = job_newest_pod(launch->work->old, json_at(reply->json, "items"));
    if (!reply->ok) {
        retry_or_stop(launch, reply, look_for_old);
        return;
    }
    if (pod) {
        launch->work->unreachable_since = 0;
        wait_longer(launch, "pod", json_text_or(pod, "metadata.name", ""));
    } else {
        launch_send(launch, (struct kube_request){.resource = "jobs", .name = launch->name, .done = on_old_job});
    }
}

static void look_for_old(void *context)
{
    launch_list_pods(context, on_old_pods);
}

static void on_deleted(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    struct launch_work *work = launch->work;
    if (reply->ok || reply->status == 404) {
        work->surely_deleted = true;
        work->unreachable_since = 0;
        launch_enter(launch, LAUNCH_WAITING);
        look_for_old(launch);
        return;
    }
    work->deleted = work->unanswered |= may_have_happened(reply);
    if (reply->status == 409)
        stop_as_taken(launch);
    else
        retry_or_stop(launch, reply, delete_job);
}

/* The options go in the body, since a server that finds one ignores the query. With the UID among them, the request
 * can only ever delete the Job that the user was asked about, and so is safe to repeat. */
static void delete_job(void *context)
{
    struct launch *launch = context;
    cJSON *options = cJSON_CreateObject();
    json_add_text(options, "apiVersion", "v1");
    json_add_text(options, "kind", "DeleteOptions");
    json_add_text(options, "propagationPolicy", "Foreground");
    json_add_text(cJSON_AddObjectToObject(options, "preconditions"), "uid",
                  json_text_or(launch->work->old, "metadata.uid", ""));
    launch->work->deleted = true;
    launch_send(launch, (struct kube_request){"DELETE", "jobs", launch->name, .body = options, .done = on_deleted});
    cJSON_Delete(options);
}

/* The logs are already saved, so nothing depends on how this went. */
static void on_last_words(void *context, const char *recording, const char *lost, const struct error *error)
{
    struct launch *launch = context;
    (void)recording, (void)lost, (void)error;
    launch->work->saver = NULL;
}

static void on_logs_saved(void *context, const char *recording, const char *lost, const struct error *error)
{
    struct launch *launch = context;
    struct launch_work *work = launch->work;
    work->saver = NULL;
    if (error) {
        struct error why = {0};
        error_format(&why, error->status,
                     "could not save the old Job's log (to do without it, `kubectl delete job %s` first): %s",
                     launch->name, error->message);
        launch_stop(launch, &why);
        return;
    }
    if (lost)
        add_step(launch, LAUNCH_SAVING, launch_safe(launch, "The cluster no longer has the log of %s", lost));
    add_step(launch, LAUNCH_SAVING,
             launch_safe(launch, "Saved %s as run/%s", lost ? "what there is" : "them", recording));
    add_step(launch, LAUNCH_DELETING, launch_safe(launch, "Deleting the old Job"));
    if (launch->kills) {
        mem_replace(&work->old_recording, recording);
        recording_save_stop(recording, "replaced", "rftop deleted the Job to launch it again", &(struct error){0});
        work->saver =
            log_saver_start_last_words(launch->kube, work->settings, work->old, work->pods, on_last_words, launch);
    }
    delete_job(launch);
}

static bool save_manifest(struct launch *launch, struct error *error)
{
    char *directory = file_state_path("launches"), *text = cJSON_Print(launch->work->job);
    char *path = mem_printf("%s/%.*s-%lld-%ld.json", directory, (int)strspn(launch->name, PLAIN_BYTES), launch->name,
                            (long long)(clock_wall() / SECOND), (long)getpid());
    bool ok = file_make_directories(directory, 0700, error) && file_write(path, text, strlen(text), 0600, error);
    mem_replace(&launch->work->saved, ok ? path : NULL);
    free(path);
    free(directory);
    cJSON_free(text);
    return ok;
}

static void save_old(struct launch *launch)
{
    struct launch_work *work = launch->work;
    struct error error = {0};
    if (save_manifest(launch, &error)) {
        /* Said now, since after kill -9 nothing more can be. */
        add_step(launch, LAUNCH_SAVING,
                 launch_safe(launch, "Until it is created, the new Job is kept in %s", work->saved));
        add_step(launch, LAUNCH_SAVING, launch_safe(launch, "Saving the old log and manifest"));
        work->saver = log_saver_start(launch->kube, work->settings, work->old, on_logs_saved, launch);
    } else {
        launch_enter(launch, LAUNCH_SAVING);
        launch_stop(launch, &error);
    }
}

/* Whether deleting the Job would now end something that the plan did not say it would. Less is no reason to ask. */
static bool more_is_at_stake(const cJSON *job, const cJSON *planned, const cJSON *pods)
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

static void on_pods_now(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    struct launch_work *work = launch->work;
    if (!reply->ok) {
        launch_stop(launch, &reply->error);
    } else if (more_is_at_stake(work->old, work->pods, json_at(reply->json, "items"))) {
        launch->outdated_plans++;
        launch_plan(launch);
    } else {
        cJSON_Delete(work->pods);
        work->pods = cJSON_DetachItemFromObjectCaseSensitive(reply->json, "items");
        save_old(launch);
    }
}

void launch_proceed(struct launch *launch)
{
    if (launch->stage != LAUNCH_READY)
        return;
    if (launch->work->old) {
        launch_enter(launch, LAUNCH_CONFIRMING);
        launch_list_pods(launch, on_pods_now);
    } else {
        create_job(launch);
    }
}
