#include "source/pod/pod_source.h"

#include "base/redact.h"
#include "kube/job.h"
#include "kube/pending_reason.h"
#include "kube/pod.h"
#include "source/pod/pod_run.h"
#include "source/recorded/recorded.h"

#define PROMPT_CHECK (500 * MILLISECOND)
#define STUCK_AFTER MINUTE /* past its grace period, a deleted pod is on a node that no longer answers */

/* A watch, with a copy of what it last gave. */
struct listing {
    struct pod_source *source;
    struct watch *watch;
    cJSON *objects; /* NULL before the first list */
    char *trouble;
    nanos retry_at;
};

struct pod_source {
    struct session *session;
    struct kube *kube;
    char *name;
    bool is_job;
    struct listing jobs, pods;
    char *job_uid;    /* whose pods are listed; for pod/NAME, whose Job is */
    bool established; /* the cluster has answered, so trouble from now on is waited out */
    bool ended;       /* with no run: a Job that has no pod */
    struct pod_run run;
    struct pending_reason pending_reason;
    struct timer step, prompt_check;
};

static void step(void *context);

static const char *uid_of(const cJSON *object)
{
    return json_text(object, "metadata.uid");
}

static const cJSON *current_job(const struct pod_source *source)
{
    const cJSON *job = cJSON_GetArrayItem(source->jobs.objects, 0);
    return source->is_job || text_equal(uid_of(job), source->job_uid) ? job : NULL;
}

static bool is_following(const struct pod_source *source)
{
    return source->session->flags & SESSION_FOLLOW;
}

static void step_after(struct pod_source *source, nanos delay)
{
    timer_start(&source->step, source->session->loop, delay, step, source);
}

/* ---- The status ---- */

static bool is_waiting(const struct pod_source *source)
{
    const struct pod_run *run = &source->run;
    if (!source->established || source->ended || run->ended)
        return false;
    if (!run->pod)
        return source->is_job;
    return !json_at(pod_attempt_state(run->pod, run->container, run->attempt), "running") &&
           !pod_run_ending(run, &(struct ending){0});
}

static void add_waiting_reason(const struct pod_source *source, struct buf *out)
{
    const struct pending_reason *pending_reason = &source->pending_reason;
    if (source->run.pod)
        pod_add_waiting_reason(out, source->run.pod, source->run.container);
    else
        buf_add_text(out, job_state(current_job(source)) == JOB_SUSPENDED ? "the Job is suspended"
                                                                          : "the Job has no pod yet");
    if (pending_reason->reason && pending_reason->message && !strstr(buf_text(out), pending_reason->message))
        buf_printf(out, " (%s: %s)", pending_reason->reason, pending_reason->message);
}

static enum link_state link_state(const struct pod_source *source, const struct listing *failing, struct buf *detail)
{
    const struct pod_log_status *log = source->run.log ? pod_log_status(source->run.log) : NULL;
    if (log && log->trouble) {
        buf_add_text(detail, log->trouble);
        source->session->status.retry_at = log->retry_at;
        return LINK_RECONNECTING;
    }
    if (log && log->reached)
        return LINK_LIVE;
    if (failing->trouble) {
        buf_add_text(detail, failing->trouble);
        source->session->status.retry_at = failing->retry_at;
        return LINK_RECONNECTING;
    }
    if (!is_waiting(source))
        return LINK_CONNECTING;
    add_waiting_reason(source, detail);
    return LINK_WAITING;
}

static char *warning(const struct pod_source *source, const struct listing *failing, enum link_state state)
{
    const struct pod_log_status *log = source->run.log ? pod_log_status(source->run.log) : NULL;
    char *text = pod_run_warning(&source->run);
    if (text || state != LINK_LIVE)
        return text;
    if (failing->trouble)
        return mem_printf("the pod's status cannot be read: %s", failing->trouble);
    return log && log->polling ? mem_printf("the node cannot follow the log, so it is polled: %s", log->polling) : NULL;
}

