#include "analysis/pods.h"

#include <signal.h>
#include <stdio.h>

#include "analysis/faults.h"
#include "analysis/hang.h"

static bool is_log_of(const struct run_stream *stream, enum container_role role)
{
    return stream->identity.role == STREAM_LOG && stream->identity.container_role == role;
}

static bool ended_badly(const struct ending *ending)
{
    return ending->known && (ending->exit_code != 0 || ending->never_started);
}

/* A suspension removes pods in order to make them again, and a Job is not complete until it has made good a bad one.
 * A Job of several pods that stays active after one is deleted will replace it, though its back-off may take minutes.
 */
static bool was_set_aside(const struct run *run, const struct run_stream *stream)
{
    bool awaited = stream->ending.deleted && run->info.job.status == JOB_STATUS_ACTIVE && !run->info.closed &&
                   run_has_several_pods(run);
    return stream->replaced || awaited || text_equal(stream->ending.reason, "Suspended") ||
           (run->info.job.status == JOB_STATUS_COMPLETE && ended_badly(&stream->ending));
}

/* Whether the stream is that log, or one of the pass files that its container wrote. */
static bool belongs_to(const struct run *run, size_t stream, size_t log)
{
    const struct stream_identity *own = &run_stream(run, stream)->identity, *owner = &run_stream(run, log)->identity;
    if (own->role == STREAM_LOG)
        return stream == log;
    return own->pod ? own->pod == owner->pod && own->attempt == owner->attempt : log == RUN_FIRST_LOG;
}

static bool has_only_log(const struct run *run, size_t log)
{
    for (size_t other = 0; other < run_stream_count(run); other++)
        if (other != log && run_stream_is_log(run, other))
            return false;
    return true;
}

/* The run as it would be with one container's lines and ending. Give it to part_free. */
static struct run part_of(const struct run *run, size_t log)
{
    const struct run_stream *stream = run_stream(run, log);
    struct run part = *run;
    bool alone = has_only_log(run, log);
    if (stream->ending.known && !(alone && run->info.ending.known))
        part.info.ending = stream->ending;
    if (run->info.job.status == JOB_STATUS_VANISHED && part.info.ending.exit_code < 0)
        part.info.ending = (struct ending){.exit_code = -1};
    part.info.closed |= stream->ending.known;
    part.info.done = stream->done || (run->info.done && !stream->replaced);
    part.faults.capacity = 0;
    if (alone)
        return part;
    memset(&part.faults, 0, sizeof part.faults);
    vec_each (fault, &run->faults)
        if (belongs_to(run, fault->stream, log))
            vec_push(&part.faults, *fault);
    return part;
}

static void part_free(struct run *part)
{
    if (part->faults.capacity)
        vec_free(&part->faults);
}

static enum outcome outcome_of(const struct run *run, size_t log)
{
    struct run part = part_of(run, log);
    enum outcome outcome = container_outcome(&part);
    part_free(&part);
    return outcome;
}

typedef VEC(size_t) stream_numbers;

/* The benchmark's logs that decide the run. If the run is over and none was left, the last to be set aside does. */
static stream_numbers deciding_logs(const struct run *run)
{
    stream_numbers logs = {0};
    size_t last = SIZE_MAX;
    for (size_t number = 0; number < run_stream_count(run); number++) {
        const struct run_stream *stream = run_stream(run, number);
        if (!is_log_of(stream, CONTAINER_BENCHMARK))
            continue;
        if (!was_set_aside(run, stream))
            vec_push(&logs, number);
        else if (!text_equal(stream->ending.reason, "Suspended"))
            last = number;
    }
    enum job_status job = run->info.job.status;
    if (!logs.count && last != SIZE_MAX &&
        (job == JOB_STATUS_FAILED || (run->info.closed && job != JOB_STATUS_COMPLETE)))
        vec_push(&logs, last);
    return logs;
}

/* The first such container that ended badly and was not made good, in that pod or with NULL in any. */
static const struct run_stream *failed_container(const struct run *run, enum container_role role, const char *pod)
{
    for (size_t number = 0; number < run_stream_count(run); number++) {
        const struct run_stream *stream = run_stream(run, number);
        bool counts = pod ? stream->identity.pod == pod : !was_set_aside(run, stream);
        for (size_t later = number + 1; pod && counts && later < run_stream_count(run); later++) {
            const struct stream_identity *other = &run_stream(run, later)->identity;
            counts = other->pod != pod || other->container != stream->identity.container;
        }
        if (counts && is_log_of(stream, role) && stream->ending.known && stream->ending.exit_code > 0 &&
            !stream->ending.deleted)
            return stream;
    }
    return NULL;
}

const struct ending *run_planned_ending(const struct run *run)
{
    if (ending_is_planned(&run->info.ending))
        return &run->info.ending;
    for (size_t number = 0; number < run_stream_count(run); number++)
        if (ending_is_planned(&run_stream(run, number)->ending))
            return &run_stream(run, number)->ending;
    return NULL;
}

bool run_measured_all(const struct run *run, enum outcome outcome)
{
    return outcome == OUTCOME_SUCCEEDED ||
           (outcome == OUTCOME_STOPPED && text_equal(run_planned_ending(run)->reason, ENDING_MEASURED));
}

