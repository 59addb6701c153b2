#include "source/pod/log_sniffer.h"

#include "kube/job.h"
#include "kube/pod.h"
#include "session/session.h"

#define FIRST_PAUSE SECOND
#define LONGEST_PAUSE MINUTE

enum { SAMPLE_BYTES = 256 << 10, SAMPLE_LINES = 1000 };

struct log_sniffer {
    struct kube *kube;
    const struct settings *settings;
    cJSON *job;
    bool past_start; /* the log's start is more than a sample, so its end is read from now on */
    nanos pause;
    struct kube_call *call;
    struct session *sample;
    struct stream *stream; /* the sample's */
    struct timer next;
    log_sniffer_callback *done;
    void *context;
};

static void find_pod(void *context);

static void drop_sample(struct log_sniffer *sniffer)
{
    kube_cancel(sniffer->call);
    session_close(sniffer->sample);
    sniffer->call = NULL;
    sniffer->sample = NULL;
}

void log_sniffer_cancel(struct log_sniffer *sniffer)
{
    if (!sniffer)
        return;
    drop_sample(sniffer);
    timer_stop(&sniffer->next);
    cJSON_Delete(sniffer->job);
    free(sniffer);
}

/* An error that the rules know is no evidence: any program may print a traceback. */
static void judge(void *context)
{
    struct log_sniffer *sniffer = context;
    const struct run *run = sniffer->sample ? sniffer->sample->run : NULL;
    bool recognized = run && (run->passes.count || run->metrics.count || run->neff_rows.count);
    bool end_unread = run && !sniffer->past_start && stream_size(sniffer->stream) >= SAMPLE_BYTES;
    sniffer->past_start |= end_unread;
    drop_sample(sniffer);
    if (recognized || (job_verdict(sniffer->job) && !end_unread)) {
        log_sniffer_callback *done = sniffer->done;
        context = sniffer->context;
        log_sniffer_cancel(sniffer);
        done(context, recognized);
        return;
    }
    timer_start(&sniffer->next, kube_loop(sniffer->kube), end_unread ? 0 : sniffer->pause, find_pod, sniffer);
    sniffer->pause = MIN_OF(sniffer->pause * 3 / 2, LONGEST_PAUSE);
}

static void on_sample_changed(void *context, struct session *session, enum session_event event)
{
    struct log_sniffer *sniffer = context;
    (void)event;
    if (session->finished)
        timer_start(&sniffer->next, session->loop, 0, judge, sniffer);
}

static void on_bytes(void *context, struct slice bytes)
{
    const struct log_sniffer *sniffer = context;
    if (stream_size(sniffer->stream) < SAMPLE_BYTES)
        stream_append(sniffer->stream, bytes.data, bytes.length);
}

static void on_log(void *context, struct kube_reply *reply)
{
    struct log_sniffer *sniffer = context;
    (void)reply;
    sniffer->call = NULL;
    session_end(sniffer->sample, NULL, NULL);
}

static void on_pods(void *context, struct kube_reply *reply)
{
    struct log_sniffer *sniffer = context;
    const cJSON *pod = reply->ok ? job_newest_pod(sniffer->job, json_at(reply->json, "items")) : NULL;
    const char *container = json_text(pod_container(pod, sniffer->settings->container, &(struct error){0}), "name");
    sniffer->call = NULL;
    if (container && pod_activity(pod) != POD_STARTING)
        sniffer->sample = session_new(kube_loop(sniffer->kube), sniffer->settings, 0, &(struct error){0});
    if (!sniffer->sample) {
        judge(sniffer);
        return;
    }
    struct buf query = {0};
    buf_printf(&query, "limitBytes=%d&container=", SAMPLE_BYTES);
    http_add_escaped(&query, container, false);
    if (sniffer->past_start)
        buf_printf(&query, "&tailLines=%d", SAMPLE_LINES);
    sniffer->stream = session_add_stream(sniffer->sample, &(struct stream_identity){0}, STREAM_NO_FILE);
    session_listen(sniffer->sample, on_sample_changed, sniffer);
    sniffer->call = kube_send(sniffer->kube, &(struct kube_request){.resource = "pods/log",
                                                                    .name = json_text_or(pod, "metadata.name", ""),
                                                                    .query = query.data,
                                                                    .timeout = MINUTE,
                                                                    .data = on_bytes,
                                                                    .done = on_log,
                                                                    .context = sniffer});
    buf_free(&query);
}

static void find_pod(void *context)
{
    struct log_sniffer *sniffer = context;
    char *query = job_pods_query(sniffer->job);
    sniffer->call = kube_send(
        sniffer->kube, &(struct kube_request){.resource = "pods", .query = query, .done = on_pods, .context = sniffer});
    free(query);
}

void log_sniffer_update(struct log_sniffer *sniffer, const cJSON *job)
{
    drop_sample(sniffer);
    cJSON_Delete(sniffer->job);
    sniffer->job = cJSON_Duplicate(job, true);
    sniffer->pause = FIRST_PAUSE;
    timer_start(&sniffer->next, kube_loop(sniffer->kube), 0, find_pod, sniffer);
}

struct log_sniffer *log_sniffer_start(struct kube *kube, const struct settings *settings, const cJSON *job,
                                      log_sniffer_callback *done, void *context)
{
    struct log_sniffer *sniffer = mem_alloc(sizeof *sniffer);
    *sniffer = (struct log_sniffer){kube, settings, .done = done, .context = context};
    log_sniffer_update(sniffer, job);
    return sniffer;
}
