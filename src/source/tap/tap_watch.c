#include "source/tap/tap_watch.h"

#include "analysis/hang.h"
#include "analysis/silence.h"
#include "kube/exec.h"
#include "source/tap/tap_telemetry.h"

#define AFTER_SAMPLE (200 * MILLISECOND) /* for the session to take it in */
#define WITHOUT_SAMPLES (30 * SECOND)
#define BEHIND 65536 /* bytes not yet taken in, with which the run is not fit to be judged */
#define MOST_WAITS 200
#define CATCHING_UP (10 * MILLISECOND)
#define GLANCE_AFTER (15 * SECOND) /* of silence */
#define TAKING_LIMIT (15 * SECOND) /* the script's own, without a heartbeat */
#define MOST_TAKEN RUN_MAX_RANKS

/* ---- Taking stacks ---- */

static void keep_stack(struct tap_watch *watch)
{
    cJSON *record = stack_text_end(&watch->stack);
    if (record && cJSON_GetArraySize(watch->taken) < MOST_TAKEN)
        cJSON_AddItemToArray(watch->taken, record);
    else
        cJSON_Delete(record);
}

static void stop_taking(struct tap_watch *watch)
{
    watch->session->status.taking_stacks -= watch->exec != NULL;
    kube_exec_free(watch->exec);
    timer_stop(&watch->limit);
    cJSON_Delete(stack_text_end(&watch->stack));
    cJSON_Delete(watch->taken);
    watch->exec = NULL;
    watch->taken = NULL;
}

/* All are stored at once, so that no reader sees some ranks' and not the rest. */
static void end_taking(struct tap_watch *watch, const char *why_none)
{
    nanos now = tap_reader_now(watch->reader);
    keep_stack(watch);
    if (!cJSON_GetArraySize(watch->taken))
        mem_replace(&watch->session->status.stacks_note, why_none);
    for (cJSON *record; (record = cJSON_DetachItemFromArray(watch->taken, 0));)
        tap_telemetry_add_finding(&watch->reader->files, now, record);
    stop_taking(watch);
    session_wake(watch->session);
    if (watch->target->done)
        timer_start(&watch->check, watch->session->loop, 0, watch->target->done, watch->target->context);
}

static void on_record(void *context, struct slice word, struct slice arguments)
{
    struct tap_watch *watch = context;
    keep_stack(watch);
    if (slice_is(word, "stack"))
        stack_text_begin(&watch->stack, arguments);
    watch->ended |= slice_is(word, "end");
}

static void on_body(void *context, struct slice text, bool ends_line)
{
    (void)ends_line;
    stack_text_line(&((struct tap_watch *)context)->stack, text);
}

static void on_output(void *context, struct slice bytes)
{
    struct tap_watch *watch = context;
    tap_wire_feed(&watch->wire, bytes);
    if (watch->ended)
        end_taking(watch, "no rank is running");
}

static void on_done(void *context, const struct kube_exec_result *result)
{
    end_taking(context, result->error.status ? result->error.message : "the script that takes them stopped early");
}

static void on_limit(void *context)
{
    end_taking(context, "the container did not answer in time");
}

/* The ranks that the probe has found in this container, as pairs of a rank and a process id. */
static strings rank_arguments(const struct tap_watch *watch)
{
    const struct stream *telemetry = watch->reader->files.telemetry;
    const struct run *run = watch->session->run;
    struct probe probe = {0};
    strings arguments = {0};
    vec_each (history, &run->probes)
        if (telemetry && history->stream == telemetry->number)
            probe_history_newest(run, history, false, &probe);
    vec_each (rank, &probe.ranks)
        if (rank->state != RANK_EXITED) {
            vec_push(&arguments, mem_printf("%d", rank->rank));
            vec_push(&arguments, mem_printf("%d", rank->pid));
        }
    vec_free(&probe.ranks);
    return arguments;
}

static void take_stacks(void *context)
{
    struct tap_watch *watch = context;
    const char *why_off = watch->why_off;
    if (why_off)
        end_taking(watch, why_off);
    if (why_off || watch->exec)
        return;
    strings arguments = rank_arguments(watch);
    struct buf script = {0};
    watch->wire.record = on_record;
    watch->wire.body = on_body;
    watch->wire.context = watch;
    watch->ended = false;
    watch->taken = cJSON_CreateArray();
    tap_wire_begin(&watch->wire, TAP_STACKS, &arguments, &script);
    watch->exec =
        kube_exec_start(watch->target->kube, &(struct kube_exec_request){.pod = watch->target->pod,
                                                                         .container = watch->target->container,
                                                                         .command = tap_wire_command,
                                                                         .input = true,
                                                                         .output = on_output,
                                                                         .done = on_done,
                                                                         .context = watch});
    kube_exec_write(watch->exec, script.data, script.length);
    timer_start(&watch->limit, watch->session->loop, TAKING_LIMIT, on_limit, watch);
    watch->session->status.taking_stacks++;
    buf_free(&script);
    strings_free(&arguments);
}

