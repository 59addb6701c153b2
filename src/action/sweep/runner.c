#include "action/sweep/runner.h"

#include <math.h>
#include <unistd.h>

#include "action/removal/job_removal.h"
#include "action/sweep/judgement.h"
#include "analysis/provenance.h"
#include "analysis/silence.h"
#include "kube/job.h"
#include "kube/watch.h"
#include "report/sweep_results.h"
#include "source/open.h"
#include "store/recording.h"

#define JUDGE_AFTER (100 * MILLISECOND) /* so that a burst of lines is judged once */
#define SAVE_EVERY (5 * SECOND)         /* a running figure, for reports */
#define MOST_REMOVALS 3

struct runner {
    struct sweep *sweep;
    struct sweep_point *point;
    struct kube_call *call;
    struct session *session;
    struct job_removal *removal;
    struct timer next, tick;
    unsigned failures, failed_removals;
    unsigned long revision;                    /* of the session, when it was last judged */
    nanos waiting_since, idle_since, saved_at; /* on the steady clock; 0 when it is not so */
    char *trouble;                             /* the last that was told */
    bool told_branch;
};

static void look(void *context);

/* Takes the text. */
static void say(const struct runner *runner, char *text)
{
    const struct sweep_record *record = &runner->sweep->record;
    char *values = sweep_point_values(record, runner->point->combination);
    vec_push(&runner->sweep->news, mem_printf("[%td/%zu] job/%s (%s): %s", runner->point - record->points.items + 1,
                                              record->points.count, runner->point->job, values, text));
    sweep_tell(runner->sweep);
    free(values);
    free(text);
}

static void say_trouble(struct runner *runner, const char *lead, const char *trouble)
{
    if (!text_equal(lead, runner->trouble) && lead)
        say(runner, sweep_safe("%s: %s", lead, trouble));
    mem_replace(&runner->trouble, lead);
}

static void stop_work(struct runner *runner)
{
    kube_cancel(runner->call);
    job_removal_free(runner->removal);
    if (runner->session)
        session_close(runner->session);
    timer_stop(&runner->next);
    timer_stop(&runner->tick);
    runner->call = NULL;
    runner->removal = NULL;
    runner->session = NULL;
}

static void look_again(struct runner *runner, const struct error *error)
{
    say_trouble(runner, "trying again", error->message);
    stop_work(runner);
    timer_start(&runner->next, runner->sweep->work->loop, watch_backoff(++runner->failures), look, runner);
}

/* The manifest may hold secrets, so it is kept no longer than it is needed. */
static bool enter(struct runner *runner, enum point_state state)
{
    runner->point->state = state;
    bool saved = sweep_save(runner->sweep);
    char *manifest = sweep_manifest_path(runner->sweep, runner->point);
    if (saved && state > POINT_CREATING)
        unlink(manifest);
    free(manifest);
    return saved;
}

static void finish(struct runner *runner)
{
    const struct sweep_point *point = runner->point;
    const struct objective *objective = &point->figure.objective;
    struct buf text = {0};
    buf_add_text(&text, sweep_point_status(point));
    if (isfinite(objective->value))
        buf_printf(&text, " at %s %s", objective_text(objective).text, objective->unit);
    if (point->reason)
        buf_printf(&text, ": %s", point->reason);
    stop_work(runner);
    if (enter(runner, POINT_DONE))
        say(runner, buf_take(&text));
    buf_free(&text);
}

static void give_up(struct runner *runner, enum point_result result, const char *reason)
{
    point_conclude(runner->point, result, "%s", reason);
    finish(runner);
}

/* ---- Ending a Job ---- */

static void on_removed(void *context)
{
    struct runner *runner = context;
    struct sweep_point *point = runner->point;
    const struct job_removal *removal = runner->removal;
    if (removal->recording)
        mem_replace(&point->recording, removal->recording);
    if (removal->stage == REMOVAL_FAILED && ++runner->failed_removals < MOST_REMOVALS) {
        look_again(runner, &removal->error);
        return;
    }
    if (removal->stage == REMOVAL_FAILED)
        point_conclude(point, point->result, "%s. Its Job is still there: %s", point->reason, removal->error.message);
    finish(runner);
}

static void remove_job(struct runner *runner, const cJSON *job)
{
    struct sweep *sweep = runner->sweep;
    char *reason = mem_printf("sweep/%s: %s", sweep->record.name, runner->point->reason);
    const char *how = sweep_point_counts(runner->point) ? RECORDING_MEASURED
                      : runner->point->result == RESULT_FINISHED || runner->point->result == RESULT_STOPPED
                          ? RECORDING_ENDED_EARLY
                          : "stopped";
    runner->removal =
        job_removal_start(&(struct removal_request){.kube = sweep->work->kube,
                                                    .settings = &sweep->work->settings,
                                                    .job = job,
                                                    .how = how,
                                                    .reason = reason,
                                                    .noun = "Job",
                                                    .timeout = (nanos)(sweep->record.removal_seconds * (double)SECOND),
                                                    .done = on_removed,
                                                    .context = runner});
    free(reason);
}

