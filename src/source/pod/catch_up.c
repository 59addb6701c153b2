#include "source/pod/catch_up.h"

#include <unistd.h>

#include "kube/job.h"
#include "kube/pod.h"
#include "source/pod/log_saver.h"
#include "store/recording_notes.h"

#define CLUSTER_PATIENCE (5 * SECOND)
#define MARK_JOB_GONE "job-gone"

enum { NAME_KEPT = 50 }; /* a pod's name has at least this much of its Job's */

/* A run of one pod that failed may have had a successor, unless the Job's verdict is in its recording. */
static bool is_last_word(const struct recording *recording)
{
    enum job_status status = recording->condition.status;
    return recording->whole &&
           (status == JOB_STATUS_COMPLETE || status == JOB_STATUS_FAILED || !recording->job_status ||
            (recording->ending.exit_code == 0 && !recording->ending.deleted));
}

enum recorded_extent catch_up_extent(const strings *ids, const cJSON *job)
{
    enum recorded_extent extent = RECORDED_NONE;
    struct buf created = {0};
    recording_id_add_time(&created, pod_time(job, "metadata.creationTimestamp"));
    struct buf name = {0};
    recording_id_add_name(&name, json_text_or(job, "metadata.name", ""), NAME_KEPT);
    for (size_t at = ids->count; !extent && at-- > 0 && strcmp(ids->items[at], buf_text(&created)) > 0;) {
        if (!slice_starts(slice_after(slice_of(ids->items[at]), created.length), buf_text(&name)))
            continue;
        struct recording *recording = recording_open(ids->items[at], &(struct error){0});
        if (recording && text_equal(recording->job_uid, json_text(job, "metadata.uid")))
            extent = is_last_word(recording) ? RECORDED_WHOLE : RECORDED_PART;
        recording_close(recording);
    }
    buf_free(&created);
    buf_free(&name);
    return extent;
}

struct catch_up {
    struct kube *kube;
    struct settings settings;
    const struct recording *recording;
    struct kube_call *call;
    struct log_saver *saver;
    struct timer deadline;
    bool done;
    struct error *error;
};

static void on_saved(void *context, const char *recording, const char *lost, const struct error *error)
{
    struct catch_up *work = context;
    (void)recording, (void)lost;
    if (error)
        *work->error = *error;
    work->done = true;
}

static void on_job(void *context, struct kube_reply *reply)
{
    struct catch_up *work = context;
    const cJSON *job = cJSON_GetArrayItem(json_at(reply->json, "items"), 0);
    work->call = NULL;
    timer_stop(&work->deadline);
    if (!reply->ok)
        *work->error = reply->error;
    else if (text_equal(json_text(job, "metadata.uid"), work->recording->job_uid))
        work->saver = log_saver_start_pods(work->kube, &work->settings, job, on_saved, work);
    else
        recording_mark_once(work->recording->id, MARK_JOB_GONE, &(struct error){0});
    work->done = !work->saver;
}

/* By a list, which every user who may watch may ask for. */
static void ask_for_job(struct catch_up *work)
{
    struct buf query = {0};
    buf_add_text(&query, "fieldSelector=metadata.name%3D");
    http_add_escaped(&query, work->recording->job, false);
    work->call = kube_send(
        work->kube, &(struct kube_request){.resource = "jobs", .query = query.data, .done = on_job, .context = work});
    buf_free(&query);
}

/* A request's own timeout would not cover a credential plugin that waits for a login. */
static void on_deadline(void *context)
{
    struct catch_up *work = context;
    kube_cancel(work->call);
    error_format(work->error, STATUS_CLUSTER, "context \"%s\" did not answer in time", kube_context(work->kube));
    work->done = true;
}

static bool may_be_behind(const struct recording *recording)
{
    char *mark = recording_path(recording, RECORDING_MARKS "/" MARK_JOB_GONE);
    bool gone = recording->condition.status == JOB_STATUS_VANISHED || access(mark, F_OK) == 0;
    free(mark);
    return !recording->whole && !gone && !recording->imported_from && recording->job && recording->job_uid &&
           !recording_in_use(recording);
}

bool catch_up_is_needed(const char *id)
{
    struct recording *recording = recording_open(id, &(struct error){0});
    bool needed = recording && may_be_behind(recording);
    recording_close(recording);
    return needed;
}

bool catch_up_recording(struct loop *loop, const struct settings *settings, const char *id, struct error *error)
{
    struct recording *recording = recording_open(id, &(struct error){0});
    struct catch_up work = {NULL, *settings, recording, .error = error};
    /* Only the recording can say where its Job is. With no way to that cluster, it is all there is. */
    work.settings.context = work.settings.namespace = NULL;
    if (recording && may_be_behind(recording))
        work.kube = kube_open_at(loop, &work.settings, recording->context, recording->namespace, recording->server,
                                 &(struct error){0});
    if (work.kube) {
        work.settings.container = recording->container;
        ask_for_job(&work);
        timer_start(&work.deadline, loop, CLUSTER_PATIENCE, on_deadline, &work);
        while (!work.done)
            loop_turn(loop);
    }
    kube_close(work.kube);
    recording_close(recording);
    return !error->status || error_wrap(error, "run/%s may be behind its Job", id);
}
