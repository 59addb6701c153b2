#include "source/tap/tap.h"

#include "kube/client.h"
#include "kube/exec.h"
#include "source/tap/tap_reader.h"
#include "source/tap/tap_takeover.h"
#include "source/tap/tap_watch.h"

#define HEARTBEAT (5 * SECOND) /* the script allows three of these */
#define MAX_QUIET_BEATS 12
#define FIRST_RETRY (500 * MILLISECOND)
#define LAST_RETRY (15 * SECOND)
#define EXPLAIN_AFTER (4 * SECOND) /* between tries */
#define SNAPSHOT_LIMIT (10 * SECOND)
#define LOG_QUIET (600 * MILLISECOND) /* then the log is taken to have brought all that was written before */
#define BURSTS "updates may come in bursts, as the Job's grep holds lines back"

struct tap {
    struct session *session;
    struct tap_target target; /* its strings are the two below */
    char *pod, *container;

    enum tap_mode mode;
    struct kube_exec *exec;
    struct timer timer; /* the next heartbeat, the next try, or a snapshot's end */
    nanos retry_after;
    int quiet_beats;
    bool on, noted; /* it counts in status.taps_on; status.tap_note is its own */

    struct tap_reader reader;
    struct tap_watch watch;
    struct timer release; /* of the files that wait for the log */
    uint64_t log_size;    /* when that was started */
};

static void connect_tap(void *context);

static void set_on(struct tap *tap, bool on)
{
    struct session_status *status = &tap->session->status;
    status->taps_on += on - tap->on;
    status->tap_on = status->taps_on > 0;
    tap->on = on;
}

/* NULL says that it is on, and "" that it is off with nothing to tell. */
static void set_status(struct tap *tap, const char *why_off)
{
    struct session_status *status = &tap->session->status;
    bool has_note = why_off && *why_off;
    if (has_note || tap->noted) {
        free(status->tap_note);
        status->tap_note = has_note ? mem_printf("%s: " BURSTS, why_off) : NULL;
    }
    tap->noted = has_note;
    set_on(tap, !why_off);
    session_wake(tap->session);
}

static void on_release(void *context);

/* A file's pass is found from what the log had said by then, so a new file waits until the log has caught up. */
static void watch_log(struct tap *tap)
{
    tap->log_size = tap->target.log ? stream_size(tap->target.log) : 0;
    tap->reader.held_anew = false;
    timer_start(&tap->release, tap->session->loop, LOG_QUIET, on_release, tap);
}

static void on_release(void *context)
{
    struct tap *tap = context;
    bool quiet = !tap->target.log || stream_size(tap->target.log) == tap->log_size;
    if (quiet && !tap->reader.held_anew && tap->session->status.state == LINK_LIVE)
        tap_reader_release(&tap->reader);
    else
        watch_log(tap);
}

static void hang_up(struct tap *tap)
{
    kube_exec_free(tap->exec);
    timer_stop(&tap->timer);
    tap->exec = NULL;
    tap_reader_reset(&tap->reader);
    set_on(tap, false);
}

static void end_snapshot(void *context)
{
    struct tap *tap = context;
    bool glance = tap->mode == TAP_ONCE && tap->reader.ended && tap_watch_wants_glance(&tap->watch);
    hang_up(tap);
    tap->mode = TAP_GLANCE;
    if (glance)
        timer_start(&tap->timer, tap->session->loop, 0, connect_tap, tap);
    else
        tap_watch_conclude(&tap->watch);
}

static void give_up(struct tap *tap, const char *why)
{
    hang_up(tap);
    set_status(tap, why);
    if (tap->target.done)
        timer_start(&tap->timer, tap->session->loop, 0, end_snapshot, tap);
}

static void try_again(struct tap *tap, const char *why)
{
    give_up(tap, why);
    tap->retry_after = MIN_OF(MAX_OF(2 * tap->retry_after, FIRST_RETRY), LAST_RETRY);
    if (!tap->target.done)
        timer_start(&tap->timer, tap->session->loop, tap->retry_after, connect_tap, tap);
}

static void on_output(void *context, struct slice bytes)
{
    struct tap *tap = context;
    tap->quiet_beats = 0;
    unsigned long samples = tap->reader.samples;
    tap_reader_feed(&tap->reader, bytes);
    if (tap->reader.samples != samples) {
        tap->retry_after = 0;
        set_status(tap, NULL);
        tap_watch_sampled(&tap->watch);
    }
    if (tap->reader.holding && !timer_waiting(&tap->release))
        watch_log(tap);
    if (tap->reader.ended && tap->target.done)
        end_snapshot(tap);
    else if (tap->reader.ended)
        try_again(tap, "the tap's script stopped, and will be started again");
}

