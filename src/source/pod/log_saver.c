#include "source/pod/log_saver.h"

#include "kube/job.h"
#include "kube/pod.h"
#include "kube/watch.h"
#include "source/pod/pod_run.h"

struct log_saver {
    cJSON *job, *pods;
    const char *container;
    bool needs_pod;
    VEC(struct pod_run_target) targets; /* the runs that are left to save, the newest last */
    struct pod_run run;
    char *recording; /* the last one's ID */
    struct buf lost;

    struct kube_call *call;
    struct watch *watch;
    struct timer next;
    log_saver_callback *done;
    void *context;
};

void log_saver_cancel(struct log_saver *saver)
{
    if (!saver)
        return;
    kube_cancel(saver->call);
    watch_stop(saver->watch);
    timer_stop(&saver->next);
    pod_run_stop(&saver->run);
    cJSON_Delete(saver->job);
    cJSON_Delete(saver->pods);
    vec_free(&saver->targets);
    free(saver->recording);
    buf_free(&saver->lost);
    free(saver);
}

static void finish(struct log_saver *saver, const struct error *error)
{
    struct error why = error ? *error : (struct error){0};
    char *id = mem_strdup(saver->recording), *lost = mem_strdup(saver->lost.data);
    log_saver_callback *done = saver->done;
    void *context = saver->context;
    log_saver_cancel(saver);
    done(context, id, lost, error ? &why : NULL);
    free(lost);
    free(id);
}

static bool check_reader(struct log_saver *saver, const struct container_reader *reader, struct error *error)
{
    if (reader->log && pod_log_status(reader->log)->detached)
        return error_set(error, STATUS_FAILED, "another rftop has stopped while writing %s. Resume it or quit it.",
                         reader->folder);
    if (reader->stream->unsaved.length && reader->folder)
        return error_set(error, STATUS_FAILED, "cannot write the log in %s: %s. Check the free space there.",
                         reader->folder, strerror(reader->stream->write_error));
    if (reader->lost) {
        buf_printf(&saver->lost, "%spod %s", saver->lost.length ? ", " : "", reader->pod);
        if (reader->identity.container_role != CONTAINER_BENCHMARK)
            buf_printf(&saver->lost, ", container %s", reader->container);
        buf_printf(&saver->lost, " (%s)", reader->lost);
    }
    return true;
}

static bool check_run(struct log_saver *saver, struct error *error)
{
    struct recorder *recorder = &saver->run.setting.recorder;
    *error = saver->run.error;
    vec_each (reader, &saver->run.readers)
        if (error->status || !check_reader(saver, *reader, error))
            return false;
    if (!recorder_flush(recorder))
        *error = recorder->error;
    mem_replace(&saver->recording, recorder->id);
    return !error->status;
}

static void save_next(void *context)
{
    struct log_saver *saver = context;
    struct error error = {0};
    bool saved = saver->run.state == POD_RUN_IDLE || check_run(saver, &error);
    pod_run_stop(&saver->run);
    if (saved && saver->targets.count && pod_run_start(&saver->run, &saver->targets.items[0], &error))
        vec_remove(&saver->targets, 0);
    else
        finish(saver, error.status ? &error : NULL);
}

static void on_run_changed(void *context)
{
    struct log_saver *saver = context;
    if (saver->run.state == POD_RUN_ENDED)
        timer_start(&saver->next, kube_loop(saver->run.owner.kube), 0, save_next, saver);
}

static void add_target(struct log_saver *saver, const cJSON *pod, int attempt, bool superseded)
{
    vec_push(&saver->targets,
             (struct pod_run_target){saver->job, saver->pods, pod, saver->container, attempt, superseded});
}