static void show(void *context)
{
    struct pod_source *source = context;
    struct session_status *status = &source->session->status;
    const struct listing *failing = source->pods.trouble || !source->is_job ? &source->pods : &source->jobs;
    struct buf detail = {0};
    if (!source->ended && !source->run.ended)
        status->state = link_state(source, failing, &detail);
    bool stuck = status->state == LINK_CONNECTING || status->state == LINK_RECONNECTING;
    if (stuck && kube_plugin_prompt(source->kube)) {
        struct buf prompt = {0};
        redact_add_safe(&prompt, slice_trim(slice_of(kube_plugin_prompt(source->kube))));
        buf_truncate(&detail, 0);
        buf_add_text(&detail, "the credential plugin says: ");
        text_add_safe(&detail, buf_text(&prompt), MIN_OF(prompt.length, 1000));
        buf_free(&prompt);
    }
    if (stuck && !timer_waiting(&source->prompt_check))
        timer_start(&source->prompt_check, source->session->loop, PROMPT_CHECK, show, source);
    mem_replace(&status->detail, detail.length ? detail.data : NULL);
    free(status->warning);
    status->warning = warning(source, failing, status->state);
    nanos last = source->run.log ? pod_log_status(source->run.log)->last_line_at : 0;
    if (last && (!status->last_line_at || last > status->last_line_at))
        status->last_line_at = last;
    buf_free(&detail);
    session_wake(source->session);
}

/* ---- Watches ---- */

static void stop_listing(struct listing *listing)
{
    watch_stop(listing->watch);
    cJSON_Delete(listing->objects);
    free(listing->trouble);
    *listing = (struct listing){listing->source};
}

static void stop_watching(struct pod_source *source)
{
    stop_listing(&source->jobs);
    stop_listing(&source->pods);
    pending_reason_watch(&source->pending_reason, NULL);
    timer_stop(&source->step);
}

static void fail(struct pod_source *source, const struct error *error)
{
    source->ended = true;
    source->session->status.retry_due = false;
    session_end(source->session, NULL, error);
    stop_watching(source);
}

static void update_run(struct pod_source *source, const cJSON *gone)
{
    const cJSON *pod;
    const char *uid = uid_of(source->run.pod);
    if (!uid || !source->pods.objects)
        return;
    cJSON_ArrayForEach (pod, source->pods.objects)
        if (text_equal(uid_of(pod), uid))
            break;
    pod_run_update(&source->run, current_job(source), text_equal(uid_of(gone), uid) ? gone : pod, !pod);
}

static void on_listed(void *context, const cJSON *objects, const cJSON *gone)
{
    struct listing *listing = context;
    cJSON_Delete(listing->objects);
    listing->objects = cJSON_Duplicate(objects, true);
    mem_replace(&listing->trouble, NULL);
    update_run(listing->source, gone);
    step_after(listing->source, 0);
}

static void on_list_failed(void *context, const struct kube_reply *reply, nanos retry_at)
{
    struct listing *listing = context;
    struct pod_source *source = listing->source;
    if (!source->is_job && listing == &source->jobs) { /* a pod can be followed without its Job */
        stop_listing(listing);
        listing->objects = cJSON_CreateArray();
    } else if (!source->established) {
        struct error error = reply->error;
        error.status = error.status == STATUS_USAGE ? STATUS_USAGE : STATUS_CLUSTER;
        fail(source, &error);
        return;
    } else {
        mem_replace(&listing->trouble, reply->error.message);
        listing->retry_at = retry_at;
    }
    step_after(source, 0);
}

static void list_named(struct listing *listing, const char *resource, const char *name)
{
    stop_listing(listing);
    listing->watch = watch_named(listing->source->kube, resource, name,
                                 &(struct watch_listener){on_listed, on_list_failed, listing});
}

static void list_pods_of(struct pod_source *source, const cJSON *job)
{
    char *query = job_pods_query(job);
    stop_listing(&source->pods);
    mem_replace(&source->job_uid, uid_of(job));
    source->pods.watch =
        watch_start(source->kube, "pods", query, &(struct watch_listener){on_listed, on_list_failed, &source->pods});
    free(query);
}

static void on_doubt(void *context)
{
    const struct pod_source *source = context;
    watch_refresh(source->pods.watch);
    if (source->jobs.trouble)
        watch_refresh(source->jobs.watch);
}

/* ---- Which run ---- */

static void fail_not_found(struct pod_source *source)
{
    struct error error = {0};
    struct recording *recording =
        recording_find_newest(kube_context(source->kube), kube_server(source->kube), kube_namespace(source->kube),
                              source->is_job ? source->name : NULL, source->name);
    error_format(&error, STATUS_USAGE, "there is no %s \"%s\" in namespace \"%s\" of context \"%s\". %s%s",
                 source->is_job ? "Job" : "pod", source->name, kube_namespace(source->kube), kube_context(source->kube),
                 recording ? "Its last recording is run/" : "`rftop runs` lists what there is, and -n looks elsewhere.",
                 recording ? recording->id : "");
    recording_close(recording);
    fail(source, &error);
}