/* ---- Watching a run ---- */

/* For how long something has been so without a break. */
static nanos lasted(nanos *since, bool so)
{
    *since = !so ? 0 : *since ? *since : clock_steady();
    return so ? clock_steady() - *since : 0;
}

static void judge_by_clock(struct runner *runner)
{
    const struct session *session = runner->session;
    const struct session_status *status = &session->status;
    struct silence silence = {0};
    if (status->state == LINK_LIVE && status->last_line_at)
        silence = silence_judge(session->run, session->probe, clock_steady() - status->last_line_at);
    /* A queue such as Kueue's keeps a Job suspended, and may rightly do so for hours. */
    nanos waited = lasted(&runner->waiting_since,
                          status->state == LINK_WAITING && job_state(session->identity.manifest) != JOB_SUSPENDED);
    const char *detail = status->detail ? status->detail : "the cluster gives no reason";
    /* A script that has printed its end marker is not hung, and under --until has nothing more that is wanted. */
    bool idles = session->run->info.done && (silence.verdict == SILENCE_HUNG || runner->sweep->record.until);
    bool gives_up = lasted(&runner->idle_since, idles || silence.verdict == SILENCE_HUNG) > SWEEP_HUNG_GRACE;
    if (silence.verdict == SILENCE_FINISHED || (gives_up && idles)) {
        point_judge_kept_alive(runner->point, session->run);
    } else if (gives_up) {
        point_conclude_hung(runner->point, session->run, silence.text);
    } else if ((double)waited / (double)SECOND > runner->sweep->record.start_seconds) {
        point_conclude(runner->point, RESULT_FAILED, "it did not start within %s: %s",
                       units_duration(runner->sweep->record.start_seconds).text, detail);
        mem_replace(&runner->point->failure_kind, failure_kind_names[FAILURE_NOT_STARTED]);
    }
    say_trouble(runner,
                status->state == LINK_RECONNECTING ? "reconnecting"
                : waited > MINUTE                  ? "waiting"
                                                   : NULL,
                detail);
}

static void tell_of_wrong_branch(struct runner *runner)
{
    char *wrong = provenance_wrong_branch(&runner->session->run->info, runner->session->identity.manifest);
    if (wrong && !runner->told_branch)
        say(runner, sweep_safe("%s", wrong));
    runner->told_branch |= wrong != NULL;
    free(wrong);
}

static void judge_running(struct runner *runner)
{
    struct sweep_point *point = runner->point;
    const struct session *session = runner->session;
    if (session->revision != runner->revision)
        point_judge_running(&runner->sweep->record, point, session->run);
    runner->revision = session->revision;
    if (!point->result)
        judge_by_clock(runner);
    if (!point->result && runner->sweep->work->stopping && session->status.state != LINK_CONNECTING)
        point_conclude(point, RESULT_CANCELLED, "the sweep was stopped");
    if (point->result) {
        stop_work(runner);
        if (enter(runner, POINT_ENDING))
            look(runner);
    } else if (clock_steady() - runner->saved_at > SAVE_EVERY && isfinite(point->figure.objective.value)) {
        runner->saved_at = clock_steady();
        sweep_save(runner->sweep);
    }
}

static void judge(void *context)
{
    struct runner *runner = context;
    struct sweep_point *point = runner->point;
    const struct session *session = runner->session;
    const cJSON *job = session->identity.manifest;
    bool live = session->identity.kind == SOURCE_POD;
    timer_start(&runner->tick, session->loop, SECOND, judge, runner);
    if (live && job && !text_equal(json_text(job, "metadata.uid"), point->uid)) {
        give_up(runner, RESULT_INCOMPLETE, "another Job has taken its name");
        return;
    }
    if (session->identity.recording && !text_equal(point->recording, session->identity.recording)) {
        mem_replace(&point->recording, session->identity.recording);
        sweep_save(runner->sweep);
    }
    tell_of_wrong_branch(runner);
    if (session->finished && session->error.status == STATUS_CLUSTER) {
        look_again(runner, &session->error);
    } else if (session->finished && session->error.status) {
        give_up(runner, RESULT_INCOMPLETE, session->error.message);
    } else if (session->finished && !session->status.retry_due) {
        point_judge_ended(point, session->run);
        finish(runner);
    } else if (live && !job_verdict(job) && !session_backlog(session, NULL)) {
        judge_running(runner);
    }
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct runner *runner = context;
    (void)event;
    if (!timer_waiting(&runner->next))
        timer_start(&runner->next, session->loop, JUDGE_AFTER, judge, runner);
}

