#include "source/pod/pod_log.h"

#include "kube/pod.h"
#include "kube/watch.h"
#include "source/pod/pod_merge.h"
#include "store/pod_lines.h"

#define FIRST_PROBE (5 * SECOND) /* of silence, after which the stream is checked; it doubles up to the next */
#define LAST_PROBE (20 * SECOND)
#define DRAIN (2 * SECOND)       /* of silence, after which a stream that should have more is given up */
#define READ_STALL (15 * SECOND) /* the same for a read that does not follow */
#define MOMENT (3 * SECOND)      /* too short for a log to be rotated, and long enough to read its backlog */
#define POLL_EVERY (2 * SECOND)
#define POLLS_PER_TRY 30 /* before following is tried again */
#define PROBE_BYTES 64
#define RESTARTED "the container has been restarted, and its log is gone"
#define ROTATED "the node rotated the log before rftop could read on"
#define FEW_TRIES 3
#define MANY_TRIES 10 /* about a minute: enough for a kubelet to restart */

struct pod_log {
    struct pod_log_spec spec;
    struct pod_log_state state;
    char *pod, *container;

    /* What the pod's status says. */
    bool started, ended, never_ran, gone, restartable;
    int attempts_since;
    nanos started_at, finished_at;

    struct pod_merge merge;
    struct pod_lines lines;
    struct buf tail; /* the unterminated end of the last good reply */
    uint64_t tail_cursor;
    struct kube_call *call, *probe;
    struct buf probed;
    struct timer next, quiet;
    nanos opened_at, probe_after, probed_stamp, vouched;
    unsigned failures, refusals, replies, polls;
    bool following, final; /* what the current request is */
    bool watched_start;    /* it is being read from its first moment, so nothing can have been rotated */
    bool intact;           /* a stream ran to a clean end, and nothing has gone wrong since */
    bool superseded;       /* it is the kubelet's previous attempt by now */
    bool complained, finished;
};

static void request(void *context);
static void on_quiet(void *context);

static void tell(const struct pod_log *log, loop_callback *callback)
{
    if (callback)
        callback(log->spec.context);
}

static void hang_up(struct pod_log *log)
{
    kube_cancel(log->call);
    kube_cancel(log->probe);
    log->call = log->probe = NULL;
    timer_stop(&log->quiet);
    timer_stop(&log->next);
    pod_lines_free(&log->lines);
}

static void request_after(struct pod_log *log, nanos delay)
{
    hang_up(log);
    timer_start(&log->next, kube_loop(log->spec.kube), delay, request, log);
    log->state.retry_at = log->next.due;
}

static void finish(struct pod_log *log, const struct error *error)
{
    hang_up(log);
    log->finished = true;
    log->state.detached = log->merge.detached;
    mem_replace(&log->state.trouble, NULL);
    log->spec.done(log->spec.context, error);
}

static void note_lines(struct pod_log *log, bool just_written)
{
    nanos age = just_written ? 0 : MAX_OF(clock_wall() - log->merge.last, 0), at = clock_steady() - age;
    if (log->merge.last && (!log->state.last_line_at || at > log->state.last_line_at))
        log->state.last_line_at = at;
    log->state.detached = log->merge.detached;
}

/* There will be no more requests. `why` is what to say if that may have cost lines. */
static void conclude(struct pod_log *log, bool reached_end, const char *why)
{
    if (log->tail.length && (reached_end || log->intact)) {
        log->merge.cursor = log->tail_cursor; /* later requests may have failed */
        log->merge.matched = log->merge.matched || !reached_end;
        pod_merge_take(&log->merge, (struct slice){log->tail.data, log->tail.length});
    }
    bool goes_on = !log->spec.follow && !log->ended; /* whoever stores its next line will see any gap */
    if (!log->intact && !(reached_end && (goes_on || pod_merge_accounted_for(&log->merge))))
        pod_merge_mark_gap(&log->merge, why);
    note_lines(log, false);
    finish(log, NULL);
}

static void retry(struct pod_log *log, const char *why)
{
    mem_replace(&log->state.trouble, why);
    request_after(log, log->gone ? 0 : watch_backoff(log->failures++));
    tell(log, log->spec.changed);
}

/* A refusal is the node's word that it has no such log. It is final for a container that has ended; a cluster that
 * cannot be reached is waited for however long it takes. */
