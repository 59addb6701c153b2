#include "source/pod/pod_run.h"

#include "kube/job.h"
#include "kube/pod.h"
#include "kube/volumes.h"
#include "source/tap/tap.h"

#define FLUSH_EVERY (2 * SECOND)

bool pod_run_ending(const struct pod_run *run, struct ending *ending)
{
    if (!pod_attempt_ending(run->pod, run->container, run->attempt, ending)) {
        bool started = json_at(pod_attempt_state(run->pod, run->container, run->attempt), "running");
        *ending = (struct ending){.known = run->gone, .never_started = !started, .deleted = true, .exit_code = -1};
    }
    const cJSON *verdict = job_failure(run->job);
    if (ending->deleted && text_equal(json_text(verdict, "reason"), "DeadlineExceeded")) {
        ending->reason = json_text(verdict, "reason");
        ending->message = json_text(verdict, "message");
    }
    return ending->known;
}

char *pod_run_warning(const struct pod_run *run)
{
    if (run->recorder.error.status)
        return mem_printf("not recording: %s", run->recorder.error.message);
    if (run->log && pod_log_status(run->log)->detached)
        return mem_strdup("not recording: another rftop holds this run's recording. Attach again to continue it.");
    if (run->stream && run->stream->write_error)
        return mem_printf("not recording: %s in %s. Lines are kept in memory, and saved once there is room.",
                          strerror(run->stream->write_error), run->recorder.directory);
    return NULL;
}

static void on_flush(void *context);

/* The ending goes last, because it tells a later attach that the log is all there. */
static void save(struct pod_run *run)
{
    struct ending ending;
    bool stored = !run->stream->unsaved.length;
    if (run->log && run->log_done && stored && !run->ending_saved && pod_run_ending(run, &ending)) {
        recorder_save_ending(&run->recorder, &ending, pod_log_status(run->log)->whole);
        run->ending_saved = true;
    }
    bool behind = run->stream->write_error || run->recorder.pending.count;
    if (behind && run->recorder.id && !timer_waiting(&run->flush))
        timer_start(&run->flush, run->session->loop, FLUSH_EVERY, on_flush, run);
}

static void on_flush(void *context)
{
    struct pod_run *run = context;
    if (run->log)
        pod_log_flush(run->log);
    recorder_flush(&run->recorder);
    save(run);
    run->changed(run->context);
}

static void end(struct pod_run *run, const struct error *error)
{
    struct ending ending;
    bool over = !error && pod_run_ending(run, &ending);
    tap_stop(run->tap);
    run->tap = NULL;
    run->ended = true;
    run->session->status.state = over || error ? LINK_ENDED : LINK_LIVE;
    session_end(run->session, over ? &ending : NULL, error);
    run->changed(run->context);
}

static void on_tap_done(void *context)
{
    end(context, NULL);
}

static bool is_running(const struct pod_run *run)
{
    return !run->gone && json_at(pod_attempt_state(run->pod, run->container, run->attempt), "running");
}

static void start_tap(struct pod_run *run, loop_callback *done)
{
    struct tap_target target = {
        run->kube, json_text(run->pod, "metadata.name"), run->container, run->recorder.directory, done, run};
    run->tap_begun = true;
    run->tap = tap_start(run->session, &target);
}

/* The session ends only when the volumes are saved too, since a command may exit at that moment. */
static void end_when_ready(struct pod_run *run)
{
    if (run->ended || run->volumes || (run->log && !run->log_done))
        return;
    if (!run->tap_begun && is_running(run)) {
        start_tap(run, on_tap_done);
        return;
    }
    if (!run->tap_begun && run->recorder.directory)
        tap_add_recorded(run->session, run->recorder.directory);
    end(run, NULL);
}

static void on_log_done(void *context, const struct error *error)
{
    struct pod_run *run = context;
    if (error) {
        end(run, error);
        return;
    }
    run->log_done = true;
    save(run);
    end_when_ready(run);
}

static void on_log_changed(void *context)
{
    struct pod_run *run = context;
    save(run);
    run->changed(run->context);
}

static void on_doubt(void *context)
{
    const struct pod_run *run = context;
    run->doubt(run->context);
}

