#include "source/pod/pod_log.h"

#include "kube/watch.h"
#include "source/pod/container_life.h"
#include "source/pod/log_lag.h"
#include "source/pod/log_probe.h"
#include "source/pod/pod_merge.h"
#include "store/pod_lines.h"

#define FIRST_PROBE (5 * SECOND) /* of silence, after which the stream is checked; it doubles up to the next */
#define LAST_PROBE (20 * SECOND)
#define DRAIN (2 * SECOND)       /* of silence, after which a stream that should have more is given up */
#define READ_STALL (15 * SECOND) /* the same for a read that does not follow */
#define MOMENT (3 * SECOND)      /* too short for a log to be rotated, and long enough to read its backlog */
#define LOCK_RETRY (3 * MILLISECOND)
#define POLL_EVERY (2 * SECOND)
#define POLLS_PER_TRY 30 /* before following is tried again */
#define RESTARTED "the container has been restarted, and its log is gone"
#define ROTATED "the node rotated the log before rftop could read on"
#define FELL_BEHIND "rftop fell behind while the node rotated the log"
#define FEW_TRIES 3
#define MANY_TRIES 10 /* about a minute: enough for a kubelet to restart */

enum request_kind {
    REQUEST_FOLLOW,
    REQUEST_SO_FAR, /* of a running container */
    REQUEST_FINAL,  /* of one that has ended */
};

/* One request, and what has come of it that is not stored yet. */
struct reply {
    enum request_kind kind;
    struct kube_call *call; /* NULL once it has ended */
    struct kube_reply end;  /* then its `ok`, `status` and `error` */
    struct pod_lines partial;
    struct buf lines;
    struct log_lag lag;
    nanos resumes; /* while CHECKING: the stamp after the jump */
};

struct pod_log {
    struct pod_log_spec spec;
    struct pod_log_status status;
    char *pod, *container;
    struct container_life life;
    struct pod_merge merge;
    struct reply reply;
    struct log_probe probe;
    struct timer timer; /* the current state's */

    struct buf tail; /* the unterminated end of the last good reply */
    uint64_t tail_cursor;
    char *cut_short; /* while CONCLUDING: why the end was not reached, or NULL */
    nanos probe_after, probed_stamp, vouched;
    unsigned failures, refusals, replies, polls;
    bool watched_start; /* it is being read from its first moment, so nothing can have been rotated */
    bool intact;        /* a stream ran to a clean end, and nothing has gone wrong since */
    bool superseded;    /* it is the kubelet's previous attempt by now */
    bool complained;    /* the last reply had the kubelet's error in it, so the next one's start proves nothing */
};

static void on_timer(void *context);

static bool is_followed(const struct pod_log *log)
{
    return log->spec.mode == POD_LOG_FOLLOW;
}

static bool has_ended(const struct pod_log *log)
{
    return log->life.phase >= CONTAINER_ENDED;
}

static void tell(const struct pod_log *log, loop_callback *callback)
{
    if (callback)
        callback(log->spec.context);
}

/* Leaving a state ends its timer and its probe. */
static void enter(struct pod_log *log, enum pod_log_state state)
{
    timer_stop(&log->timer);
    log_probe_cancel(&log->probe);
    log->status.state = state;
}

static void enter_for(struct pod_log *log, enum pod_log_state state, nanos duration)
{
    enter(log, state);
    timer_start(&log->timer, kube_loop(log->spec.kube), duration, on_timer, log);
}

static void hang_up(struct pod_log *log)
{
    kube_cancel(log->reply.call);
    pod_lines_free(&log->reply.partial);
    buf_free(&log->reply.lines);
    log->reply = (struct reply){0};
}

static void pause_for(struct pod_log *log, nanos delay)
{
    hang_up(log);
    enter_for(log, POD_LOG_PAUSED, delay);
    log->status.retry_at = log->timer.due;
}

static void await_lines(struct pod_log *log)
{
    bool following = log->reply.kind == REQUEST_FOLLOW;
    enter_for(log, POD_LOG_READING, !following ? READ_STALL : has_ended(log) ? DRAIN : log->probe_after);
}