static void fail(struct pod_log *log, int status, const struct error *error)
{
    bool refusal = status == 200 || status == 204 || status == 400 || status == 404;
    unsigned tries = log->spec.follow && !refusal ? MANY_TRIES : FEW_TRIES;
    bool exhausted = (refusal || status >= 500) && ++log->refusals >= tries;
    log->intact = log->intact && refusal;
    bool given_up = exhausted && (refusal || !log->spec.last_chance);
    if (given_up && (log->ended || (status == 404 && !log->spec.follow))) {
        mem_replace(&log->state.lost, error->message);
        conclude(log, false, error->message);
    } else if ((status == 403 && !log->state.reached) ||
               (!log->spec.follow && (exhausted || (!refusal && status < 500)))) {
        struct error fatal = *error;
        fatal.status = STATUS_CLUSTER;
        finish(log, &fatal);
    } else {
        if (refusal)
            tell(log, log->spec.doubt);
        retry(log, error->message);
    }
}

static void fail_with(struct pod_log *log, int status, const char *what, const char *detail)
{
    struct error error = {0};
    error_format(&error, STATUS_CLUSTER, "%s%s", what, detail);
    fail(log, status, &error);
}

static void await_data(struct pod_log *log)
{
    nanos patience = !log->following ? READ_STALL : log->ended ? DRAIN : log->probe_after;
    timer_start(&log->quiet, kube_loop(log->spec.kube), patience, on_quiet, log);
}

/* ---- Is a silent stream alive? ---- */

static void add_query(const struct pod_log *log, struct buf *query)
{
    buf_add_text(query, "timestamps=true&container=");
    http_add_escaped(query, log->container, false);
}

static void on_stale(void *context)
{
    struct pod_log *log = context;
    log->intact = false;
    tell(log, log->spec.doubt);
    retry(log, "the log stream went silent while the pod went on writing");
}

static void on_probe_data(void *context, struct slice bytes)
{
    struct pod_log *log = context;
    buf_add(&log->probed, bytes.data, MIN_OF(bytes.length, PROBE_BYTES - log->probed.length));
}

static nanos take_probed_stamp(struct pod_log *log)
{
    nanos stamp;
    log->probe = NULL;
    return pod_line_stamp((struct slice){buf_text(&log->probed), log->probed.length}, &stamp) ? stamp : 0;
}

/* An open stream outlives its credentials, so it is kept when the probe is merely turned away. */
static void on_probe_done(void *context, struct kube_reply *reply)
{
    struct pod_log *log = context;
    nanos stamp = take_probed_stamp(log);
    if (!reply->ok && !reply->unsent && (!reply->status || reply->status >= 500)) {
        tell(log, log->spec.doubt);
        fail(log, reply->status, &reply->error);
    } else if (stamp > log->merge.last && stamp != log->probed_stamp) {
        log->probed_stamp = stamp; /* it may be a piece of a long line, which would never compare equal */
        timer_start(&log->quiet, kube_loop(log->spec.kube), DRAIN, on_stale, log);
    } else {
        log->probe_after = MIN_OF(2 * log->probe_after, LAST_PROBE);
        await_data(log);
    }
}

/* Asks for the stamp of the newest line. */
static void probe(struct pod_log *log, bool previous, kube_callback *done)
{
    struct buf query = {0};
    add_query(log, &query);
    buf_printf(&query, "&tailLines=1&limitBytes=%d%s", PROBE_BYTES, previous ? "&previous=true" : "");
    buf_truncate(&log->probed, 0);
    log->probe = kube_send(log->spec.kube, &(struct kube_request){.resource = "pods/log",
                                                                  .name = log->pod,
                                                                  .query = buf_text(&query),
                                                                  .timeout = READ_STALL,
                                                                  .data = on_probe_data,
                                                                  .done = done,
                                                                  .context = log});
    buf_free(&query);
}

static void on_quiet(void *context)
{
    struct pod_log *log = context;
    if (!log->following)
        fail_with(log, 0, "the cluster stopped sending the log", "");
    else if (log->ended)
        request_after(log, 0);
    else
        probe(log, false, on_probe_done);
}

/* ---- Whose log is it? ---- */

/* A request names no attempt, so after a restart it is answered with the next one's log, while the pod's status may not
 * show that for a long time. The kubelet's own idea of the previous attempt settles it. */
