#include "source/pod/pod_source.h"

#include "kube/job.h"
#include "kube/pod.h"
#include "source/pod/link_status.h"
#include "source/pod/log_saver.h"
#include "source/pod/no_pod.h"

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
    enum pod_source_state state;
    char *job_uid; /* whose pods are listed; for pod/NAME, whose Job is */
    bool saw_job_deleted;
    struct pod_run run;
    struct log_saver *earlier_runs;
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

/* The pod or Job whose start is all that the source is waiting for, or NULL. */
static const cJSON *awaited(const struct pod_source *source)
{
    const struct pod_run *run = &source->run;
    const cJSON *first = NULL;
    if (source->state != SOURCE_RUNNING || run->state != POD_RUN_READING)
        return source->state == SOURCE_WAITING && source->is_job ? current_job(source) : NULL;
    vec_each (each, &run->readers) {
        const struct container_reader *reader = *each;
        const struct run_pod *pod = run_pods_find(&run->pods, reader->pod_uid);
        if (reader->identity.container_role != CONTAINER_BENCHMARK)
            continue;
        bool unstarted =
            pod && pod->presence == PRESENT && !reader->running &&
            !run_pods_ending(&run->pods, pod, reader->container, reader->identity.attempt, &(struct ending){0});
        if (!unstarted && (reader->state != READER_SETTLED || !is_following(source)))
            return NULL;
        first = first || !unstarted ? first : pod->object;
    }
    return first || !run->whole_job || job_verdict(current_job(source)) ? first : current_job(source);
}

static struct link_facts link_facts_of(const struct pod_source *source)
{
    const struct listing *failing = source->pods.trouble || !source->is_job ? &source->pods : &source->jobs;
    return (struct link_facts){.run = &source->run,
                               .job = current_job(source),
                               .awaited = awaited(source),
                               .pending_reason = &source->pending_reason,
                               .trouble = failing->trouble,
                               .retry_at = failing->retry_at,
                               .ended = source->state >= SOURCE_BETWEEN};
}

static void show(void *context)
{
    struct pod_source *source = context;
    struct link_facts facts = link_facts_of(source);
    link_status_show(source->session, &facts);
    enum link_state state = source->session->status.state;
    bool stuck = !facts.ended && (state == LINK_CONNECTING || state == LINK_RECONNECTING);
    if (stuck && !timer_waiting(&source->prompt_check))
        timer_start(&source->prompt_check, source->session->loop, PROMPT_CHECK, show, source);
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
    source->state = SOURCE_CLOSED;
    log_saver_cancel(source->earlier_runs);
    source->earlier_runs = NULL;
    stop_listing(&source->jobs);
    stop_listing(&source->pods);
    pending_reason_watch(&source->pending_reason, NULL);
    timer_stop(&source->step);
}

static void fail(struct pod_source *source, const struct error *error)
{
    source->session->status.retry_due = false;
    session_end(source->session, NULL, error);
    stop_watching(source);
}

static void on_listed(void *context, const cJSON *objects, const cJSON *gone)
{
    struct listing *listing = context;
    struct pod_source *source = listing->source;
    cJSON_Delete(listing->objects);
    listing->objects = cJSON_Duplicate(objects, true);
    mem_replace(&listing->trouble, NULL);
    source->saw_job_deleted |= gone && text_equal(uid_of(gone), source->job_uid);
    if (source->pods.objects)
        pod_run_update(&source->run, current_job(source), source->pods.objects, gone);
    step_after(source, 0);
}