static void note_lines(struct pod_log *log, bool just_written)
{
    nanos age = just_written ? 0 : MAX_OF(clock_wall() - log->merge.last, 0), at = clock_steady() - age;
    if (log->merge.last && (!log->status.last_line_at || at > log->status.last_line_at))
        log->status.last_line_at = at;
    log->status.detached = log->merge.detached;
}

/* ---- Ending and failing ---- */

static void finish(struct pod_log *log, const struct error *error)
{
    pod_log_stop(log);
    note_lines(log, false);
    log->spec.done(log->spec.context, error);
}

/* There will be no more requests. `cut_short` says why the end was not reached, or is NULL. */
static void conclude(struct pod_log *log, const char *cut_short)
{
    mem_replace(&log->cut_short, cut_short);
    hang_up(log);
    enter_for(log, POD_LOG_CONCLUDING, 0);
}

static void store_the_end(struct pod_log *log)
{
    bool reached_end = !log->cut_short;
    if (log->tail.length && (reached_end || log->intact) && pod_merge_lock(&log->merge)) {
        log->merge.cursor = log->tail_cursor; /* later requests may have failed */
        log->merge.matched = log->merge.matched || !reached_end;
        pod_merge_take(&log->merge, (struct slice){log->tail.data, log->tail.length});
        buf_truncate(&log->tail, 0);
    }
    bool tail_is_due = log->tail.length && (reached_end || log->intact);
    bool goes_on = !is_followed(log) && !has_ended(log); /* whoever stores its next line will see any gap */
    bool gap = !log->intact && !(reached_end && (goes_on || pod_merge_accounted_for(&log->merge)));
    if (tail_is_due || (gap && !pod_merge_lock(&log->merge))) {
        enter_for(log, POD_LOG_CONCLUDING, LOCK_RETRY);
        return;
    }
    if (gap)
        pod_merge_mark_gap(&log->merge, reached_end ? ROTATED : log->cut_short);
    finish(log, NULL);
}

static void retry(struct pod_log *log, const char *why)
{
    mem_replace(&log->status.trouble, why);
    pause_for(log, log->life.phase == CONTAINER_GONE ? 0 : watch_backoff(log->failures++));
    tell(log, log->spec.changed);
}

/* A refusal is the node's word that it has no such log. It is final for a container that has ended; a cluster that
 * cannot be reached is waited for however long it takes. */
static void fail(struct pod_log *log, int status, struct error error)
{
    bool refusal = status == 200 || status == 204 || status == 400 || status == 404;
    unsigned tries = is_followed(log) && !refusal ? MANY_TRIES : FEW_TRIES;
    bool exhausted = (refusal || status >= 500) && ++log->refusals >= tries;
    log->intact = log->intact && refusal;
    bool given_up = exhausted && (refusal || log->spec.mode != POD_LOG_LAST_CHANCE);
    if (given_up && (has_ended(log) || (status == 404 && !is_followed(log)))) {
        mem_replace(&log->status.lost, error.message);
        conclude(log, error.message);
    } else if ((status == 403 && !log->status.reached) ||
               (!is_followed(log) && (exhausted || (!refusal && status < 500)))) {
        error.status = STATUS_CLUSTER;
        finish(log, &error);
    } else {
        if (refusal)
            tell(log, log->spec.doubt);
        retry(log, error.message);
    }
}

static void fail_with(struct pod_log *log, int status, const char *what, const char *detail)
{
    struct error error = {0};
    error_format(&error, STATUS_CLUSTER, "%s%s", what, detail);
    fail(log, status, error);
}

/* ---- Is a silent stream alive? ---- */

/* An open stream outlives its credentials, so it is kept when the probe is merely turned away. */
static void on_newest_known(void *context, struct kube_reply *reply)
{
    struct pod_log *log = context;
    nanos stamp = log->probe.stamp;
    if (!reply->ok && !reply->unsent && (!reply->status || reply->status >= 500)) {
        tell(log, log->spec.doubt);
        fail(log, reply->status, reply->error);
    } else if (stamp > log->merge.last && stamp != log->probed_stamp) {
        log->probed_stamp = stamp; /* it may be a piece of a long line, which would never compare equal */
        enter_for(log, POD_LOG_STALE, DRAIN);
    } else {
        log->probe_after = MIN_OF(2 * log->probe_after, LAST_PROBE);
        await_lines(log);
    }
}