static void on_previous_known(void *context, struct kube_reply *reply)
{
    struct pod_log *log = context;
    nanos stamp = take_probed_stamp(log);
    log->superseded = reply->ok && (stamp ? stamp >= log->started_at : !log->spec.attempt && !log->probed.length);
    if (!reply->ok && reply->status != 400) {
        fail(log, reply->status, &reply->error);
    } else if (log->ended && !log->superseded) {
        fail_with(log, 400, RESTARTED, "");
    } else {
        log->vouched = log->merge.refused - log->superseded;
        request_after(log, 0);
    }
}

static void on_foreign(struct pod_log *log)
{
    if (log->superseded) {
        fail_with(log, 400, RESTARTED, "");
        return;
    }
    hang_up(log);
    probe(log, true, on_previous_known);
}

/* ---- A reply ---- */

static void on_open(struct pod_log *log)
{
    log->opened_at = clock_steady();
    log->state.reached = true;
    if (log->state.trouble && !log->complained) {
        mem_replace(&log->state.trouble, NULL);
        tell(log, log->spec.doubt);
    }
}

static void on_data(void *context, struct slice bytes)
{
    struct pod_log *log = context;
    struct buf lines = {0};
    size_t added = log->merge.added;
    if (!log->opened_at)
        on_open(log);
    kube_cancel(log->probe);
    log->probe = NULL;
    log->probe_after = FIRST_PROBE;
    await_data(log);
    pod_lines_feed(&log->lines, bytes, &lines);
    enum merge_result result = MERGE_OK;
    if (lines.length)
        result = pod_merge_take(&log->merge, (struct slice){lines.data, lines.length});
    buf_free(&lines);
    if (log->merge.added > added) {
        log->failures = log->refusals = 0;
        buf_truncate(&log->tail, 0);
        mem_replace(&log->state.trouble, NULL);
    }
    /* Past the backlog, arrival says more than a stamp does: the two clocks may differ. */
    bool settled = log->following && clock_steady() - log->opened_at > MOMENT;
    note_lines(log, settled && log->merge.added > added);
    if (settled)
        mem_replace(&log->state.polling, NULL);
    tell(log, log->spec.changed);
    if (result == MERGE_REPLAYED)
        request_after(log, 0);
    else if (result == MERGE_FOREIGN)
        on_foreign(log);
}

/* Even a complete reply may have been cut on its way from the node, so the end is believed when it comes twice. */
static void on_clean_end(struct pod_log *log, bool same_tail)
{
    log->refusals = 0;
    log->replies++;
    mem_replace(&log->state.trouble, NULL);
    if (log->final && log->replies > 1 && !log->merge.added && same_tail) {
        log->state.whole = true;
        conclude(log, true, ROTATED);
    } else if (!log->spec.follow && !log->ended) {
        buf_truncate(&log->tail, 0);
        conclude(log, true, ROTATED);
    } else {
        log->intact = log->intact || (log->following && pod_merge_accounted_for(&log->merge));
        if (log->failures >= 2)
            tell(log, log->spec.doubt);
        request_after(log, log->ended           ? 50 * MILLISECOND
                           : log->state.polling ? POLL_EVERY
                                                : watch_backoff(log->failures++));
        tell(log, log->spec.changed);
    }
}

static void on_done(void *context, struct kube_reply *reply)
{
    struct pod_log *log = context;
    struct buf tail = {0}, complaint = {0};
    log->call = NULL;
    pod_lines_end(&log->lines, &tail, &complaint);
    log->complained = reply->ok && complaint.length;
    if (log->opened_at && clock_steady() - log->opened_at > READ_STALL)
        log->failures = log->refusals = 0;
    if (!reply->ok) {
        fail(log, reply->status, &reply->error);
    } else if (reply->status == 204) {
        fail_with(log, 204, "the pod is on no node", "");
    } else if (log->following && strstr(buf_text(&complaint), "fsnotify")) {
        mem_replace(&log->state.polling, complaint.data);
        log->polls = POLLS_PER_TRY;
        request_after(log, 0);
        tell(log, log->spec.changed);
    } else if (complaint.length) {
        fail_with(log, 200, "the node could not read the log: ", complaint.data);
    } else {
        bool same = tail.length == log->tail.length && memcmp(buf_text(&tail), buf_text(&log->tail), tail.length) == 0;
        buf_truncate(&log->tail, 0);
        buf_add(&log->tail, buf_text(&tail), tail.length);
        log->tail_cursor = log->merge.cursor;
        on_clean_end(log, same);
    }
    buf_free(&tail);
    buf_free(&complaint);
}