static void attach(struct runner *runner, const char *kind, const char *name, unsigned flags)
{
    struct sweep_work *work = runner->sweep->work;
    struct error error = {0};
    char *source = mem_printf("%s/%s", kind, name);
    runner->session = session_open(work->loop, &work->settings, source, flags, &error);
    free(source);
    if (runner->session) {
        session_listen(runner->session, on_session, runner);
        on_session(runner, runner->session, SESSION_CHANGED);
    } else if (flags & SESSION_FOLLOW) { /* a kubeconfig or a format file that is being edited, perhaps */
        look_again(runner, &error);
    } else {
        give_up(runner, RESULT_INCOMPLETE, error.message);
    }
}

/* ---- Finding or making the Job ---- */

static void take_job(struct runner *runner, const cJSON *job)
{
    struct sweep_point *point = runner->point;
    runner->failures = 0;
    if (point->state == POINT_ENDING && (!job_verdict(job) || json_text(job, "metadata.deletionTimestamp"))) {
        remove_job(runner, job);
        return;
    }
    if (point->state == POINT_CREATING)
        say(runner, mem_strdup("started"));
    /* One that was to be ended has ended by itself, so its own outcome stands. */
    point->result = RESULT_NONE;
    mem_replace(&point->reason, NULL);
    mem_replace(&point->failure_kind, NULL);
    mem_replace(&point->uid, json_text_or(job, "metadata.uid", ""));
    if (enter(runner, POINT_RUNNING))
        attach(runner, "job", point->job, SESSION_FOLLOW);
}

static void on_created(void *context, struct kube_reply *reply)
{
    struct runner *runner = context;
    runner->call = NULL;
    if (reply->ok)
        take_job(runner, reply->json);
    else if (reply->error.status == STATUS_CLUSTER || reply->status == 409)
        look_again(runner, &reply->error);
    else
        give_up(runner, RESULT_FAILED, reply->error.message);
}

static void create_job(struct runner *runner)
{
    struct error error = {0};
    char *path = sweep_manifest_path(runner->sweep, runner->point);
    cJSON *job = json_load(path, &error);
    if (job)
        runner->call = kube_send(runner->sweep->work->kube,
                                 &(struct kube_request){"POST", "jobs", .query = "fieldValidation=Strict", .body = job,
                                                        .done = on_created, .context = runner});
    else
        give_up(runner, RESULT_FAILED, error.message);
    cJSON_Delete(job);
    free(path);
}

/* Someone may have recorded it while nothing drove the sweep. */
static void read_recording(struct runner *runner)
{
    const struct sweep_record *record = &runner->sweep->record;
    struct recording *recording =
        recording_find_newest(record->context, record->server, record->namespace, runner->point->job, NULL);
    if (recording && text_equal(recording->job_uid, runner->point->uid))
        attach(runner, "run", recording->id, 0);
    else
        give_up(runner, RESULT_INCOMPLETE, "its Job is gone, and was not recorded");
    recording_close(recording);
}

static bool is_own(const struct runner *runner, const cJSON *job)
{
    const cJSON *label = cJSON_GetObjectItemCaseSensitive(json_at(job, "metadata.labels"), SWEEP_ID_LABEL);
    return runner->point->uid ? text_equal(json_text(job, "metadata.uid"), runner->point->uid)
                              : text_equal(json_text(label, ""), runner->sweep->record.id);
}

static void on_job(void *context, struct kube_reply *reply)
{
    struct runner *runner = context;
    runner->call = NULL;
    if (!reply->ok && reply->status != 404)
        look_again(runner, &reply->error);
    else if (reply->ok && is_own(runner, reply->json))
        take_job(runner, reply->json);
    else if (runner->point->state == POINT_ENDING)
        finish(runner);
    else if (runner->point->state == POINT_RUNNING)
        read_recording(runner);
    else if (reply->ok)
        give_up(runner, RESULT_FAILED, "another Job has its name, and is left alone");
    else if (runner->sweep->work->stopping)
        give_up(runner, RESULT_CANCELLED, "the sweep was stopped first");
    else
        create_job(runner);
}

static void look(void *context)
{
    struct runner *runner = context;
    runner->call = kube_get(runner->sweep->work->kube, "jobs", runner->point->job, on_job, runner);
}

struct runner *runner_start(struct sweep *sweep, struct sweep_point *point)
{
    struct runner *runner = mem_alloc(sizeof *runner);
    *runner = (struct runner){sweep, point};
    if (point->state == POINT_QUEUED && sweep->work->stopping)
        give_up(runner, RESULT_CANCELLED, "the sweep was stopped first");
    else if (point->state != POINT_QUEUED || enter(runner, POINT_CREATING))
        timer_start(&runner->next, sweep->work->loop, 0, look, runner);
    return runner;
}

const struct sweep_point *runner_point(const struct runner *runner)
{
    return runner->point;
}

void runner_free(struct runner *runner)
{
    stop_work(runner);
    free(runner->trouble);
    free(runner);
}
