#include "action/launch/stop.h"

#include "action/removal/job_removal.h"
#include "kube/job.h"
#include "kube/pod.h"
#include "store/recording.h"

struct stop_work {
    struct loop *loop;
    const struct settings *settings;
    nanos timeout;
    char *source, *job_uid;
    struct kube *kube;
    struct kube_call *call;
    cJSON *job, *pods; /* as in the plan */
    struct job_removal *removal;
    struct timer tell;
    loop_callback *changed;
    void *context;
};

static void tell(void *context)
{
    const struct stop_work *work = context;
    if (work->changed)
        work->changed(work->context);
}

static void enter(struct stop *stop, enum stop_stage stage)
{
    struct stop_work *work = stop->work;
    stop->stage = stage;
    if (stage >= STOP_DONE) {
        kube_cancel(work->call);
        job_removal_free(work->removal);
        work->call = NULL;
        work->removal = NULL;
    }
    timer_start(&work->tell, work->loop, 0, tell, work);
}

/* The text, masked and on one line, for the caller to free. */
PRINTF_LIKE(2, 3) static char *safe(const struct stop *stop, const char *format, ...)
{
    struct buf masked = {0}, line = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    manifest_add_safe(&masked, stop->work->job, text);
    text_add_safe(&line, buf_text(&masked), masked.length);
    buf_free(&masked);
    free(text);
    return buf_take(&line);
}

static void fail(struct stop *stop, const struct error *error)
{
    const struct job_removal *removal = stop->work->removal;
    char *why = safe(stop, "%s", error->message);
    error_format(&stop->error, error->status, "%s%s %s", why, text_ends(why, ".") ? "" : ".",
                 !removal || !removal->deleted ? "Nothing was deleted."
                 : removal->surely_deleted     ? "The logs are saved, and the Job's deletion goes on in the cluster."
                                               : "The logs are saved, and the Job may have been deleted.");
    free(why);
    enter(stop, STOP_FAILED);
}

#define fail_with(stop, ...)                 \
    do {                                     \
        struct error failure = {0};          \
        error_format(&failure, __VA_ARGS__); \
        fail(stop, &failure);                \
    } while (0)

static const char *job_name(const struct stop *stop)
{
    return json_text_or(stop->work->job, "metadata.name", "");
}

/* ---- Carrying the plan out ---- */

static void on_step(void *context, const char *text)
{
    struct stop *stop = context;
    char *line = safe(stop, "%s", text);
    if (!stop->steps.count || !text_equal(stop->steps.items[stop->steps.count - 1], line))
        strings_add(&stop->steps, line);
    free(line);
    enter(stop, STOP_REMOVING);
}

static void on_removed(void *context)
{
    struct stop *stop = context;
    const struct job_removal *removal = stop->work->removal;
    if (removal->stage == REMOVAL_FAILED) {
        fail(stop, &removal->error);
        return;
    }
    if (removal->name_taken)
        vec_push(&stop->steps, safe(stop, "Another Job has its name by now, and is left alone"));
    vec_push(&stop->steps, safe(stop, "Stopped job/%s. It is kept as run/%s", job_name(stop), removal->recording));
    enter(stop, STOP_DONE);
}

static void remove_job(struct stop *stop)
{
    struct stop_work *work = stop->work;
    on_step(stop, "Saving the stacks, the logs and the manifest");
    work->removal = job_removal_start(&(struct removal_request){.kube = work->kube,
                                                                .settings = work->settings,
                                                                .job = work->job,
                                                                .how = "stopped",
                                                                .reason = "rftop stop deleted the Job",
                                                                .noun = "Job",
                                                                .timeout = work->timeout,
                                                                .step = on_step,
                                                                .done = on_removed,
                                                                .context = stop});
}

/* ---- The plan ---- */

#define add_line(stop, kind, ...) vec_push(&(stop)->plan, (struct plan_line){kind, safe(stop, __VA_ARGS__)})