/* ---- Judging ---- */

static nanos silent_for(const struct session *session)
{
    return session->status.last_line_at ? MAX_OF(clock_steady() - session->status.last_line_at, 0) : 0;
}

/* A hang and its end are noted at once. Other verdicts waver, so they are noted at most once a minute. One that lasts
 * is noted again whenever the silence has grown by a quarter. */
static bool is_news(const struct tap_watch *watch, const struct silence *silence)
{
    const struct run *run = watch->session->run;
    const struct noted_silence *last = vec_last(&run->stack_log.silences);
    enum silence_verdict before = last ? last->verdict : SILENCE_NORMAL;
    if (before == SILENCE_NORMAL && silence->verdict == SILENCE_NORMAL)
        return false;
    if (watch->target->done || !last || (before == SILENCE_HUNG) != (silence->verdict == SILENCE_HUNG))
        return true;
    if (before != silence->verdict || !run_silence(run))
        return tap_reader_now(watch->reader) - last->time >= MINUTE || silence->verdict == SILENCE_HUNG;
    return silence->seconds >= MAX_OF(1.25 * last->seconds, last->seconds + 15);
}

static void note(struct tap_watch *watch, const struct silence *silence)
{
    if (!is_news(watch, silence))
        return;
    cJSON *record = tap_telemetry_new("silence");
    json_add_text(record, "verdict", silence_verdict_names[silence->verdict]);
    json_add_number(record, "seconds", (double)(long long)silence->seconds);
    json_add_text(record, "message", silence->text);
    if (silence->pod)
        json_add_text(record, "pod", silence->pod);
    tap_telemetry_add_finding(&watch->reader->files, tap_reader_now(watch->reader), record);
}

static void check(void *context)
{
    struct tap_watch *watch = context;
    const struct session *session = watch->session;
    timer_start(&watch->check, session->loop, WITHOUT_SAMPLES, check, watch);
    if (session->status.state != LINK_LIVE || !session->status.last_line_at || watch->reader->holding ||
        session_backlog(session, NULL) > BEHIND)
        return;
    struct silence silence = silence_judge(session->run, session->probe, silent_for(session));
    note(watch, &silence);
    if (silence.verdict == SILENCE_HUNG && !watch->hung)
        take_stacks(watch);
    watch->hung = silence.verdict == SILENCE_HUNG;
}

void tap_watch_start(struct tap_watch *watch)
{
    vec_push(&watch->session->stack_takers, (struct stack_taker){take_stacks, watch});
    timer_start(&watch->check, watch->session->loop, WITHOUT_SAMPLES, check, watch);
}

void tap_watch_sampled(struct tap_watch *watch)
{
    if (!watch->target->done)
        timer_start(&watch->check, watch->session->loop, AFTER_SAMPLE, check, watch);
}

bool tap_watch_wants_glance(const struct tap_watch *watch)
{
    return (watch->session->flags & SESSION_STACKS) || silent_for(watch->session) >= GLANCE_AFTER;
}

static void conclude(void *context)
{
    struct tap_watch *watch = context;
    const struct session *session = watch->session;
    struct probe probe = {0};
    if (session_backlog(session, NULL) && watch->waits++ < MOST_WAITS) {
        timer_start(&watch->check, session->loop, CATCHING_UP, conclude, watch);
        return;
    }
    bool glanced = watch->reader->samples >= 2 && run_probe(session->run, &probe);
    struct silence silence = silence_glance(session->run, glanced ? &probe : NULL, silent_for(session));
    vec_free(&probe.ranks);
    /* One that saw less than an earlier watcher did must not overrule it. */
    const struct noted_silence *noted = run_silence(session->run);
    if (glanced || !noted || (!noted->pod && silent_for(session) < GLANCE_AFTER) || silence.verdict == SILENCE_HUNG)
        note(watch, &silence);
    if (silence.verdict == SILENCE_HUNG || (session->flags & SESSION_STACKS))
        take_stacks(watch);
    else
        watch->target->done(watch->target->context);
}

void tap_watch_conclude(struct tap_watch *watch)
{
    tap_reader_release(watch->reader);
    timer_start(&watch->check, watch->session->loop, 0, conclude, watch);
}

void tap_watch_stop(struct tap_watch *watch)
{
    struct session *session = watch->session;
    for (size_t at = session->stack_takers.count; at--;)
        if (session->stack_takers.items[at].context == watch)
            vec_remove(&session->stack_takers, at);
    stop_taking(watch);
    timer_stop(&watch->check);
    tap_wire_free(&watch->wire);
}