/* In a Job of one pod, each attempt of the benchmark is a run. The node keeps one before the current one. */
static void list_runs(struct log_saver *saver, bool earlier_only)
{
    const cJSON *newest = job_has_several_pods(saver->job) ? NULL : job_newest_pod(saver->job, saver->pods), *pod;
    int newest_attempt = 0;
    cJSON_ArrayForEach (pod, saver->pods) {
        if (!newest || !job_owns(saver->job, pod))
            continue;
        const char *name = json_text(pod_container(pod, saver->container, &(struct error){0}), "name");
        int attempt = pod_attempt(pod, name);
        if (attempt > 0 && pod_attempt_state(pod, name, attempt - 1))
            add_target(saver, pod, attempt - 1, true);
        if (pod == newest)
            newest_attempt = attempt;
        else if (!earlier_only || pod_container_status(pod, name))
            add_target(saver, pod, attempt, true);
    }
    if (!earlier_only)
        add_target(saver, newest, newest_attempt, false);
}

static void on_pods(void *context, struct kube_reply *reply)
{
    struct log_saver *saver = context;
    saver->call = NULL;
    if (!reply->ok) {
        finish(saver, &reply->error);
        return;
    }
    saver->pods = cJSON_DetachItemFromObjectCaseSensitive(reply->json, "items");
    if (!saver->needs_pod || job_newest_pod(saver->job, saver->pods))
        list_runs(saver, false);
    save_next(saver);
}

static struct log_saver *new_saver(struct kube *kube, const struct settings *settings, const cJSON *job,
                                   log_saver_callback *done, void *context)
{
    struct log_saver *saver = mem_alloc(sizeof *saver);
    *saver = (struct log_saver){cJSON_Duplicate(job, true), .container = settings->container, .done = done,
                                .context = context};
    saver->run.owner = (struct pod_run_owner){NULL, kube, POD_LOG_LAST_CHANCE, on_run_changed, NULL, saver};
    return saver;
}

struct log_saver *log_saver_start(struct kube *kube, const struct settings *settings, const cJSON *job,
                                  log_saver_callback *done, void *context)
{
    struct log_saver *saver = new_saver(kube, settings, job, done, context);
    char *query = job_pods_query(job);
    saver->call =
        kube_send(kube, &(struct kube_request){.resource = "pods", .query = query, .done = on_pods, .context = saver});
    free(query);
    return saver;
}

struct log_saver *log_saver_start_pods(struct kube *kube, const struct settings *settings, const cJSON *job,
                                       log_saver_callback *done, void *context)
{
    struct log_saver *saver = log_saver_start(kube, settings, job, done, context);
    saver->needs_pod = true;
    return saver;
}

struct log_saver *log_saver_start_earlier(struct kube *kube, const struct settings *settings, const cJSON *job,
                                          const cJSON *pods, log_saver_callback *done, void *context)
{
    struct log_saver *saver = new_saver(kube, settings, job, done, context);
    saver->run.owner.mode = POD_LOG_SNAPSHOT;
    saver->pods = cJSON_Duplicate(pods, true);
    list_runs(saver, true);
    if (!saver->targets.count) {
        log_saver_cancel(saver);
        return NULL;
    }
    timer_start(&saver->next, kube_loop(kube), 0, save_next, saver);
    return saver;
}

static void on_pods_changed(void *context, const cJSON *pods, const cJSON *gone)
{
    struct log_saver *saver = context;
    pod_run_update(&saver->run, NULL, pods, gone);
}

struct log_saver *log_saver_start_last_words(struct kube *kube, const struct settings *settings, const cJSON *job,
                                             const cJSON *pods, log_saver_callback *done, void *context)
{
    struct log_saver *saver = new_saver(kube, settings, job, done, context);
    saver->run.owner.mode = POD_LOG_FOLLOW;
    saver->pods = cJSON_Duplicate(pods, true);
    list_runs(saver, false);
    if (!pod_run_start(&saver->run, vec_last(&saver->targets), &(struct error){0})) {
        log_saver_cancel(saver);
        return NULL;
    }
    vec_free(&saver->targets);
    pod_run_update(&saver->run, NULL, saver->pods, saver->job); /* the Job counts as deleted from here on */
    saver->watch = watch_pods_of(kube, job, &(struct watch_listener){.changed = on_pods_changed, .context = saver});
    return saver;
}
