/* Carrying a plan out: save the new manifest, remove the old Job, create the new one. */
#include <unistd.h>

#include "action/launch/launch_work.h"
#include "base/file.h"

static void create_job(void *context);

/* Takes the text, and leaves it out if it is the same as the last. */
static void add_step(struct launch *launch, enum launch_stage stage, char *text)
{
    if (launch->steps.count && text_equal(launch->steps.items[launch->steps.count - 1], text))
        free(text);
    else
        vec_push(&launch->steps, text);
    launch_enter(launch, stage);
}

/* Stops the launch, unless the failure may pass and has not lasted long. */
static void retry_or_stop(struct launch *launch, const struct kube_reply *reply, loop_callback *again)
{
    struct launch_work *work = launch->work;
    enum retry_verdict verdict = retry_judge(&work->retry, reply, job_removal_timeout(NULL, work->choices.timeout));
    if (verdict == RETRY_FIRST)
        add_step(launch, launch->stage, launch_safe(launch, "Trying again: %s", reply->error.message));
    if (verdict == RETRY_GIVE_UP)
        launch_stop(launch, &reply->error);
    else
        timer_start(&work->next, work->loop, RETRY_AFTER, again, launch);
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
    work->unanswered |= retry_may_have_happened(reply);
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

static void on_removal_step(void *context, const char *text)
{
    static const enum launch_stage stages[] = {
        [REMOVAL_SAVING] = LAUNCH_SAVING, [REMOVAL_DELETING] = LAUNCH_DELETING, [REMOVAL_WAITING] = LAUNCH_WAITING};
    struct launch *launch = context;
    add_step(launch, stages[launch->work->removal->stage], launch_safe(launch, "%s", text));
}

static void on_removed(void *context)
{
    struct launch *launch = context;
    const struct job_removal *removal = launch->work->removal;
    if (removal->stage == REMOVAL_FAILED)
        launch_stop(launch, &removal->error);
    else if (removal->name_taken)
        stop_as_taken(launch);
    else
        create_job(launch);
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
        work->removal =
            job_removal_start(&(struct removal_request){.kube = launch->kube,
                                                        .settings = work->settings,
                                                        .job = work->old,
                                                        .how = "replaced",
                                                        .reason = "rftop deleted the Job to launch it again",
                                                        .noun = "old Job",
                                                        .timeout = work->choices.timeout,
                                                        .step = on_removal_step,
                                                        .done = on_removed,
                                                        .context = launch});
    } else {
        launch_enter(launch, LAUNCH_SAVING);
        launch_stop(launch, &error);
    }
}

static void on_pods_now(void *context, struct kube_reply *reply)
{
    struct launch *launch = launch_answered(context);
    struct launch_work *work = launch->work;
    if (!reply->ok) {
        launch_stop(launch, &reply->error);
    } else if (job_removal_costs_more(work->old, work->pods, json_at(reply->json, "items"))) {
        launch->outdated_plans++;
        launch_plan(launch);
    } else {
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