static void fail_not_started(struct pod_source *source)
{
    struct error error = {0};
    struct buf why = {0};
    add_waiting_reason(source, &why);
    error_format(&error, STATUS_USAGE, "%s has not started, so it has no log yet. `rftop follow` waits for it. %s",
                 source->session->identity.name, buf_text(&why));
    buf_free(&why);
    pod_run_stop(&source->run);
    fail(source, &error);
}

/* A Job that will have no more pods, and has none: they were removed, or could never be made. */
static void end_without_pod(struct pod_source *source, const cJSON *job)
{
    struct recording *recording = recording_find_newest(kube_context(source->kube), kube_server(source->kube),
                                                        kube_namespace(source->kube), source->name, NULL);
    const cJSON *failure = job_failure(job);
    struct error error = {0};
    source->ended = true;
    if (recording && recording->pod && text_equal(recording->job_uid, source->job_uid) &&
        recorded_load(source->session, recording, &error)) {
        session_end(source->session, recording->ending.known ? &recording->ending : NULL, NULL);
    } else if (failure || !job) {
        struct ending ending = {.known = true, .never_started = !job, .deleted = true, .exit_code = -1};
        ending.reason = json_text(failure, "reason");
        ending.message = json_text(failure, "message");
        session_end(source->session, &ending, NULL);
    } else {
        error_format(&error, STATUS_USAGE,
                     "job/%s is complete, but its pod is gone and was not recorded here. "
                     "Open its run directory instead.",
                     source->name);
        session_end(source->session, NULL, &error);
    }
    source->session->status.state = LINK_ENDED;
    recording_close(recording);
}

static const cJSON *newest_pod(const struct pod_source *source)
{
    return source->is_job ? job_newest_pod(current_job(source), source->pods.objects)
                          : cJSON_GetArrayItem(source->pods.objects, 0);
}

static int attempt_of(const struct pod_source *source, const cJSON *pod)
{
    const cJSON *container = pod_container(pod, source->session->settings->container, &(struct error){0});
    return pod_attempt(pod, json_text(container, "name"));
}

static bool job_was_replaced(const struct pod_source *source)
{
    return source->is_job && current_job(source) && !text_equal(uid_of(current_job(source)), source->job_uid);
}

/* Of a Job's pods that run side by side, only one is followed: another counts if it was made later. */
static bool has_successor(const struct pod_source *source)
{
    const cJSON *pod = newest_pod(source), *old = source->run.pod;
    if (!pod || !old || text_equal(uid_of(pod), uid_of(old)))
        return job_was_replaced(source) || (pod && (!old || attempt_of(source, pod) > source->run.attempt));
    nanos later = pod_time(pod, "metadata.creationTimestamp") - pod_time(old, "metadata.creationTimestamp");
    return later > 0 || (later == 0 && source->run.gone);
}

static bool is_retry_due(const struct pod_source *source)
{
    struct ending ending;
    if (has_successor(source))
        return true;
    if (!source->run.pod || !pod_run_ending(&source->run, &ending))
        return false;
    return (!source->run.gone && pod_will_restart(source->run.pod, &ending)) ||
           (source->is_job && ending.exit_code != 0 && job_may_retry(current_job(source)));
}

static void note_retry(const struct pod_source *source)
{
    struct session *session = source->session;
    session->status.retry_due =
        (source->ended || source->run.ended) && is_following(source) && !session->error.status && is_retry_due(source);
}

/* Returns false while the pod's own Job is being asked for. */
static bool has_job_of(struct pod_source *source, const cJSON *pod)
{
    const cJSON *owner = pod_owner(pod);
    if (source->is_job || !json_text(owner, "name"))
        return true;
    if (!text_equal(json_text(owner, "uid"), source->job_uid)) {
        mem_replace(&source->job_uid, json_text(owner, "uid"));
        list_named(&source->jobs, "jobs", json_text(owner, "name"));
    }
    return source->jobs.objects;
}

static void begin(struct pod_source *source, const cJSON *pod, int attempt)
{
    struct error error = {0};
    if (has_job_of(source, pod) && !pod_run_start(&source->run, current_job(source), pod, attempt, &error))
        fail(source, &error);
}

