#include "action/notify/notifier.h"

#include "action/notify/notice.h"
#include "analysis/hang.h"
#include "analysis/resources.h"
#include "base/child.h"
#include "base/map.h"
#include "base/yaml.h"
#include "kube/job.h"
#include "kube/pod.h"
#include "store/recorder.h"
#include "store/recording_notes.h"

#define CHECK_EVERY (3 * SECOND)
#define COMMAND_TIMEOUT (30 * SECOND)
/* A pod may go on for hours after a crash. But the first error is often a victim's, and the cause comes moments later.
 */
#define FAILURE_SETTLES (30 * SECOND)

enum { MOST_COMMANDS = 4, MOST_ERROR_TEXT = 300 };

static const char *const config_keys[] = {"command", "events", NULL};
static const struct {
    const char *code;
    enum run_event event;
} alert_events[] = {
    {"memory-growing", RUN_RUNNING_OUT}, {"disk-growing", RUN_RUNNING_OUT}, {"device-error", RUN_DEVICE_ERROR}};

/* What this rftop knows of one run. */
struct watched_run {
    nanos checked_at, failed_at; /* on the steady clock; 0 before that */
    unsigned told;               /* a bit for each event, and then for each of alert_events */
    bool over;
};

struct delivery {
    struct notifier *notifier;
    char *facts, *subject;
    struct child *child; /* NULL while it waits for its turn */
};

struct notifier {
    struct notifier_spec spec;
    strings command; /* ended by NULL, unless it is empty */
    unsigned events; /* a bit for each that the command is for */
    struct map by_name;
    VEC(struct watched_run) runs;
    VEC(struct delivery *) deliveries;
    struct timer check;
};

/* ---- The config ---- */

static bool read_command(struct notifier *notifier, const cJSON *command, struct error *error)
{
    const cJSON *words = cJSON_IsArray(command) ? command : NULL, *word;
    if (cJSON_IsString(command) && *command->valuestring) {
        strings_add(&notifier->command, "/bin/sh");
        strings_add(&notifier->command, "-c");
        strings_add(&notifier->command, command->valuestring);
    }
    cJSON_ArrayForEach (word, words) {
        if (!cJSON_IsString(word))
            return yaml_mistake(error, notifier->spec.settings->config_path, word, "put this word in quotes");
        strings_add(&notifier->command, word->valuestring);
    }
    if (!notifier->command.count)
        return yaml_mistake(error, notifier->spec.settings->config_path, command,
                            "notify needs a command: a line for the shell, or a list of a program and its arguments");
    vec_push(&notifier->command, NULL);
    return true;
}

static bool read_config(struct notifier *notifier, struct error *error)
{
    const char *path = notifier->spec.settings->config_path;
    const cJSON *section = json_at(notifier->spec.settings->config, "notify"), *event;
    const cJSON *command = json_at(section, "command"), *events = json_at(section, "events");
    if (!section || cJSON_IsNull(section))
        return true;
    if (cJSON_IsObject(section) && !yaml_check_keys(path, section, config_keys, error))
        return false;
    if (events && !cJSON_IsArray(events))
        return yaml_mistake(error, path, events, "events must be a list, such as [failed, hung]");
    notifier->events = events ? 0 : ~0U;
    cJSON_ArrayForEach (event, events) {
        int choice = yaml_choice(path, event, run_event_names, error);
        if (choice < 0)
            return false;
        notifier->events |= 1U << choice;
    }
    return read_command(notifier, command ? command : section, error);
}

/* ---- The command ---- */

static void end_delivery(struct delivery *delivery, const char *trouble)
{
    struct notifier *notifier = delivery->notifier;
    char *text = trouble ? mem_printf("the notify command failed for %s: %s", delivery->subject, trouble) : NULL;
    if (text && notifier->spec.failed)
        notifier->spec.failed(notifier->spec.context, text);
    else if (text)
        recorder_note_loss(mem_strdup(text));
    size_t at = 0;
    while (notifier->deliveries.items[at] != delivery)
        at++;
    vec_remove(&notifier->deliveries, at);
    free(text);
    free(delivery->facts);
    free(delivery->subject);
    free(delivery);
}

static void start_deliveries(struct notifier *notifier);