static void on_volumes(void *context, cJSON *mapping)
{
    struct pod_run *run = context;
    run->volumes = NULL;
    recorder_save_volumes(&run->recorder, mapping);
    cJSON_Delete(mapping);
    save(run);
    end_when_ready(run);
}

static void replace(cJSON **slot, const cJSON *object)
{
    cJSON *copy = cJSON_Duplicate(object, true);
    cJSON_Delete(*slot);
    *slot = copy;
}

/* A claim may be bound only when the pod is placed, so the volumes are looked up again once it has started. */
static void advance(struct pod_run *run)
{
    if (!run->volumes_settled) {
        const cJSON *state = pod_attempt_state(run->pod, run->container, run->attempt);
        run->volumes_settled = json_at(state, "running") || json_at(state, "terminated");
        if (run->volumes_settled || !run->log) {
            volumes_cancel(run->volumes);
            run->volumes = volumes_look_up(run->kube, run->pod, run->container, on_volumes, run);
        }
    }
    if (!run->tap_begun && !run->recorder.whole && (run->session->flags & SESSION_FOLLOW) && is_running(run))
        start_tap(run, NULL);
}

static void identify(const struct pod_run *run)
{
    struct session_identity *identity = &run->session->identity;
    mem_replace(&identity->job, json_text(run->job ? json_at(run->job, "metadata") : pod_owner(run->pod), "name"));
    mem_replace(&identity->pod, json_text(run->pod, "metadata.name"));
    mem_replace(&identity->container, run->container);
    mem_replace(&identity->recording, run->recorder.id);
    replace(&identity->manifest, run->job);
}

bool pod_run_start(struct pod_run *run, const cJSON *job, const cJSON *pod, int attempt, struct error *error)
{
    struct session *session = run->session;
    const cJSON *container = pod_container(pod, session->settings->container, error);
    if (!container)
        return false;
    replace(&run->job, job);
    replace(&run->pod, pod);
    run->attempt = attempt;
    run->container = mem_strdup(json_text(container, "name"));
    int fd = recorder_open(&run->recorder, run->kube, job, pod, run->container, attempt);
    identify(run);
    session->status.last_line_at = 0;
    session_set_spec_ranks(session, pod_spec_ranks(container));
    run->stream = session_add_stream(session, NULL, fd);
    struct ending ending;
    run->recorder.whole = run->recorder.whole && pod_run_ending(run, &ending);
    advance(run);
    struct pod_log_spec spec = {.kube = run->kube,
                                .stream = run->stream,
                                .container = run->container,
                                .attempt = attempt,
                                .mode = session->flags & SESSION_FOLLOW ? POD_LOG_FOLLOW : POD_LOG_SNAPSHOT,
                                .changed = on_log_changed,
                                .doubt = on_doubt,
                                .done = on_log_done,
                                .context = run};
    run->log = run->recorder.whole ? NULL : pod_log_start(&spec, pod);
    save(run);
    return true;
}

/* A snapshot keeps the state that it began with, which is the one that its log goes with. */
void pod_run_update(struct pod_run *run, const cJSON *job, const cJSON *pod, bool gone)
{
    if (run->gone || !(run->session->flags & SESSION_FOLLOW))
        return;
    if (job && text_equal(json_text(job, "metadata.uid"), json_text(run->job, "metadata.uid")))
        replace(&run->job, job);
    if (pod)
        replace(&run->pod, pod);
    run->gone = gone;
    if (run->ended || !run->log)
        return;
    pod_log_update(run->log, run->pod);
    if (gone)
        pod_log_update(run->log, NULL);
    advance(run);
}

void pod_run_stop(struct pod_run *run)
{
    if (run->log && run->stream->write_error) {
        pod_log_flush(run->log);
        save(run);
    }
    tap_stop(run->tap);
    pod_log_free(run->log);
    volumes_cancel(run->volumes);
    timer_stop(&run->flush);
    recorder_close(&run->recorder);
    cJSON_Delete(run->pod);
    cJSON_Delete(run->job);
    free(run->container);
    *run = (struct pod_run){run->session, run->kube, run->changed, run->doubt, run->context};
}