enum outcome run_outcome(const struct run *run)
{
    /* Its other pods, and the Job, may fail for the loss of the first that is deleted. */
    if (run_planned_ending(run))
        return run->info.closed ? planned_outcome(run) : OUTCOME_RUNNING;
    if (run->info.job.status == JOB_STATUS_FAILED || failed_container(run, CONTAINER_INIT, NULL))
        return OUTCOME_FAILED;
    stream_numbers logs = deciding_logs(run);
    bool failed = false, succeeded = logs.count > 0;
    vec_each (log, &logs) {
        enum outcome outcome = outcome_of(run, *log);
        failed |= outcome == OUTCOME_FAILED;
        succeeded &= outcome == OUTCOME_SUCCEEDED;
    }
    vec_free(&logs);
    if (failed || !run->info.closed)
        return failed ? OUTCOME_FAILED : OUTCOME_RUNNING;
    if (run->info.job.status == JOB_STATUS_SUSPENDED)
        return OUTCOME_INCOMPLETE;
    return succeeded || run->info.job.status == JOB_STATUS_COMPLETE ? OUTCOME_SUCCEEDED : OUTCOME_INCOMPLETE;
}

static const struct fault *fault_at(const struct run *run, moment when)
{
    size_t count = RUN_COUNT_UNTIL(&run->faults, when);
    return when && count && run->faults.items[count - 1].moment == when ? &run->faults.items[count - 1] : NULL;
}

/* One pod's failure, as a candidate for the run's first cause. */
struct suspect {
    struct diagnosis diagnosis;
    enum { BLAME_NONE, BLAME_FOLLOWED, BLAME_UNCLEAR, BLAME_OWN } blame;
    nanos time;
};

static void weigh(struct suspect *suspect, const struct run *part)
{
    const struct fault *fault = fault_at(part, suspect->diagnosis.moment);
    enum failure_kind kind = suspect->diagnosis.kind;
    bool has_cause = fault && fault->role == FAULT_CAUSE;
    bool aborted = fault && (fault->role == FAULT_SYMPTOM || fault->exit_code == -SIGABRT);
    suspect->time = fault ? fault->time : part->info.ending.time;
    /* A Job that has failed stops its other pods, and ranks whose peer has died say so. */
    if ((kind == FAILURE_KILLED && (!fault || fault->exit_code != -SIGKILL)) ||
        (fault && fault->role == FAULT_SYMPTOM && kind == FAILURE_EXCEPTION))
        suspect->blame = BLAME_FOLLOWED;
    else if (!has_cause && (kind == FAILURE_OTHER || aborted))
        suspect->blame = BLAME_UNCLEAR;
    else
        suspect->blame = BLAME_OWN;
}

static struct suspect suspect_of(const struct run *run, size_t log)
{
    struct run part = part_of(run, log);
    struct suspect suspect = {0};
    if (container_diagnose(&part, &suspect.diagnosis))
        weigh(&suspect, &part);
    suspect.diagnosis.pod_name = run_stream(run, log)->identity.pod;
    part_free(&part);
    return suspect;
}

static bool goes_before(const struct suspect *a, const struct suspect *b)
{
    if (a->blame != b->blame)
        return a->blame > b->blame;
    if (a->time && b->time)
        return a->time < b->time;
    return a->diagnosis.moment && (!b->diagnosis.moment || a->diagnosis.moment < b->diagnosis.moment);
}

/* Ranks in other pods may have said the same, or fallen with it. */
static void describe_other_ranks(const struct run *run, const stream_numbers *logs, struct diagnosis *diagnosis)
{
    struct run all = *run;
    memset(&all.faults, 0, sizeof all.faults);
    vec_each (fault, &run->faults)
        vec_each (log, logs)
            if (belongs_to(run, fault->stream, *log))
                vec_push(&all.faults, *fault);
    const struct fault *cause = fault_at(&all, diagnosis->moment);
    if (cause) {
        fault_describe_repeats(&all, cause, diagnosis->repeats, sizeof diagnosis->repeats);
        fault_describe_victims(&all, cause, diagnosis->rank, diagnosis->victims, sizeof diagnosis->victims);
    }
    part_free(&all);
}

/* Its own error if the rules know one, or else the last thing that it said. */
static void diagnose_init_container(const struct run *run, const struct run_stream *stream, struct diagnosis *diagnosis)
{
    struct run part = part_of(run, (size_t)(stream - run_stream(run, 0)));
    part.info.done = false;
    container_diagnose(&part, diagnosis);
    part_free(&part);
    if (!diagnosis->moment && stream->last_words && diagnosis->kind == FAILURE_OTHER) {
        diagnosis->message = stream->last_words;
        diagnosis->moment = stream->last_words_at;
    } else if (diagnosis->kind == FAILURE_OTHER && !diagnosis->moment) {
        diagnosis->message = "an init container exited with an error, and printed nothing";
    }
    if (diagnosis->kind == FAILURE_OTHER) {
        diagnosis->kind = FAILURE_NOT_STARTED;
        diagnosis->advice = "An init container failed, so the benchmark never ran. Mend that container's command.";
    }
    diagnosis->pass = NO_PASS;
    diagnosis->phase = NULL;
    diagnosis->pod_name = stream->identity.pod;
    diagnosis->before_archiving = false;
    snprintf(diagnosis->pod, sizeof diagnosis->pod, "the init container %.63s ended with exit code %d",
             stream->identity.container ? stream->identity.container : "of the pod", stream->ending.exit_code);
}