static void choose(struct pod_source *source)
{
    const cJSON *job = current_job(source), *pod = newest_pod(source);
    if (job_was_replaced(source)) {
        list_pods_of(source, job);
        cJSON_Delete(source->session->identity.manifest);
        source->session->identity.manifest = cJSON_Duplicate(job, true);
    } else if (pod) {
        source->established = true;
        begin(source, pod, attempt_of(source, pod));
    } else if (source->is_job && source->pods.objects) {
        source->established = true;
        if (!job || job_state(job) == JOB_COMPLETE || job_state(job) == JOB_FAILED)
            end_without_pod(source, job);
    } else if (source->is_job ? source->jobs.objects && !job && !source->pods.watch : source->pods.objects != NULL) {
        fail_not_found(source);
    }
}

static void begin_again(struct pod_source *source)
{
    struct session *session = source->session;
    const cJSON *pod = newest_pod(source);
    bool restarted = pod && text_equal(uid_of(pod), uid_of(source->run.pod));
    int attempt = restarted ? MAX_OF(source->run.attempt + 1, attempt_of(source, pod) - 1) : 0;
    pod_run_stop(&source->run);
    source->ended = false;
    session->status.state = LINK_CONNECTING;
    session->status.last_line_at = 0;
    mem_replace(&session->identity.pod, NULL);
    mem_replace(&session->identity.recording, NULL);
    session_restart(session);
    if (restarted)
        begin(source, pod, attempt);
}

static void give_up_if_stuck(struct pod_source *source)
{
    nanos due = pod_time(source->run.pod, "metadata.deletionTimestamp");
    if (!due || !has_successor(source))
        return;
    if (clock_wall() > due + STUCK_AFTER)
        pod_run_update(&source->run, NULL, NULL, true);
    else
        step_after(source, due + STUCK_AFTER - clock_wall() + SECOND);
}

static void step(void *context)
{
    struct pod_source *source = context;
    bool over = source->ended || source->run.ended;
    if (over && (!is_following(source) || (source->session->error.status && source->run.ended))) {
        stop_watching(source);
    } else if (over && has_successor(source)) {
        if (source->session->finished) /* or its listener would miss the end of the old run */
            begin_again(source);
        else
            step_after(source, 20 * MILLISECOND);
    } else if (!over) {
        give_up_if_stuck(source);
    }
    if (!source->ended && !source->run.pod)
        choose(source);
    if (is_waiting(source) && !is_following(source))
        fail_not_started(source);
    const cJSON *awaited = source->run.pod ? source->run.pod : current_job(source);
    pending_reason_watch(&source->pending_reason, is_waiting(source) && is_following(source) ? uid_of(awaited) : NULL);
    note_retry(source);
    show(source);
}

static void on_run_changed(void *context)
{
    struct pod_source *source = context;
    if (source->run.ended) {
        note_retry(source); /* now, since the session may finish before the step */
        step_after(source, 0);
    }
    show(source);
}

static void close_source(void *context)
{
    struct pod_source *source = context;
    pod_run_stop(&source->run);
    stop_watching(source);
    timer_stop(&source->prompt_check);
    kube_close(source->kube);
    free(source->name);
    free(source->job_uid);
    free(source);
}

static bool open_source(struct session *session, const char *name, bool is_job, struct error *error)
{
    const char *kind = is_job ? "job" : "pod";
    if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")])
        return error_set(error, STATUS_USAGE,
                         "%s/%s is neither a file nor a name that Kubernetes allows. `rftop runs` lists the Jobs.",
                         kind, name);
    struct kube *kube = kube_open(session->loop, session->settings, error);
    if (!kube)
        return false;
    struct pod_source *source = mem_alloc(sizeof *source);
    *source = (struct pod_source){session, kube, mem_strdup(name), is_job, {source}, {source}};
    source->run = (struct pod_run){session, kube, on_run_changed, on_doubt, source};
    source->pending_reason = (struct pending_reason){kube, show, source};
    char *title = mem_printf("%s/%s", kind, name);
    session_set_source(session, SOURCE_POD, title, close_source, source);
    free(title);
    mem_replace(&session->identity.context, kube_context(kube));
    mem_replace(&session->identity.server, kube_server(kube));
    mem_replace(&session->identity.namespace, kube_namespace(kube));
    mem_replace(is_job ? &session->identity.job : &session->identity.pod, name);
    list_named(is_job ? &source->jobs : &source->pods, is_job ? "jobs" : "pods", name);
    show(source);
    return true;
}

bool source_open_job(struct session *session, const char *name, struct error *error)
{
    return open_source(session, name, true, error);
}

bool source_open_pod(struct session *session, const char *name, struct error *error)
{
    return open_source(session, name, false, error);
}