/* It is not run again: it may have done its work before it failed. */
static void on_command_done(void *context, const struct child_result *result)
{
    struct delivery *delivery = context;
    struct notifier *notifier = delivery->notifier;
    struct slice said = slice_trim((struct slice){result->err.data, result->err.length});
    char *trouble = result->timed_out
                        ? mem_printf("it was ended after %d s", (int)(COMMAND_TIMEOUT / SECOND))
                        : mem_printf("%s %d%s%.*s", result->exit_code < 0 ? "signal" : "exit status",
                                     abs(result->exit_code), said.length ? ": " : "",
                                     (int)MIN_OF(said.length, MOST_ERROR_TEXT), said.length ? said.data : "");
    end_delivery(delivery, result->exit_code ? trouble : NULL);
    free(trouble);
    start_deliveries(notifier);
}

static void start_deliveries(struct notifier *notifier)
{
    for (size_t at = 0; at < MIN_OF(notifier->deliveries.count, MOST_COMMANDS);) {
        struct delivery *delivery = notifier->deliveries.items[at];
        struct error error = {0};
        /* NOLINTBEGIN(clang-analyzer-unix.Malloc): end_delivery() takes what it frees out of the list */
        struct child_spec spec = {(const char *const *)notifier->command.items, .timeout = COMMAND_TIMEOUT,
                                  .done = on_command_done, .context = delivery, .input = delivery->facts};
        /* NOLINTEND(clang-analyzer-unix.Malloc) */
        if (delivery->child || (delivery->child = child_start(notifier->spec.loop, &spec, &error)))
            at++;
        else
            end_delivery(delivery, error.message);
    }
}

/* Where no mark can be made, as on a full disk, a notice too many is better than none. */
static bool is_first_to_tell(const struct run_notice *notice, const char *recording)
{
    struct error error = {0};
    char *mark = mem_printf("notice-%s", notice->warning ? notice->warning : run_event_names[notice->event]);
    bool first = !recording || recording_mark_once(recording, mark, &error) || error.status;
    free(mark);
    return first;
}

static void tell(struct notifier *notifier, const struct session *session, struct watched_run *run, unsigned bit,
                 struct run_notice notice)
{
    if (run->told & (1U << bit))
        return;
    run->told |= 1U << bit;
    cJSON *facts = notice_facts(&notice, session);
    if (notifier->spec.heard)
        notifier->spec.heard(notifier->spec.context, run_event_names[notice.event], json_text_or(facts, "text", ""));
    if ((notifier->events & (1U << notice.event)) && is_first_to_tell(&notice, session->identity.recording)) {
        struct delivery *delivery = mem_alloc(sizeof *delivery);
        char *text = cJSON_PrintUnformatted(facts);
        *delivery = (struct delivery){notifier, mem_printf("%s\n", text), mem_strdup(session->identity.name)};
        cJSON_free(text);
        vec_push(&notifier->deliveries, delivery);
        start_deliveries(notifier);
    }
    cJSON_Delete(facts);
}

/* ---- Events ---- */

/* A hung run that is then stopped is the same event as its hang. One that was only stopped, by the user's own rftop,
 * is no failure to be woken for. */
static struct run_notice ending_notice(const struct session *session, const struct recording *recording)
{
    struct diagnosis diagnosis;
    if (!run_diagnose(session->run, &diagnosis))
        return (struct run_notice){RUN_ENDED};
    if (diagnosis.kind == FAILURE_KILLED && recording && recording->stop.how)
        return (struct run_notice){RUN_ENDED, .detail = recording->stop.reason};
    return (struct run_notice){diagnosis.kind == FAILURE_HUNG ? RUN_HUNG : RUN_FAILED};
}

/* One that had failed before it was stopped has failed, even if by being killed. */
static void check_ended(struct notifier *notifier, const struct session *session, struct watched_run *run)
{
    const char *id = session->identity.recording;
    struct recording *recording = id ? recording_open(id, &(struct error){0}) : NULL;
    struct run_notice notice = ending_notice(session, run->failed_at ? NULL : recording);
    run->over = true;
    tell(notifier, session, run, notice.event, notice);
    recording_close(recording);
}

/* Its ranks may die loudly, long before its pod has gone. */
static bool is_ending_as_planned(const struct session *session)
{
    const char *id = session->identity.recording;
    struct recording *recording = id ? recording_open(id, &(struct error){0}) : NULL;
    struct ending ending = {0};
    if (recording)
        recording_explain_ending(recording, &ending);
    bool planned = ending_is_planned(&ending);
    recording_close(recording);
    return planned;
}