static void send_request(struct pod_log *log)
{
    struct buf query = {0};
    nanos since = pod_merge_begin(&log->merge);
    bool young = log->watched_start || clock_wall() - log->started_at < MOMENT;
    log->merge.started = young ? 0 : log->started_at;
    log->merge.vouched = !log->restartable ? 0
                         : log->ended      ? (log->finished_at ? log->finished_at + SECOND : 0)
                                           : MAX_OF(log->vouched, log->started_at + SECOND);
    log->watched_start = false;
    log->final = log->ended;
    log->following = log->spec.follow && !log->ended && !log->polls && !log->superseded;
    log->polls -= log->polls > 0;
    log->opened_at = 0;
    note_lines(log, false);
    add_query(log, &query);
    buf_add_text(&query, log->following ? "&follow=true" : log->superseded ? "&previous=true" : "");
    if (since) {
        buf_add_text(&query, "&sinceTime=");
        http_add_escaped(&query, timestamp_format_seconds(since).text, false);
    }
    log->call = kube_send(log->spec.kube, &(struct kube_request){.resource = "pods/log",
                                                                 .name = log->pod,
                                                                 .query = buf_text(&query),
                                                                 .data = on_data,
                                                                 .done = on_done,
                                                                 .context = log});
    buf_free(&query);
}

static void request(void *context)
{
    struct pod_log *log = context;
    if (log->never_ran || (!log->started && (log->gone || !log->spec.follow) && !log->ended)) {
        log->state.whole = log->never_ran;
        finish(log, NULL);
    } else if (log->gone || log->attempts_since > 1) {
        log->state.whole = true;
        conclude(log, false, "the log went with its container before rftop could read to the end");
    } else if (log->started || log->ended) {
        send_request(log);
    } else {
        log->watched_start = true;
    }
}

void pod_log_update(struct pod_log *log, const cJSON *pod)
{
    bool had_started = log->started, had_ended = log->ended, was_gone = log->gone;
    struct ending ending = {0};
    if (pod) {
        const cJSON *state = pod_attempt_state(pod, log->container, log->spec.attempt);
        nanos started_at = MAX_OF(pod_time(state, "running.startedAt"), pod_time(state, "terminated.startedAt"));
        log->ended = pod_attempt_ending(pod, log->container, log->spec.attempt, &ending) || log->ended;
        log->started = log->started || json_at(state, "running") || json_at(state, "terminated");
        log->never_ran = ending.never_started && !log->state.reached;
        log->started_at = started_at ? started_at : log->started_at;
        log->finished_at = ending.time;
        log->attempts_since = MAX_OF(pod_attempt(pod, log->container) - log->spec.attempt, 0);
        log->superseded = log->superseded || log->attempts_since;
        log->restartable = !text_equal(json_text(pod, "spec.restartPolicy"), "Never");
    } else {
        log->gone = log->ended = true;
        log->never_ran = !log->started;
    }
    if (log->finished || (log->started == had_started && log->ended == had_ended && log->gone == was_gone))
        return;
    log->refusals = 0;
    if (!log->call) {
        request_after(log, 0);
    } else if (log->opened_at) {
        kube_cancel(log->probe);
        log->probe = NULL;
        await_data(log);
    }
}

struct pod_log *pod_log_start(const struct pod_log_spec *spec, const cJSON *pod)
{
    struct pod_log *log = mem_alloc(sizeof *log);
    log->spec = *spec;
    log->pod = mem_strdup(json_text_or(pod, "metadata.name", ""));
    log->container = mem_strdup(spec->container);
    log->merge.stream = spec->stream;
    pod_merge_begin(&log->merge); /* before anyone reads the half line that a killed writer may have left */
    pod_log_update(log, pod);
    request_after(log, 0);
    return log;
}

const struct pod_log_state *pod_log_state(const struct pod_log *log)
{
    return &log->state;
}

void pod_log_flush(struct pod_log *log)
{
    pod_merge_take(&log->merge, slice_of(""));
    log->state.detached = log->merge.detached;
}

void pod_log_free(struct pod_log *log)
{
    if (!log)
        return;
    hang_up(log);
    pod_merge_free(&log->merge);
    buf_free(&log->tail);
    buf_free(&log->probed);
    free(log->state.trouble);
    free(log->state.polling);
    free(log->state.lost);
    free(log->pod);
    free(log->container);
    free(log);
}