/* No permission, no shell, or a proxy's limit on a request's size will not change during the run. */
static bool is_lasting(const struct kube_exec_result *result)
{
    const char *message = result->error.message;
    return result->http_status == 403 || result->http_status == 414 || result->http_status == 431 ||
           result->exit_code == 126 || result->exit_code == 127 ||
           (result->end == KUBE_EXEC_FAILED && strstr(message, "executable file not found"));
}

static void on_done(void *context, const struct kube_exec_result *result)
{
    struct tap *tap = context;
    bool lasting = is_lasting(result);
    /* Every run ends by taking the script down with its container, and a cut is explained where the log's is. */
    if (!lasting && !tap->target.done && tap->retry_after < EXPLAIN_AFTER) {
        try_again(tap, result->end == KUBE_EXEC_BROKEN ? "the tap is reconnecting" : "");
        return;
    }
    char *why = mem_printf("the tap is %s (%s)", lasting || tap->target.done ? "off" : "reconnecting",
                           result->error.status ? result->error.message : "its script missed the heartbeat");
    (lasting ? give_up : try_again)(tap, why);
    free(why);
}

static void on_heartbeat(void *context)
{
    struct tap *tap = context;
    kube_exec_write(tap->exec, "\n", 1);
    timer_start(&tap->timer, tap->session->loop, timer_next_beat(HEARTBEAT), on_heartbeat, tap);
    /* Reading /proc can block on a stuck process. Another script would only block beside this one. */
    if (++tap->quiet_beats == MAX_QUIET_BEATS)
        set_status(tap, "the tap has stalled in the container");
}

static void connect_tap(void *context)
{
    struct tap *tap = context;
    strings arguments = {0};
    struct buf script = {0};
    vec_each (file, &tap->reader.files.list) {
        if (file->finished)
            continue;
        vec_push(&arguments, mem_printf("%d", file->key));
        strings_add(&arguments, file->path);
    }
    tap_wire_begin(&tap->reader.wire, tap->mode, &arguments, &script);
    struct kube_exec_request request = {.pod = tap->pod,
                                        .container = tap->container,
                                        .command = tap_wire_command,
                                        .input = true,
                                        .output = on_output,
                                        .done = on_done,
                                        .context = tap};
    tap->exec = kube_exec_start(tap->target.kube, &request);
    tap->quiet_beats = 0;
    kube_exec_write(tap->exec, script.data, script.length);
    buf_free(&script);
    strings_free(&arguments);
    if (tap->target.done)
        timer_start(&tap->timer, tap->session->loop, SNAPSHOT_LIMIT, end_snapshot, tap);
    else
        timer_start(&tap->timer, tap->session->loop, HEARTBEAT, on_heartbeat, tap);
}

struct tap *tap_start(struct session *session, const struct tap_target *target)
{
    struct tap *tap = mem_alloc(sizeof *tap);
    tap->session = session;
    tap->target = *target;
    tap->pod = mem_strdup(target->pod);
    tap->container = mem_strdup(target->container);
    const char *why_off = session->settings->no_tap      ? "the tap is off (--no-tap)"
                          : kube_read_only(target->kube) ? "the tap is off (read-only)"
                                                         : NULL;
    tap->target.pod = tap->pod;
    tap->target.container = tap->container;
    tap->mode = target->done ? TAP_ONCE : TAP_FOLLOW;
    tap->watch = (struct tap_watch){session, &tap->target, &tap->reader, why_off};
    tap_reader_start(&tap->reader, session, target->log, target->directory, !why_off);
    tap->reader.disk_limit = target->disk_limit;
    if (!target->done)
        tap_watch_start(&tap->watch);
    if (tap->reader.holding)
        watch_log(tap);
    if (why_off)
        give_up(tap, why_off);
    else
        connect_tap(tap);
    return tap;
}

void tap_stop(struct tap *tap)
{
    if (!tap)
        return;
    hang_up(tap);
    tap_watch_stop(&tap->watch);
    timer_stop(&tap->release);
    set_status(tap, "");
    tap_reader_free(&tap->reader);
    free(tap->pod);
    free(tap->container);
    free(tap);
}

void tap_add_recorded(struct session *session, const char *directory, const struct stream *log, bool log_arriving)
{
    struct tap_files files;
    tap_files_load(&files, session, log, directory, false);
    vec_each (file, &files.list)
        fold_hold_stream(session->fold, file->stream->number, log_arriving);
    tap_files_free(&files);
}