static void check_live(struct notifier *notifier, const struct session *session, struct watched_run *run)
{
    nanos now = run->checked_at = clock_steady();
    bool failed = run_outcome(session->run) == OUTCOME_FAILED;
    run->failed_at = !failed ? 0 : run->failed_at ? run->failed_at : now;
    if (failed && now - run->failed_at >= FAILURE_SETTLES && !(run->told & (1U << RUN_FAILED)) &&
        !is_ending_as_planned(session))
        tell(notifier, session, run, RUN_FAILED, (struct run_notice){RUN_FAILED});
    if (session->status.state != LINK_LIVE)
        return;
    /* The stacks are taken as soon as a hang is noted, and are the most useful part of its notice. */
    const struct noted_silence *silence = run_silence(session->run);
    if (silence && silence->verdict == SILENCE_HUNG && !failed && !session->status.taking_stacks &&
        !session_backlog(session, NULL))
        tell(notifier, session, run, RUN_HUNG, (struct run_notice){RUN_HUNG, .detail = silence->text});
    resource_alerts alerts = run_resource_alerts(session->run);
    vec_each (alert, &alerts)
        for (unsigned at = 0; at < COUNT_OF(alert_events); at++)
            if (text_equal(alert->code, alert_events[at].code))
                tell(notifier, session, run, RUN_EVENTS + at,
                     (struct run_notice){alert_events[at].event, alert->code, alert->text});
    vec_free(&alerts);
}

/* The manifest is the Job as it was when its run was attached to. */
static bool is_news(const struct notifier *notifier, const struct session *session)
{
    const cJSON *verdict = job_verdict(session->identity.manifest);
    nanos ended = verdict                       ? pod_time(verdict, "lastTransitionTime")
                  : !session->identity.manifest ? session->run->info.ending.time
                                                : 0;
    return !ended || ended >= notifier->spec.since;
}

static struct watched_run *watched(struct notifier *notifier, const struct session_identity *identity)
{
    const char *name = identity->recording ? identity->recording
                       : identity->pod     ? identity->pod
                                           : json_text_or(identity->manifest, "metadata.uid", "");
    size_t at = map_insert(&notifier->by_name, slice_of(name), notifier->runs.count)->value;
    return at < notifier->runs.count ? &notifier->runs.items[at] : vec_add(&notifier->runs);
}

static void check_all(void *context)
{
    struct notifier *notifier = context;
    for (size_t at = 0; at < sessions_count(notifier->spec.sessions); at++)
        notifier_check(notifier, sessions_at(notifier->spec.sessions, at));
}

void notifier_check(struct notifier *notifier, const struct session *session)
{
    if ((!notifier->command.count && !notifier->spec.heard) || session->identity.kind != SOURCE_POD ||
        !(session->flags & SESSION_FOLLOW) || session->error.status || !is_news(notifier, session) ||
        (!session->identity.pod && !session->identity.manifest))
        return;
    struct watched_run *run = watched(notifier, &session->identity);
    if (session->finished && !run->over)
        check_ended(notifier, session, run);
    if (session->finished)
        return;
    if (clock_steady() - run->checked_at >= CHECK_EVERY)
        check_live(notifier, session, run);
    if (notifier->spec.sessions && !timer_waiting(&notifier->check))
        timer_start(&notifier->check, notifier->spec.loop, CHECK_EVERY, check_all, notifier);
}

struct notifier *notifier_open(const struct notifier_spec *spec, struct error *error)
{
    struct notifier *notifier = mem_alloc(sizeof *notifier);
    nanos since = spec->since ? spec->since : clock_wall();
    notifier->spec = *spec;
    notifier->spec.since = since - since % SECOND; /* as the cluster's times are */
    if (read_config(notifier, error))
        return notifier;
    notifier_close(notifier);
    return NULL;
}

bool notifier_has_command(const struct notifier *notifier)
{
    return notifier->command.count;
}

void notifier_close(struct notifier *notifier)
{
    if (!notifier)
        return;
    while (notifier->deliveries.count)
        loop_turn(notifier->spec.loop);
    timer_stop(&notifier->check);
    vec_free(&notifier->deliveries);
    vec_free(&notifier->runs);
    map_free(&notifier->by_name);
    strings_free(&notifier->command);
    free(notifier);
}
