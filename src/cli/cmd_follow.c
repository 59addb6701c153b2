#include <errno.h>
#include <unistd.h>

#include "action/notify/notifier.h"
#include "analysis/diagnosis.h"
#include "analysis/provenance.h"
#include "analysis/resources.h"
#include "analysis/silence.h"
#include "analysis/stats.h"
#include "analysis/summary.h"
#include "cli/headless.h"
#include "cli/output_queue.h"
#include "cli/raw_log.h"
#include "report/events.h"
#include "report/report.h"
#include "report/words.h"
#include "source/baseline.h"
#include "source/open.h"

#define LINES_AT_ONCE 4096
#define SILENCE_CHECK (2 * SECOND)

/* What is said once, and again only when it changes. */
enum topic { TOPIC_LINK, TOPIC_POD, TOPIC_TAP, TOPIC_WARNING, TOPIC_FILE, TOPIC_RETRY, TOPIC_BRANCH, TOPICS };

struct follower {
    struct invocation *invocation;
    struct session *session, *baseline;
    struct notifier *notifier;
    bool raw, stopped;
    struct output_queue out, err;
    struct narrator narrator;
    struct raw_log raw_log;
    moment last_checked;
    char *said[TOPICS];
    enum silence_verdict silence;
    struct resource_alert alerted[RESOURCES]; /* the last that was said of each */
    struct timer again, silence_check;
};

/* News of the connection is not part of the log, so --raw keeps it apart. */
static void say(struct follower *follower, const char *kind, const char *text)
{
    struct output_queue *output = follower->raw ? &follower->err : &follower->out;
    events_add_line(&output->pending, clock_wall(), kind, text);
    output_queue_send(output);
}

static void say_if_changed(struct follower *follower, enum topic topic, const char *text)
{
    static const char *const kinds[] = {"link", "pod", "tap", "warning", "notice", "retry", "warning"};
    if (text && !text_equal(follower->said[topic], text))
        say(follower, kinds[topic], text);
    mem_replace(&follower->said[topic], text);
}

static void say_status(struct follower *follower)
{
    static const char *const states[] = {"connecting", "waiting", "live", "reconnecting", "ended"};
    const struct session_status *status = &follower->session->status;
    const struct session_identity *identity = &follower->session->identity;
    say_if_changed(follower, TOPIC_WARNING, status->warning);
    if (identity->kind != SOURCE_POD)
        return;
    char *branch = provenance_wrong_branch(&follower->session->run->info, identity->manifest);
    say_if_changed(follower, TOPIC_BRANCH, branch);
    free(branch);
    char *link =
        mem_printf("%s%s%s", states[status->state], status->detail ? ": " : "", status->detail ? status->detail : "");
    char *pod = identity->pod ? mem_printf("%s%s%s", identity->pod, identity->recording ? ", recorded as run/" : "",
                                           identity->recording ? identity->recording : "")
                              : NULL;
    say_if_changed(follower, TOPIC_POD, pod);
    say_if_changed(follower, TOPIC_LINK, status->state == LINK_ENDED ? status->detail : link);
    if (!follower->session->run->info.done) /* the tap goes with the container, which is then no news */
        say_if_changed(follower, TOPIC_TAP, status->tap_on ? "on" : status->tap_note);
    free(pod);
    free(link);
}

/* The report is of the last attempt, so this is all that is said of how an earlier one ended. */
static void say_retry(struct follower *follower)
{
    const struct session *session = follower->session;
    struct diagnosis diagnosis;
    if (!session->finished || !session->status.retry_due || !run_diagnose(session->run, &diagnosis)) {
        say_if_changed(follower, TOPIC_RETRY, NULL);
        return;
    }
    char *text = mem_printf("the Job will try again after this failure (%s): %s%s%s", words_failure(&diagnosis).text,
                            diagnosis.message, *diagnosis.pod ? "; pod: " : "", diagnosis.pod);
    say_if_changed(follower, TOPIC_RETRY, text);
    free(text);
}

/* A log that was saved halfway looks just like one that is being written. */
static void check_file(struct follower *follower)
{
    const struct run *run = follower->session->run;
    if (run->now == follower->last_checked && !run->info.closed)
        say_if_changed(follower, TOPIC_FILE, "the run has not ended: waiting for the file to grow");
    follower->last_checked = run->now;
}

