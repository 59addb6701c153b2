#include "source/pod/log_saver.h"

#include "kube/job.h"
#include "kube/pod.h"
#include "kube/volumes.h"
#include "source/pod/pod_log.h"
#include "store/recorder.h"

struct log_saver {
    struct kube *kube;
    const struct settings *settings;
    cJSON *job, *pods;
    const cJSON *pod; /* the one being saved */
    const char *container;
    char *newest; /* the ID to report */
    struct buf lost;

    struct kube_call *call;
    struct recorder recorder;
    struct stream *stream;
    struct volumes_lookup *volumes;
    struct pod_log *log;
    log_saver_callback *done;
    void *context;
};

static void save_from(struct log_saver *saver, const cJSON *pod);

static void release_pod(struct log_saver *saver)
{
    volumes_cancel(saver->volumes);
    pod_log_free(saver->log);
    stream_free(saver->stream);
    recorder_close(&saver->recorder);
    saver->volumes = NULL;
    saver->log = NULL;
    saver->stream = NULL;
}

void log_saver_cancel(struct log_saver *saver)
{
    if (!saver)
        return;
    kube_cancel(saver->call);
    release_pod(saver);
    cJSON_Delete(saver->job);
    cJSON_Delete(saver->pods);
    free(saver->newest);
    buf_free(&saver->lost);
    free(saver);
}

static void finish(struct log_saver *saver, const struct error *error)
{
    struct error why = error ? *error : (struct error){0};
    char *id = mem_strdup(saver->newest), *lost = mem_strdup(saver->lost.data);
    log_saver_callback *done = saver->done;
    void *context = saver->context;
    log_saver_cancel(saver);
    done(context, id, lost, error ? &why : NULL);
    free(lost);
    free(id);
}

static void on_log_done(void *context, const struct error *error)
{
    struct log_saver *saver = context;
    struct error unsaved = {0};
    struct ending ending;
    if (!error && saver->log && pod_log_status(saver->log)->detached) {
        error_format(&unsaved, STATUS_FAILED, "another rftop has stopped while writing %s. Resume it or quit it.",
                     saver->recorder.directory);
        error = &unsaved;
    } else if (!error && saver->stream->unsaved.length && saver->recorder.id) {
        error_format(&unsaved, STATUS_FAILED, "cannot write the log in %s: %s. Check the free space there.",
                     saver->recorder.directory, strerror(saver->stream->write_error));
        error = &unsaved;
    }
    if (!error && saver->log && pod_ending(saver->pod, saver->container, &ending))
        recorder_save_ending(&saver->recorder, &ending, pod_log_status(saver->log)->whole);
    if (error || !recorder_flush(&saver->recorder)) {
        finish(saver, error ? error : &saver->recorder.error);
        return;
    }
    if (saver->log && pod_log_status(saver->log)->lost)
        buf_printf(&saver->lost, "%spod %s (%s)", saver->lost.length ? ", " : "",
                   json_text_or(saver->pod, "metadata.name", ""), pod_log_status(saver->log)->lost);
    if (saver->pod == job_newest_pod(saver->job, saver->pods))
        mem_replace(&saver->newest, saver->recorder.id);
    release_pod(saver);
    save_from(saver, saver->pod ? saver->pod->next : NULL);
}

static void on_volumes(void *context, cJSON *mapping)
{
    struct log_saver *saver = context;
    saver->volumes = NULL;
    recorder_save_volumes(&saver->recorder, mapping);
    cJSON_Delete(mapping);
    if (!saver->pod || saver->recorder.whole || !saver->recorder.id) {
        on_log_done(saver, NULL);
        return;
    }
    struct pod_log_spec spec = {.kube = saver->kube,
                                .stream = saver->stream,
                                .container = saver->container,
                                .attempt = pod_attempt(saver->pod, saver->container),
                                .mode = POD_LOG_LAST_CHANCE,
                                .done = on_log_done,
                                .context = saver};
    saver->log = pod_log_start(&spec, saver->pod);
}

static void save_from(struct log_saver *saver, const cJSON *pod)
{
    struct error error = {0};
    while (pod && !job_owns(saver->job, pod))
        pod = pod->next;
    if (!pod && saver->newest) {
        finish(saver, NULL);
        return;
    }
    const cJSON *shape = pod ? pod : json_at(saver->job, "spec.template");
    saver->pod = pod;
    saver->container = json_text(pod_container(shape, saver->settings->container, &error), "name");
    if (!saver->container) {
        finish(saver, &error);
        return;
    }
    saver->stream = stream_new(recorder_open(&saver->recorder, saver->kube, saver->job, pod,
                                             pod ? saver->container : NULL, pod_attempt(pod, saver->container)));
    saver->volumes = volumes_look_up(saver->kube, shape, saver->container, on_volumes, saver);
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
    save_from(saver, cJSON_GetArrayItem(saver->pods, 0));
}

struct log_saver *log_saver_start(struct kube *kube, const struct settings *settings, const cJSON *job,
                                  log_saver_callback *done, void *context)
{
    struct log_saver *saver = mem_alloc(sizeof *saver);
    char *query = job_pods_query(job);
    *saver = (struct log_saver){kube, settings, cJSON_Duplicate(job, true), .done = done, .context = context};
    saver->call =
        kube_send(kube, &(struct kube_request){.resource = "pods", .query = query, .done = on_pods, .context = saver});
    free(query);
    return saver;
}