/* No benchmark was seen to fail, but Kubernetes says that the Job has. */
static void diagnose_job(const struct run *run, struct diagnosis *diagnosis)
{
    const struct job_condition *job = &run->info.job;
    const struct run_stream *sidecar = failed_container(run, CONTAINER_SIDECAR, NULL);
    bool too_slow = text_equal(job->reason, "DeadlineExceeded");
    diagnosis->kind = too_slow ? FAILURE_KILLED : FAILURE_OTHER;
    diagnosis->message = job->message && *job->message ? job->message : "Kubernetes marked the Job as failed";
    diagnosis->advice = too_slow ? "The Job ran past its activeDeadlineSeconds. Raise that, or do less in one Job."
                                 : "No benchmark's log that rftop has shows why. See `kubectl describe job`.";
    snprintf(diagnosis->pod, sizeof diagnosis->pod, "the Job failed (%.80s)",
             job->reason ? job->reason : "no reason given");
    if (sidecar && !too_slow) {
        diagnosis->pod_name = sidecar->identity.pod;
        diagnosis->advice = "The benchmark did not fail, but another container of its pod did. Read that one's log.";
        snprintf(diagnosis->pod, sizeof diagnosis->pod, "the container %.63s ended with exit code %d",
                 sidecar->identity.container ? sidecar->identity.container : "beside it", sidecar->ending.exit_code);
    }
}

bool run_diagnose(const struct run *run, struct diagnosis *diagnosis)
{
    if (run_planned_ending(run)) {
        *diagnosis = (struct diagnosis){.rank = NO_RANK, .pass = NO_PASS};
        return false;
    }
    const struct run_stream *init = failed_container(run, CONTAINER_INIT, NULL);
    if (init) {
        diagnose_init_container(run, init, diagnosis);
        return true;
    }
    struct suspect first = {.diagnosis = {.rank = NO_RANK, .pass = NO_PASS}};
    stream_numbers logs = deciding_logs(run);
    vec_each (log, &logs) {
        struct suspect suspect = suspect_of(run, *log);
        if (suspect.blame != BLAME_NONE && goes_before(&suspect, &first))
            first = suspect;
    }
    *diagnosis = first.diagnosis;
    if (logs.count > 1)
        describe_other_ranks(run, &logs, diagnosis);
    vec_free(&logs);
    bool job_failed = run->info.job.status == JOB_STATUS_FAILED;
    bool stopped_by_job = first.blame == BLAME_FOLLOWED && text_equal(run->info.job.reason, "DeadlineExceeded");
    if (job_failed && (first.blame == BLAME_NONE || stopped_by_job))
        diagnose_job(run, diagnosis);
    if (!job_failed && first.blame == BLAME_NONE)
        return false;
    bool stopped =
        first.blame == BLAME_FOLLOWED || diagnosis->kind == FAILURE_KILLED || diagnosis->kind == FAILURE_OTHER;
    diagnose_hang(run, stopped, diagnosis);
    return true;
}

pod_outcomes run_pods(const struct run *run)
{
    pod_outcomes pods = {0};
    for (size_t number = 0; number < run_stream_count(run); number++) {
        const struct run_stream *stream = run_stream(run, number);
        const struct stream_identity *identity = &stream->identity;
        if (!identity->pod || !is_log_of(stream, CONTAINER_BENCHMARK))
            continue;
        struct pod_outcome pod = {identity, outcome_of(run, number), was_set_aside(run, stream), -1};
        const struct ending *ending =
            has_only_log(run, number) && run->info.ending.known ? &run->info.ending : &stream->ending;
        pod.exit_code = ending->known ? ending->exit_code : -1;
        if (failed_container(run, CONTAINER_INIT, identity->pod))
            pod.outcome = OUTCOME_FAILED;
        size_t at = 0;
        while (at < pods.count && pods.items[at].identity->pod != identity->pod)
            at++;
        if (at < pods.count) {
            if (identity->attempt >= pods.items[at].identity->attempt)
                pods.items[at] = pod;
            continue;
        }
        vec_push(&pods, pod);
        for (; at && identity->indexed && pods.items[at - 1].identity->index > identity->index; at--)
            pods.items[at] = pods.items[at - 1];
        pods.items[at] = pod;
    }
    return pods;
}

bool run_has_several_pods(const struct run *run)
{
    const char *first = NULL;
    for (size_t number = 0; number < run_stream_count(run); number++) {
        const struct run_stream *stream = run_stream(run, number);
        if (!is_log_of(stream, CONTAINER_BENCHMARK) || !stream->identity.pod)
            continue;
        if (first && first != stream->identity.pod)
            return true;
        first = stream->identity.pod;
    }
    return false;
}