/* A forecast is said again when the time left has halved, and errors when there are more. */
static void check_resources(struct follower *follower)
{
    resource_alerts alerts = run_resource_alerts(follower->session->run);
    bool told[RESOURCES] = {0};
    vec_each (alert, &alerts) {
        struct resource_alert *last = &follower->alerted[alert->resource];
        if (!told[alert->resource] && !text_equal(last->text, alert->text) &&
            (!last->code || !(alert->seconds_left > last->seconds_left / 2))) {
            char *text = mem_printf("%s (%s)", alert->text, alert->code);
            say(follower, "warning", text);
            free(text);
            *last = *alert;
        }
        told[alert->resource] = true;
    }
    vec_free(&alerts);
}

static void check_silence(void *context)
{
    struct follower *follower = context;
    const struct session *session = follower->session;
    timer_start(&follower->silence_check, session->loop, SILENCE_CHECK, check_silence, follower);
    notifier_check(follower->notifier, session);
    if (session->identity.kind == SOURCE_FILE)
        check_file(follower);
    if (session->identity.kind == SOURCE_POD && !session_backlog(session, NULL))
        check_resources(follower);
    if (session->identity.kind != SOURCE_POD || session->status.state != LINK_LIVE || !session->status.last_line_at)
        return;
    struct silence silence = silence_judge(session->run, session->probe, clock_steady() - session->status.last_line_at);
    if (silence.verdict != follower->silence && silence.verdict != SILENCE_NORMAL) {
        if (silence.verdict == SILENCE_HUNG && !follower->raw && isatty(STDOUT_FILENO))
            buf_add_char(&follower->out.pending, '\a');
        say(follower, silence.verdict == SILENCE_HUNG ? "hung" : "quiet", silence.text);
    }
    follower->silence = silence.verdict;
}

static void on_session(void *context, struct session *session, enum session_event event)
{
    struct follower *follower = context;
    notifier_check(follower->notifier, session);
    if (event != SESSION_RESTARTED)
        return;
    follower->narrator = (struct narrator){follower->narrator.baseline, follower->narrator.baseline_fps};
    raw_log_free(&follower->raw_log);
    memset(follower->alerted, 0, sizeof follower->alerted);
    say(follower, "restart", "a new run begins");
}

static uint32_t untold(const struct follower *follower)
{
    const struct run *run = follower->session->run;
    return follower->raw ? raw_log_waiting(&follower->raw_log, follower->session) : run->now - follower->narrator.told;
}

static void do_nothing(void *context)
{
    (void)context;
}

/* Only as fast as the output takes it: the rest waits in the run, which costs no memory. */
static void tell_more(struct follower *follower)
{
    uint32_t count = MIN_OF(untold(follower), LINES_AT_ONCE);
    if (!count || follower->out.pending.length)
        return;
    if (follower->raw)
        raw_log_print(&follower->raw_log, follower->session, count, &follower->out.pending);
    else
        events_tell(&follower->narrator, follower->session->run, follower->narrator.told + count,
                    &follower->out.pending);
    output_queue_send(&follower->out);
    if (untold(follower))
        timer_start(&follower->again, follower->session->loop, 0, do_nothing, NULL);
}

/* A full disk under the output is no reason to stop recording. */
static bool reader_has_gone(const struct follower *follower)
{
    return follower->out.error == EPIPE || follower->out.error == EIO;
}

static bool load_baseline(struct follower *follower, struct error *error)
{
    struct invocation *invocation = follower->invocation;
    follower->narrator.baseline = NULL;
    follower->narrator.baseline_fps = 0;
    session_close(follower->baseline);
    if (!headless_load_baseline(invocation, invocation->settings.baseline, &follower->session, 1, &follower->baseline,
                                error))
        return false;
    const struct run *run = follower->baseline ? follower->baseline->run : NULL;
    if (run && run_headline_pass(run) != NO_PASS && run_headline_fps(run) > 0) {
        follower->narrator.baseline = &run->passes.items[run_headline_pass(run)];
        follower->narrator.baseline_fps = run_headline_fps(run);
    }
    return true;
}

/* A Job's recording is known only once it is attached, and may be the one that run/last named at the start. */
static void check_baseline(struct follower *follower)
{
    struct error error = {0};
    if (follower->baseline &&
        baseline_is_the_run(follower->invocation->settings.baseline, follower->baseline, follower->session) &&
        !load_baseline(follower, &error))
        say(follower, "warning", error.message);
}