static void on_silence(struct pod_log *log)
{
    if (log->reply.kind != REQUEST_FOLLOW) {
        fail_with(log, 0, "the cluster stopped sending the log", "");
    } else if (has_ended(log)) {
        pause_for(log, 0);
    } else {
        enter(log, POD_LOG_PROBING);
        log_probe_send(&log->probe, PROBE_NEWEST, on_newest_known);
    }
}

/* ---- Whose log is it? ---- */

/* A request names no attempt, so after a restart it is answered with the next one's log, while the pod's status may not
 * show that for a long time. The kubelet's own idea of the previous attempt settles it. */
static void on_previous_known(void *context, struct kube_reply *reply)
{
    struct pod_log *log = context;
    nanos stamp = log->probe.stamp;
    log->superseded = reply->ok && (stamp ? stamp >= log->life.started_at : !log->spec.attempt && !log->probe.length);
    if (!reply->ok && reply->status != 400) {
        fail(log, reply->status, reply->error);
    } else if (has_ended(log) && !log->superseded) {
        fail_with(log, 400, RESTARTED, "");
    } else {
        log->vouched = log->merge.refused - log->superseded;
        pause_for(log, 0);
    }
}

static void identify(struct pod_log *log)
{
    if (log->superseded) {
        fail_with(log, 400, RESTARTED, "");
        return;
    }
    hang_up(log);
    enter(log, POD_LOG_IDENTIFYING);
    log_probe_send(&log->probe, PROBE_PREVIOUS, on_previous_known);
}

/* ---- A reply ---- */

/* Even a complete reply may have been cut on its way from the node, so the end is believed when it comes twice. */
static void on_clean_end(struct pod_log *log, const struct buf *tail)
{
    bool same_tail = tail->length == log->tail.length && !memcmp(buf_text(tail), buf_text(&log->tail), tail->length);
    buf_truncate(&log->tail, 0);
    buf_add(&log->tail, buf_text(tail), tail->length);
    log->tail_cursor = log->merge.cursor;
    log->refusals = 0;
    log->replies++;
    mem_replace(&log->status.trouble, NULL);
    if (log->reply.kind == REQUEST_FINAL && log->replies > 1 && !log->merge.added && same_tail) {
        log->status.whole = true;
        conclude(log, NULL);
    } else if (!is_followed(log) && !has_ended(log)) {
        buf_truncate(&log->tail, 0);
        conclude(log, NULL);
    } else {
        if (log->reply.kind == REQUEST_FOLLOW)
            log->intact = (log->intact || pod_merge_accounted_for(&log->merge)) && !log_lag_is_behind(&log->reply.lag);
        if (log->failures >= 2)
            tell(log, log->spec.doubt);
        pause_for(log, has_ended(log)        ? 50 * MILLISECOND
                       : log->status.polling ? POLL_EVERY
                                             : watch_backoff(log->failures++));
        tell(log, log->spec.changed);
    }
}

static void end_reply(struct pod_log *log)
{
    struct reply *reply = &log->reply;
    struct buf tail = {0}, complaint = {0};
    pod_lines_end(&reply->partial, &tail, &complaint);
    log->complained = reply->end.ok && complaint.length;
    if (reply->lag.opened_at && clock_steady() - reply->lag.opened_at > READ_STALL)
        log->failures = log->refusals = 0;
    if (!reply->end.ok) {
        fail(log, reply->end.status, reply->end.error);
    } else if (reply->end.status == 204) {
        fail_with(log, 204, "the pod is on no node", "");
    } else if (reply->kind == REQUEST_FOLLOW && strstr(buf_text(&complaint), "fsnotify")) {
        mem_replace(&log->status.polling, complaint.data);
        log->polls = POLLS_PER_TRY;
        pause_for(log, 0);
        tell(log, log->spec.changed);
    } else if (complaint.length) {
        fail_with(log, 200, "the node could not read the log: ", complaint.data);
    } else {
        on_clean_end(log, &tail);
    }
    buf_free(&tail);
    buf_free(&complaint);
}

