#include "source/tap/tap.h"

#include <math.h>

#include "kube/client.h"
#include "kube/exec.h"
#include "source/tap/sampler.h"
#include "source/tap/tap_files.h"
#include "source/tap/tap_wire.h"

#define HEARTBEAT (5 * SECOND) /* the script allows three of these */
#define MAX_QUIET_BEATS 12
#define FIRST_RETRY (500 * MILLISECOND)
#define LAST_RETRY (15 * SECOND)
#define EXPLAIN_AFTER (4 * SECOND) /* between tries */
#define SNAPSHOT_LIMIT (10 * SECOND)
#define BURSTS "updates may come in bursts, as the Job's grep holds lines back"

struct tap {
    struct session *session;
    struct tap_target target; /* its strings are the two below */
    char *pod, *container;

    struct kube_exec *exec;
    struct timer timer; /* the next heartbeat, the next try, or a snapshot's end */
    nanos retry_after;
    int quiet_beats;
    bool script_ended;

    struct tap_wire wire;
    struct tap_files files;
    struct sampler sampler;
    nanos clock_offset; /* the node's clock less this machine's */

    /* What the current record's body is. */
    struct tap_file *file;
    nanos stamp; /* for that file's lines */
    bool sampling;
};

static void connect_tap(void *context);

/* NULL says that it is on, and "" that it is off with nothing to tell. */
static void set_status(struct tap *tap, const char *why_off)
{
    struct session *session = tap->session;
    free(session->status.tap_note);
    session->status.tap_on = !why_off;
    session->status.tap_note = why_off && *why_off ? mem_printf("%s: " BURSTS, why_off) : NULL;
    if (why_off)
        session->probe = NULL;
    session_wake(session);
}

/* ---- Records ---- */

static nanos node_now(const struct tap *tap)
{
    return clock_wall() + tap->clock_offset;
}

/* From `date +%s.%N`. Some know no %N, and then the instant is only known to the second. 0 if unknown. */
static nanos read_instant(struct slice word, bool *precise)
{
    const char *dot = word.length ? memchr(word.data, '.', word.length) : NULL;
    double seconds = slice_number(word);
    *precise = dot && dot < word.data + word.length - 1 && !isnan(seconds);
    if (!*precise && dot)
        seconds = slice_number((struct slice){word.data, (size_t)(dot - word.data)});
    return seconds > 0 && seconds < 7e9 ? (nanos)(seconds * (double)SECOND) : 0;
}

static int next_pid(struct slice *arguments)
{
    double pid = slice_number(slice_next_word(arguments));
    return pid > 0 && pid < 1e9 ? (int)pid : 0;
}

static void take_hello(struct tap *tap, struct slice arguments)
{
    bool precise;
    tap->sampler.script = next_pid(&arguments);
    tap->sampler.page_size = slice_number(slice_next_word(&arguments));
    nanos there = read_instant(slice_next_word(&arguments), &precise), here = clock_wall();
    bool agrees = !there || (!precise && here >= there && here < there + 2 * SECOND);
    tap->clock_offset = agrees ? 0 : there + (precise ? 0 : SECOND / 2) - here;
    set_status(tap, NULL);
}

static void take_open(struct tap *tap, struct slice arguments)
{
    bool precise;
    int tee = next_pid(&arguments);
    struct slice how = slice_next_word(&arguments);
    nanos written = read_instant(slice_next_word(&arguments), &precise), now = node_now(tap);
    tap_files_open(&tap->files, tee, how, slice_trim(arguments));
    struct tap_file *file = tap_files_find(&tap->files, tee);
    if (file)
        file->written = written && now - written > (precise ? 0 : 2 * SECOND) ? written : 0;
}

/* Lines are stamped on arrival, but those that were already in a file when it was opened get its time of writing:
 * an attach to a run that has been hung for an hour must not make it look alive. */
static void take_data(struct tap *tap, struct tap_file *file)
{
    struct session_status *status = &tap->session->status;
    nanos now = node_now(tap);
    tap->file = file;
    tap->stamp = file->written ? MIN_OF(file->written, now) : now;
    file->written = 0;
    nanos at = clock_steady() - (now - tap->stamp);
    status->last_line_at = status->last_line_at ? MAX_OF(status->last_line_at, at) : at;
}

static void take_sample(struct tap *tap)
{
    sampler_end(&tap->sampler, clock_steady());
    tap->session->probe = &tap->sampler.probe;
    tap->retry_after = 0;
    set_status(tap, NULL);
}