static void on_stop(void *context)
{
    ((struct follower *)context)->stopped = true;
}

static void tell_until_over(struct follower *follower)
{
    struct session *session = follower->session;
    session_listen(session, on_session, follower);
    cli_on_stop_signals(follower->session->loop, on_stop, follower);
    timer_start(&follower->silence_check, session->loop, SILENCE_CHECK, check_silence, follower);
    for (;;) {
        check_baseline(follower);
        say_status(follower);
        tell_more(follower);
        say_retry(follower);
        bool all_told = !untold(follower) && !follower->out.pending.length && !follower->err.pending.length;
        bool over = session->finished && !session->status.retry_due;
        if (follower->stopped || reader_has_gone(follower) || (all_told && over))
            break;
        loop_turn(session->loop);
    }
    session_listen(session, NULL, NULL);
    cli_on_stop_signals(follower->session->loop, NULL, NULL);
    timer_stop(&follower->again);
    timer_stop(&follower->silence_check);
}

static bool passes_gates(const struct run *run)
{
    struct summary summary = {0};
    summary_update(&summary, run, run);
    return !summary_gate_obstacle(&summary);
}

static enum status conclude(const struct follower *follower, const struct session *baseline, struct error *error)
{
    const struct session *session = follower->session;
    struct report_subject subject = report_subject_of(session), base = baseline ? report_subject_of(baseline) : subject;
    if (reader_has_gone(follower))
        return STATUS_FAILED;
    if (!follower->raw && !follower->out.pending.length &&
        (session->run->info.recognized || session->run->info.ending.known)) {
        putchar('\n');
        report_write(stdout, REPORT_TEXT, &subject, 1, baseline ? &base : NULL, session->settings);
    }
    if (session->error.status != STATUS_OK)
        *error = session->error;
    else if (follower->stopped)
        error_format(error, STATUS_FAILED, "stopped before the run ended.%s",
                     session->identity.kind == SOURCE_POD ? " The Job goes on: follow it again to continue." : "");
    else if (follower->out.error)
        error_format(error, STATUS_FAILED, "cannot write the output: %s. Check where it is going.",
                     strerror(follower->out.error));
    else
        return passes_gates(session->run) ? STATUS_OK : STATUS_FAILED;
    return error->status;
}

static enum status follow(struct invocation *invocation, struct session *session, bool raw, struct error *error)
{
    struct follower follower = {.invocation = invocation,
                                .session = session,
                                .raw = raw,
                                .out = {invocation->loop, STDOUT_FILENO},
                                .err = {invocation->loop, STDERR_FILENO}};
    follower.notifier = notifier_open(&(struct notifier_spec){invocation->loop, &invocation->settings}, error);
    if (!follower.notifier || !load_baseline(&follower, error)) {
        notifier_close(follower.notifier);
        return error->status;
    }
    fflush(stdout);
    tell_until_over(&follower);
    enum status status = conclude(&follower, follower.baseline, error);
    output_queue_close(&follower.out);
    output_queue_close(&follower.err);
    fflush(stdout);
    notifier_close(follower.notifier);
    for (size_t topic = 0; topic < TOPICS; topic++)
        free(follower.said[topic]);
    raw_log_free(&follower.raw_log);
    session_close(follower.baseline);
    return status;
}

enum status headless_follow_session(struct invocation *invocation, struct session *session, struct error *error)
{
    return follow(invocation, session, false, error);
}

static enum status follow_source(struct invocation *invocation, const char *source, bool raw, struct error *error)
{
    unsigned flags = SESSION_FOLLOW | (raw ? SESSION_KEEP_LINES : 0);
    struct session *session = session_open(invocation->loop, &invocation->settings, source, flags, error);
    if (!session)
        return error->status;
    enum status status = follow(invocation, session, raw, error);
    session_close(session);
    return status;
}

enum status headless_follow(struct invocation *invocation, const char *source, struct error *error)
{
    return follow_source(invocation, source, false, error);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    return follow_source(invocation, invocation->arguments.items[0], option_given(invocation, "raw"), error);
}

static const struct option_spec options[] = {
    {"raw", 0, NULL, NULL, "print the log's own lines, and no report"},
    {0},
};

const struct command command_follow = {
    "follow", "SOURCE", "print a line for each event until the run ends", 30, 1, 1, options, run,
};