/* If the node's current file still has the line before the jump, there has been no rotation since. */
static void on_oldest_known(void *context, struct kube_reply *answer)
{
    struct pod_log *log = context;
    struct reply *reply = &log->reply;
    if (!answer->ok || !log->probe.stamp || log->probe.stamp > reply->lag.stamp)
        pod_merge_expect_gap(&log->merge, reply->resumes, FELL_BEHIND);
    log_lag_accept(&reply->lag);
    enter_for(log, POD_LOG_HELD, 0);
}

/* Stores the lines that have come, as far as it can now, and then sees to the reply's end if that has come too. */
static void store_lines(struct pod_log *log)
{
    struct reply *reply = &log->reply;
    struct slice lines = {buf_text(&reply->lines), reply->lines.length};
    size_t added = log->merge.added;
    enum merge_result result = MERGE_OK;
    if (lines.length && !pod_merge_lock(&log->merge)) {
        enter_for(log, POD_LOG_HELD, LOCK_RETRY);
        return;
    }
    if (lines.length) {
        if (reply->kind == REQUEST_FOLLOW)
            lines.length = log_lag_scan(&reply->lag, lines, clock_steady(), &reply->resumes);
        result = pod_merge_take(&log->merge, lines);
        buf_drop_front(&reply->lines, lines.length);
    }
    if (log->merge.added > added) {
        log->failures = log->refusals = 0;
        buf_truncate(&log->tail, 0);
        mem_replace(&log->status.trouble, NULL);
    }
    /* Past the backlog, arrival says more than a stamp does: the two clocks may differ. */
    bool settled = reply->kind == REQUEST_FOLLOW && clock_steady() - reply->lag.opened_at > MOMENT;
    note_lines(log, settled && log->merge.added > added);
    if (settled)
        mem_replace(&log->status.polling, NULL);
    tell(log, log->spec.changed);
    if (result == MERGE_REPLAYED) {
        pause_for(log, 0);
    } else if (result == MERGE_FOREIGN) {
        identify(log);
    } else if (reply->lines.length) {
        enter(log, POD_LOG_CHECKING);
        log_probe_send(&log->probe, PROBE_OLDEST, on_oldest_known);
    } else if (reply->call) {
        buf_free(&reply->lines);
        await_lines(log);
    } else {
        end_reply(log);
    }
}

static bool is_holding_lines(const struct pod_log *log)
{
    return log->status.state == POD_LOG_HELD || log->status.state == POD_LOG_CHECKING;
}

static void on_data(void *context, struct slice bytes)
{
    struct pod_log *log = context;
    if (log->status.state == POD_LOG_REQUESTED) {
        log->reply.lag.opened_at = clock_steady();
        log->status.reached = true;
        if (log->status.trouble && !log->complained) {
            mem_replace(&log->status.trouble, NULL);
            tell(log, log->spec.doubt);
        }
    }
    log->probe_after = FIRST_PROBE;
    pod_lines_feed(&log->reply.partial, bytes, &log->reply.lines);
    if (!is_holding_lines(log))
        store_lines(log);
}

static void on_done(void *context, struct kube_reply *end)
{
    struct pod_log *log = context;
    log->reply.call = NULL;
    log->reply.end = (struct kube_reply){.ok = end->ok, .status = end->status, .error = end->error};
    if (!is_holding_lines(log))
        end_reply(log);
}

static void send_request(struct pod_log *log)
{
    const struct container_life *life = &log->life;
    struct buf query = {0};
    nanos since = pod_merge_begin(&log->merge);
    bool young = log->watched_start || clock_wall() - life->started_at < MOMENT;
    log->merge.started = young ? 0 : life->started_at;
    log->merge.vouched = !life->restartable ? 0
                         : has_ended(log)   ? (life->finished_at ? life->finished_at + SECOND : 0)
                                            : MAX_OF(log->vouched, life->started_at + SECOND);
    log->watched_start = false;
    log->reply.kind = has_ended(log)                                        ? REQUEST_FINAL
                      : is_followed(log) && !log->polls && !log->superseded ? REQUEST_FOLLOW
                                                                            : REQUEST_SO_FAR;
    log->polls -= log->polls > 0;
    note_lines(log, false);
    log_probe_add_query(&query, log->container);
    buf_add_text(&query, log->reply.kind == REQUEST_FOLLOW ? "&follow=true" : log->superseded ? "&previous=true" : "");
    if (since) {
        buf_add_text(&query, "&sinceTime=");
        http_add_escaped(&query, timestamp_format_seconds(since).text, false);
    }
    enter(log, POD_LOG_REQUESTED);
    log->reply.call = kube_send(log->spec.kube, &(struct kube_request){.resource = "pods/log",
                                                                       .name = log->pod,
                                                                       .query = buf_text(&query),
                                                                       .data = on_data,
                                                                       .done = on_done,
                                                                       .context = log});
    buf_free(&query);
}