static void forget_plan(struct stop *stop)
{
    vec_each (line, &stop->plan)
        free(line->text);
    vec_free(&stop->plan);
    stop->kills = false;
}

static void describe_pods(struct stop *stop)
{
    const cJSON *job = stop->work->job, *pod;
    size_t before = stop->plan.count;
    cJSON_ArrayForEach (pod, stop->work->pods) {
        if (!job_owns(job, pod) || pod_activity(pod) == POD_ENDED)
            continue;
        char *sentence = job_removal_describe_pod(pod);
        add_line(stop, PLAN_DANGER, "%s", sentence);
        stop->kills |= pod_activity(pod) == POD_RUNNING;
        free(sentence);
    }
    if (stop->plan.count == before)
        add_line(stop, PLAN_FACT, "%s, so none is killed.",
                 job_verdict(job) ? "The Job has ended and no pod is running" : "No pod of the Job is running");
}

static void describe(struct stop *stop)
{
    const struct stop_work *work = stop->work;
    const cJSON *owner = cJSON_GetArrayItem(json_at(work->job, "metadata.ownerReferences"), 0);
    const char *sweep = cJSON_GetStringValue(
        cJSON_GetObjectItemCaseSensitive(json_at(work->job, "metadata.labels"), RECORDING_SWEEP_LABEL));
    forget_plan(stop);
    add_line(stop, PLAN_TARGET, "Delete Job %s in namespace %s, context %s", job_name(stop), kube_namespace(work->kube),
             kube_context(work->kube));
    if (stop->stage == STOP_CONFIRMING)
        add_line(stop, PLAN_DANGER, "A pod has started since the first plan, so nothing has been deleted yet.");
    describe_pods(stop);
    add_line(stop, PLAN_FACT, "%s and the manifest are saved first, so the run can be read and relaunched.",
             stop->kills && !work->settings->no_tap ? "Every log, the ranks' stacks" : "Every log");
    if (owner)
        add_line(stop, PLAN_NOTE, "the Job belongs to %s %s, which may make it again", json_text_or(owner, "kind", ""),
                 json_text_or(owner, "name", ""));
    if (sweep)
        add_line(stop, PLAN_NOTE, "the rest of its sweep goes on; `rftop stop sweep/%s` ends that too", sweep);
}

static void on_pods(void *context, struct kube_reply *reply)
{
    struct stop *stop = context;
    struct stop_work *work = stop->work;
    work->call = NULL;
    if (!reply->ok) {
        fail(stop, &reply->error);
    } else if (stop->stage == STOP_CONFIRMING &&
               !job_removal_costs_more(work->job, work->pods, json_at(reply->json, "items"))) {
        remove_job(stop);
    } else {
        cJSON_Delete(work->pods);
        work->pods = cJSON_DetachItemFromObjectCaseSensitive(reply->json, "items");
        describe(stop);
        enter(stop, STOP_READY);
    }
}

static void list_pods(struct stop *stop)
{
    char *query = job_pods_query(stop->work->job);
    stop->work->call = kube_send(
        stop->work->kube, &(struct kube_request){.resource = "pods", .query = query, .done = on_pods, .context = stop});
    free(query);
}

void stop_proceed(struct stop *stop)
{
    if (stop->stage != STOP_READY)
        return;
    enter(stop, STOP_CONFIRMING);
    list_pods(stop);
}

/* ---- Which Job ---- */

