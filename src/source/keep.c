#include "source/keep.h"

#include "kube/job.h"
#include "kube/pod.h"
#include "kube/volumes.h"
#include "source/pod_log.h"
#include "source/recorder.h"

struct keep {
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
    keep_callback *done;
    void *context;
};

static void save_from(struct keep *keep, const cJSON *pod);

static void release_pod(struct keep *keep)
{
    volumes_cancel(keep->volumes);
    pod_log_free(keep->log);
    stream_free(keep->stream);
    recorder_close(&keep->recorder);
    keep->volumes = NULL;
    keep->log = NULL;
    keep->stream = NULL;
}

void keep_cancel(struct keep *keep)
{
    if (!keep)
        return;
    kube_cancel(keep->call);
    release_pod(keep);
    cJSON_Delete(keep->job);
    cJSON_Delete(keep->pods);
    free(keep->newest);
    buf_free(&keep->lost);
    free(keep);
}

static void finish(struct keep *keep, const struct error *error)
{
    struct error why = error ? *error : (struct error){0};
    char *id = mem_strdup(keep->newest), *lost = mem_strdup(keep->lost.data);
    keep_callback *done = keep->done;
    void *context = keep->context;
    keep_cancel(keep);
    done(context, id, lost, error ? &why : NULL);
    free(lost);
    free(id);
}

static void on_log_done(void *context, const struct error *error)
{
    struct keep *keep = context;
    struct error unsaved = {0};
    struct ending ending;
    if (!error && keep->log && pod_log_state(keep->log)->detached) {
        error_format(&unsaved, STATUS_FAILED, "another rftop has stopped while writing %s. Resume it or quit it.",
                     keep->recorder.directory);
        error = &unsaved;
    } else if (!error && keep->stream->unsaved.length && keep->recorder.id) {
        error_format(&unsaved, STATUS_FAILED, "cannot write the log in %s: %s. Check the free space there.",
                     keep->recorder.directory, strerror(keep->stream->write_error));
        error = &unsaved;
    }
    if (!error && keep->log && pod_ending(keep->pod, keep->container, &ending))
        recorder_save_ending(&keep->recorder, &ending, pod_log_state(keep->log)->whole);
    if (error || !recorder_flush(&keep->recorder)) {
        finish(keep, error ? error : &keep->recorder.error);
        return;
    }
    if (keep->log && pod_log_state(keep->log)->lost)
        buf_printf(&keep->lost, "%spod %s (%s)", keep->lost.length ? ", " : "",
                   json_text_or(keep->pod, "metadata.name", ""), pod_log_state(keep->log)->lost);
    if (keep->pod == job_newest_pod(keep->job, keep->pods))
        mem_replace(&keep->newest, keep->recorder.id);
    release_pod(keep);
    save_from(keep, keep->pod ? keep->pod->next : NULL);
}

static void on_volumes(void *context, cJSON *mapping)
{
    struct keep *keep = context;
    keep->volumes = NULL;
    recorder_save_volumes(&keep->recorder, mapping);
    cJSON_Delete(mapping);
    if (!keep->pod || keep->recorder.whole || !keep->recorder.id) {
        on_log_done(keep, NULL);
        return;
    }
    struct pod_log_spec spec = {.kube = keep->kube,
                                .stream = keep->stream,
                                .container = keep->container,
                                .attempt = pod_attempt(keep->pod, keep->container),
                                .last_chance = true,
                                .done = on_log_done,
                                .context = keep};
    keep->log = pod_log_start(&spec, keep->pod);
}

static void save_from(struct keep *keep, const cJSON *pod)
{
    struct error error = {0};
    while (pod && !job_owns(keep->job, pod))
        pod = pod->next;
    if (!pod && keep->newest) {
        finish(keep, NULL);
        return;
    }
    const cJSON *shape = pod ? pod : json_at(keep->job, "spec.template");
    keep->pod = pod;
    keep->container = json_text(pod_container(shape, keep->settings->container, &error), "name");
    if (!keep->container) {
        finish(keep, &error);
        return;
    }
    keep->stream = stream_new(recorder_open(&keep->recorder, keep->kube, keep->job, pod, pod ? keep->container : NULL,
                                            pod_attempt(pod, keep->container)));
    keep->volumes = volumes_look_up(keep->kube, shape, keep->container, on_volumes, keep);
}

static void on_pods(void *context, struct kube_reply *reply)
{
    struct keep *keep = context;
    keep->call = NULL;
    if (!reply->ok) {
        finish(keep, &reply->error);
        return;
    }
    keep->pods = cJSON_DetachItemFromObjectCaseSensitive(reply->json, "items");
    save_from(keep, cJSON_GetArrayItem(keep->pods, 0));
}

struct keep *keep_start(struct kube *kube, const struct settings *settings, const cJSON *job, keep_callback *done,
                        void *context)
{
    struct keep *keep = mem_alloc(sizeof *keep);
    char *query = job_pods_query(job);
    *keep = (struct keep){kube, settings, cJSON_Duplicate(job, true), .done = done, .context = context};
    keep->call =
        kube_send(kube, &(struct kube_request){.resource = "pods", .query = query, .done = on_pods, .context = keep});
    free(query);
    return keep;
}