static void end_pause(struct pod_log *log)
{
    enum container_phase phase = log->life.phase;
    if (phase == CONTAINER_NEVER_RAN || (phase == CONTAINER_WAITING && !is_followed(log))) {
        log->status.whole = phase == CONTAINER_NEVER_RAN;
        finish(log, NULL);
    } else if (phase == CONTAINER_GONE || log->life.later_attempts > 1) {
        log->status.whole = true;
        conclude(log, "the log went with its container before rftop could read to the end");
    } else if (phase == CONTAINER_WAITING) {
        log->watched_start = true;
        enter(log, POD_LOG_UNSTARTED);
    } else if (pod_merge_lock(&log->merge)) {
        send_request(log);
    } else {
        enter_for(log, POD_LOG_PAUSED, LOCK_RETRY);
    }
}

static void on_timer(void *context)
{
    struct pod_log *log = context;
    switch (log->status.state) {
    case POD_LOG_PAUSED:
        end_pause(log);
        break;
    case POD_LOG_READING:
        on_silence(log);
        break;
    case POD_LOG_STALE:
        log->intact = false;
        tell(log, log->spec.doubt);
        retry(log, "the log stream went silent while the pod went on writing");
        break;
    case POD_LOG_HELD:
        store_lines(log);
        break;
    case POD_LOG_CONCLUDING:
        store_the_end(log);
        break;
    default: /* the others have no timer */
        break;
    }
}

void pod_log_update(struct pod_log *log, const cJSON *pod)
{
    enum container_phase before = log->life.phase;
    enum pod_log_state state = log->status.state;
    container_life_update(&log->life, pod, log->container, log->spec.attempt);
    log->superseded = log->superseded || log->life.later_attempts;
    if (log->life.phase == before)
        return;
    log->refusals = 0;
    if (state == POD_LOG_UNSTARTED || state == POD_LOG_PAUSED || state == POD_LOG_IDENTIFYING)
        pause_for(log, 0);
    else if (state == POD_LOG_READING || state == POD_LOG_PROBING || state == POD_LOG_STALE)
        await_lines(log);
}

struct pod_log *pod_log_start(const struct pod_log_spec *spec, const cJSON *pod)
{
    struct pod_log *log = mem_alloc(sizeof *log);
    log->spec = *spec;
    log->pod = mem_strdup(json_text_or(pod, "metadata.name", ""));
    log->container = mem_strdup(spec->container);
    log->probe = (struct log_probe){spec->kube, log->pod, log->container, log};
    log->merge.stream = spec->stream;
    pod_merge_open(&log->merge);
    pod_log_update(log, pod);
    pause_for(log, 0);
    return log;
}

const struct pod_log_status *pod_log_status(const struct pod_log *log)
{
    return &log->status;
}

void pod_log_flush(struct pod_log *log)
{
    if (pod_merge_lock(&log->merge))
        pod_merge_take(&log->merge, slice_of(""));
    log->status.detached = log->merge.detached;
}

void pod_log_stop(struct pod_log *log)
{
    hang_up(log);
    enter(log, POD_LOG_DONE);
    mem_replace(&log->status.trouble, NULL);
}

void pod_log_free(struct pod_log *log)
{
    if (!log)
        return;
    pod_log_stop(log);
    pod_merge_free(&log->merge);
    buf_free(&log->tail);
    free(log->cut_short);
    free(log->status.polling);
    free(log->status.lost);
    free(log->pod);
    free(log->container);
    free(log);
}