static void on_object(void *context, struct kube_reply *reply)
{
    struct stop *stop = context;
    struct stop_work *work = stop->work;
    const cJSON *owner = pod_owner(reply->json);
    bool is_pod = text_equal(json_text(reply->json, "kind"), "Pod");
    work->call = NULL;
    if (reply->status == 404) {
        fail_with(stop, STATUS_USAGE, "%s %s in namespace \"%s\" of context \"%s\". `rftop runs` lists what is.",
                  work->source, text_starts(work->source, "run/") ? "is of a Job that is no longer" : "is not",
                  kube_namespace(work->kube), kube_context(work->kube));
    } else if (!reply->ok) {
        fail(stop, &reply->error);
    } else if (is_pod && !json_text(owner, "name")) {
        fail_with(stop, STATUS_USAGE, "%s belongs to no Job. `kubectl delete %s` ends it.", work->source, work->source);
    } else if (is_pod) {
        mem_replace(&work->job_uid, json_text(owner, "uid"));
        work->call = kube_get(work->kube, "jobs", json_text(owner, "name"), on_object, stop);
    } else if (work->job_uid && !text_equal(work->job_uid, json_text(reply->json, "metadata.uid"))) {
        fail_with(stop, STATUS_USAGE,
                  "that run's Job is gone, and another has its name. To stop that one, name job/%s.",
                  json_text_or(reply->json, "metadata.name", ""));
    } else {
        work->job = reply->json;
        reply->json = NULL;
        list_pods(stop);
    }
}

static bool ask_for(struct stop *stop, const struct stop_target *target, const char *resource, const char *name,
                    struct error *error)
{
    struct stop_work *work = stop->work;
    work->job_uid = mem_strdup(target->job_uid);
    work->kube = kube_open_at(work->loop, work->settings, target->context, target->namespace, target->server, error);
    if (!work->kube)
        return false;
    if (kube_read_only(work->kube) && !target->plan_only)
        return error_set(error, STATUS_FAILED,
                         "rftop is read-only in context \"%s\", so it stops nothing there. Leave out --read-only, or "
                         "change the config file.",
                         kube_context(work->kube));
    work->call = kube_get(work->kube, resource, name, on_object, stop);
    return true;
}

static bool ask_for_recorded(struct stop *stop, struct stop_target target, const char *name, struct error *error)
{
    struct recording *recording = recording_find(name, error);
    if (recording && (!recording->job || !recording->job_uid))
        error_format(error, STATUS_USAGE, "run/%s is not of a Job, so there is nothing to stop.", recording->id);
    if (recording && !error->status) {
        target.context = recording->context;
        target.namespace = recording->namespace;
        target.server = recording->server;
        target.job_uid = recording->job_uid;
        ask_for(stop, &target, "jobs", recording->job, error);
    }
    recording_close(recording);
    return !error->status;
}

static bool find_job(struct stop *stop, const struct stop_target *target, struct error *error)
{
    if (!launch_is_source(target->source))
        return error_set(error, STATUS_USAGE, "%s does not say which Job to stop. Give job/NAME, pod/NAME or run/ID.",
                         target->source);
    const char *name = strchr(target->source, '/') + 1;
    if (text_starts(target->source, "run/"))
        return ask_for_recorded(stop, *target, name, error);
    return ask_for(stop, target, text_starts(target->source, "pod") ? "pods" : "jobs", name, error);
}

struct stop *stop_open(struct loop *loop, const struct settings *settings, const struct stop_target *target,
                       loop_callback *changed, void *context)
{
    struct stop *stop = mem_alloc(sizeof *stop);
    struct error error = {0};
    stop->work = mem_alloc(sizeof *stop->work);
    *stop->work = (struct stop_work){
        loop, settings, target->timeout, mem_strdup(target->source), .changed = changed, .context = context};
    if (!find_job(stop, target, &error))
        fail(stop, &error);
    return stop;
}

void stop_interrupt(struct stop *stop)
{
    if (stop->stage < STOP_DONE)
        fail_with(stop, STATUS_FAILED, "the stop was interrupted");
}

void stop_close(struct stop *stop)
{
    if (!stop)
        return;
    struct stop_work *work = stop->work;
    stop_interrupt(stop);
    timer_stop(&work->tell);
    forget_plan(stop);
    strings_free(&stop->steps);
    kube_close(work->kube);
    cJSON_Delete(work->job);
    cJSON_Delete(work->pods);
    free(work->source);
    free(work->job_uid);
    free(work);
    free(stop);
}