static void on_list_failed(void *context, const struct kube_reply *reply, nanos retry_at)
{
    struct listing *listing = context;
    struct pod_source *source = listing->source;
    if (!source->is_job && listing == &source->jobs) { /* a pod can be followed without its Job */
        stop_listing(listing);
        listing->objects = cJSON_CreateArray();
    } else if (source->state == SOURCE_FINDING) {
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
    stop_listing(&source->pods);
    mem_replace(&source->job_uid, uid_of(job));
    source->saw_job_deleted = false;
    source->pods.watch =
        watch_pods_of(source->kube, job, &(struct watch_listener){on_listed, on_list_failed, &source->pods});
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
    no_pod_explain_missing(&source->session->identity, source->is_job, source->name, &error);
    fail(source, &error);
}

static void fail_not_started(struct pod_source *source)
{
    struct error error = {0};
    struct buf why = {0};
    struct link_facts facts = link_facts_of(source);
    link_status_add_waiting_reason(&why, &facts);
    error_format(&error, STATUS_USAGE, "%s has not started, so it has no log yet. `rftop follow` waits for it. %s",
                 source->session->identity.name, buf_text(&why));
    buf_free(&why);
    pod_run_stop(&source->run);
    fail(source, &error);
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

/* The pod of a run that is one attempt; or NULL. */
static const struct run_pod *only_pod(const struct pod_source *source)
{
    return source->run.attempt >= 0 ? source->run.pods.list.items : NULL;
}

static bool job_was_replaced(const struct pod_source *source)
{
    return source->is_job && current_job(source) && !text_equal(uid_of(current_job(source)), source->job_uid);
}

static bool has_successor(const struct pod_source *source)
{
    const cJSON *pod = newest_pod(source);
    const struct run_pod *old = only_pod(source);
    if (job_was_replaced(source) || !pod)
        return job_was_replaced(source);
    if (!old)
        return source->run.state == POD_RUN_IDLE;
    if (text_equal(uid_of(pod), uid_of(old->object)))
        return attempt_of(source, pod) > source->run.attempt;
    nanos later = pod_time(pod, "metadata.creationTimestamp") - pod_time(old->object, "metadata.creationTimestamp");
    return later > 0 || (later == 0 && old->presence != PRESENT);
}

static bool is_retry_due(const struct pod_source *source)
{
    const struct run_pod *pod = only_pod(source);
    const struct container_reader *lead = pod_run_lead(&source->run);
    const cJSON *job = source->is_job ? current_job(source) : NULL;
    if (has_successor(source) || !pod || !lead)
        return has_successor(source);
    if (pod->presence == PRESENT && pod_will_restart(pod->object, &lead->ending))
        return true;
    /* A pod that a suspension removed does not count against the Job's retries, whatever its exit code. */
    bool to_resume = job && lead->ending.deleted && job_suspended_since(job, lead->pod_created) && !job_verdict(job) &&
                     !json_text(job, "metadata.deletionTimestamp");
    return to_resume || ((!lead->ending.known || lead->ending.exit_code != 0) && job_may_retry(job));
}

static void note_retry(const struct pod_source *source)
{
    struct session *session = source->session;
    session->status.retry_due =
        source->state == SOURCE_BETWEEN && is_following(source) && !session->error.status && is_retry_due(source);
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
    source->state = SOURCE_WAITING;
    if (!has_job_of(source, pod))
        return;
    const cJSON *job = current_job(source);
    struct pod_run_target target = {job,
                                    source->pods.objects,
                                    source->is_job && job_has_several_pods(job) ? NULL : pod,
                                    source->session->settings->container,
                                    attempt,
                                    false};
    if (pod_run_start(&source->run, &target, &error))
        source->state = SOURCE_RUNNING;
    else
        fail(source, &error);
}

/* They are another run's, so what goes wrong with them is no failure of this one. */
static void on_earlier_runs_saved(void *context, const char *recording, const char *lost, const struct error *error)
{
    struct pod_source *source = context;
    (void)recording, (void)lost, (void)error;
    source->earlier_runs = NULL;
    source->run.held = false;
    pod_run_step(&source->run);
}

static void save_earlier_runs(struct pod_source *source)
{
    if (source->state != SOURCE_RUNNING || !source->is_job || !is_following(source))
        return;
    source->earlier_runs = log_saver_start_earlier(source->kube, source->session->settings, current_job(source),
                                                   source->pods.objects, on_earlier_runs_saved, source);
    source->run.held = source->earlier_runs;
}

static void choose(struct pod_source *source)
{
    const cJSON *job = current_job(source), *pod = newest_pod(source);
    if (job_was_replaced(source)) {
        list_pods_of(source, job);
        cJSON_Delete(source->session->identity.manifest);
        source->session->identity.manifest = cJSON_Duplicate(job, true);
    } else if (pod) {
        begin(source, pod, attempt_of(source, pod));
        save_earlier_runs(source);
    } else if (source->is_job && source->pods.objects) {
        bool over = !job || job_state(job) == JOB_COMPLETE || job_state(job) == JOB_FAILED;
        source->state = over ? SOURCE_BETWEEN : SOURCE_WAITING;
        if (over)
            no_pod_end_session(source->session, job, source->job_uid, source->saw_job_deleted);
    } else if (source->is_job ? source->jobs.objects && !job && !source->pods.watch : source->pods.objects != NULL) {
        fail_not_found(source);
    }
}

static void begin_again(struct pod_source *source)
{
    struct session *session = source->session;
    const cJSON *pod = newest_pod(source);
    bool restarted = pod && only_pod(source) && text_equal(uid_of(pod), uid_of(only_pod(source)->object));
    int attempt = restarted ? MAX_OF(source->run.attempt + 1, attempt_of(source, pod) - 1) : 0;
    pod_run_stop(&source->run);
    source->state = SOURCE_WAITING;
    session->status.state = LINK_CONNECTING;
    session->status.last_line_at = 0;
    mem_replace(&session->identity.pod, NULL);
    mem_replace(&session->identity.recording, NULL);
    session_restart(session);
    if (restarted)
        begin(source, pod, attempt);
    else
        choose(source);
}

/* A pod is waited for as long as nothing else depends on it. */
static void abandon_stuck_pods(struct pod_source *source)
{
    nanos soonest = 0;
    vec_each (pod, &source->run.pods.list) {
        nanos due = pod->presence == PRESENT ? pod_time(pod->object, "metadata.deletionTimestamp") : 0;
        if (!due || !(source->run.whole_job || has_successor(source)))
            continue;
        if (clock_wall() > due + STUCK_AFTER)
            pod_run_abandon(&source->run, pod);
        else
            soonest = soonest ? MIN_OF(soonest, due) : due;
    }
    if (soonest)
        step_after(source, soonest + STUCK_AFTER - clock_wall() + SECOND);
}

static void await_successor(struct pod_source *source)
{
    if (!is_following(source) || source->run.error.status)
        stop_watching(source);
    else if (has_successor(source) && source->session->finished)
        begin_again(source);
    else if (has_successor(source)) /* the session's listener has yet to see the end of the old run */
        step_after(source, 20 * MILLISECOND);
}

static void step(void *context)
{
    struct pod_source *source = context;
    switch (source->state) {
    case SOURCE_FINDING:
    case SOURCE_WAITING:
        choose(source);
        break;
    case SOURCE_RUNNING:
        abandon_stuck_pods(source);
        break;
    case SOURCE_BETWEEN:
        await_successor(source);
        break;
    case SOURCE_CLOSED:
        break;
    }
    if (awaited(source) && !is_following(source))
        fail_not_started(source);
    pending_reason_watch(&source->pending_reason, uid_of(awaited(source)));
    note_retry(source);
    show(source);
}

static void on_run_changed(void *context)
{
    struct pod_source *source = context;
    if (source->state == SOURCE_RUNNING && source->run.state == POD_RUN_ENDED) {
        source->state = SOURCE_BETWEEN;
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
    enum pod_log_mode mode = is_following(source) ? POD_LOG_FOLLOW : POD_LOG_SNAPSHOT;
    source->run.owner = (struct pod_run_owner){session, kube, mode, on_run_changed, on_doubt, source};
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