static void flush(struct tap *tap)
{
    if (tap->file)
        tap_files_flush(&tap->files, tap->file);
}

static void on_record(void *context, struct slice word, struct slice arguments)
{
    struct tap *tap = context;
    flush(tap);
    tap->file = NULL;
    tap_files_take_over(&tap->files);
    tap->sampling = slice_is(word, "sample") || slice_is(word, "about");
    if (slice_is(word, "data") || slice_is(word, "close")) {
        struct tap_file *file = tap_files_find(&tap->files, next_pid(&arguments));
        if (file && slice_is(word, "data"))
            take_data(tap, file);
        else if (file)
            tap_files_finish(&tap->files, file, node_now(tap));
    } else if (slice_is(word, "hello")) {
        take_hello(tap, arguments);
    } else if (slice_is(word, "open")) {
        take_open(tap, arguments);
    } else if (slice_is(word, "sample")) {
        sampler_begin(&tap->sampler, slice_number(slice_trim(arguments)));
    } else if (slice_is(word, "memory")) {
        sampler_memory(&tap->sampler, arguments);
    } else if (slice_is(word, "captures")) {
        sampler_captures(&tap->sampler, arguments);
    } else if (slice_is(word, "sampled")) {
        take_sample(tap);
    } else if (slice_is(word, "end")) {
        tap->script_ended = true;
    }
}

static void on_body(void *context, struct slice text, bool ends_line)
{
    struct tap *tap = context;
    if (tap->file)
        tap_files_add(&tap->files, tap->file, text, ends_line, tap->stamp);
    else if (tap->sampling && text.length)
        sampler_line(&tap->sampler, text);
}

/* ---- The connection ---- */

static void hang_up(struct tap *tap)
{
    kube_exec_free(tap->exec);
    timer_stop(&tap->timer);
    tap->exec = NULL;
    tap->file = NULL;
    tap->sampling = tap->script_ended = false;
    tap->session->probe = NULL;
    sampler_free(&tap->sampler);
    vec_each (file, &tap->files.list)
        file->open = false;
}

static void end_snapshot(void *context)
{
    struct tap *tap = context;
    hang_up(tap);
    tap->target.done(tap->target.context);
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
    tap_wire_feed(&tap->wire, bytes);
    flush(tap);
    if (tap->script_ended && tap->target.done)
        end_snapshot(tap);
    else if (tap->script_ended)
        try_again(tap, "the tap's script stopped, and will be started again");
}

/* No permission, or no shell, will not change during the run. */
static bool is_lasting(const struct kube_exec_result *result)
{
    const char *message = result->error.message;
    return result->http_status == 403 || result->exit_code == 126 || result->exit_code == 127 ||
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
    timer_start(&tap->timer, tap->session->loop, HEARTBEAT, on_heartbeat, tap);
    /* Reading /proc can block on a stuck process. Another script would only block beside this one. */
    if (++tap->quiet_beats == MAX_QUIET_BEATS)
        set_status(tap, "the tap has stalled in the container");
}

static void connect_tap(void *context)
{
    struct tap *tap = context;
    strings words = {0};
    tap_wire_begin(&tap->wire, tap->target.done, &words);
    vec_each (file, &tap->files.list) {
        if (file->finished)
            continue;
        vec_push(&words, mem_printf("%d", MAX_OF(file->tee, 0)));
        strings_add(&words, file->path);
    }
    vec_push(&words, NULL);
    struct kube_exec_request request = {.pod = tap->pod,
                                        .container = tap->container,
                                        .command = (const char *const *)words.items,
                                        .input = true,
                                        .output = on_output,
                                        .done = on_done,
                                        .context = tap};
    tap->exec = kube_exec_start(tap->target.kube, &request);
    tap->quiet_beats = 0;
    strings_free(&words);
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
    tap->wire = (struct tap_wire){.record = on_record, .body = on_body, .context = tap};
    const char *why_off = session->settings->no_tap      ? "the tap is off (--no-tap)"
                          : kube_read_only(target->kube) ? "the tap is off (read-only)"
                                                         : NULL;
    tap_files_load(&tap->files, session, target->directory, !why_off);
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
    tap->session->status.tap_on = false;
    mem_replace(&tap->session->status.tap_note, NULL);
    tap_files_take_over(&tap->files);
    tap_files_free(&tap->files);
    tap_wire_free(&tap->wire);
    free(tap->pod);
    free(tap->container);
    free(tap);
}

void tap_add_recorded(struct session *session, const char *directory)
{
    struct tap_files files;
    tap_files_load(&files, session, directory, false);
    tap_files_free(&files);
}
