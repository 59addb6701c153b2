#include "action/notify/notice.h"

#include <math.h>

#include "analysis/stacks.h"
#include "base/redact.h"
#include "report/words.h"
#include "session/job_facts.h"

const char *const run_event_names[] = {"ended", "failed", "hung", "running-out", "device-error", NULL};

static void add_safe(cJSON *object, const char *name, const char *text)
{
    struct buf masked = {0}, line = {0};
    redact_add_safe(&masked, slice_of(text ? text : ""));
    text_add_safe(&line, buf_text(&masked), masked.length);
    json_add_text(object, name, line.length ? line.data : NULL);
    buf_free(&masked);
    buf_free(&line);
}

static void add_stacks(struct buf *text, const struct run *run)
{
    struct stack_groups groups = run_stack_groups(run);
    if (groups.list.count) {
        buf_add_text(text, "; ");
        stack_groups_describe(&groups, text);
    }
    stack_groups_free(&groups);
}

static char *sentence(const struct run_notice *notice, const struct session *session, const struct summary *summary)
{
    const struct objective *objective = &summary->objective;
    struct buf text = {0};
    buf_add_text(&text, session->identity.name);
    if (notice->detail)
        buf_printf(&text, ": %s", notice->detail);
    else if (summary->failed)
        buf_printf(&text, " failed (%s): %s", words_failure(&summary->diagnosis).text, summary->diagnosis.message);
    else if (summary->outcome == OUTCOME_STOPPED)
        buf_printf(&text, " was stopped by its sweep (%s)", summary->stop_reason);
    else
        buf_add_text(&text, summary->outcome == OUTCOME_SUCCEEDED ? " succeeded" : " ended, and rftop cannot tell how");
    if (notice->event == RUN_HUNG && notice->detail)
        add_stacks(&text, session->run);
    if (notice->event == RUN_ENDED && !isnan(objective->value))
        buf_printf(&text, ": %s %s%s", objective_text(objective).text,
                   *objective->unit ? objective->unit : objective->name, objective->partial ? " (partial)" : "");
    if (notice->event == RUN_ENDED && summary->gate_failed)
        buf_add_text(&text, ", but its own check of its output failed");
    return buf_take(&text);
}

static cJSON *failure_facts(const struct diagnosis *diagnosis)
{
    cJSON *failure = cJSON_CreateObject();
    json_add_text(failure, "kind", failure_kind_names[diagnosis->kind]);
    json_add_number(failure, "rank", diagnosis->rank == NO_RANK ? (double)NAN : diagnosis->rank);
    add_safe(failure, "pod_name", diagnosis->pod_name);
    add_safe(failure, "message", diagnosis->message);
    add_safe(failure, "advice", diagnosis->advice);
    return failure;
}

cJSON *notice_facts(const struct run_notice *notice, const struct session *session)
{
    const struct session_identity *identity = &session->identity;
    struct summary summary = summary_of(session->run, identity_job_facts(identity));
    char *text = sentence(notice, session, &summary);
    char *source = identity->recording ? mem_printf("run/%s", identity->recording) : NULL;
    cJSON *facts = cJSON_CreateObject(), *objective = objective_json(&summary.objective);
    json_add_text(facts, "event", run_event_names[notice->event]);
    add_safe(facts, "text", text);
    json_add_text(facts, "time", timestamp_format_seconds(clock_wall()).text);
    json_add_text(facts, "source", source);
    add_safe(facts, "context", identity->context);
    add_safe(facts, "namespace", identity->namespace);
    add_safe(facts, "job", identity->job);
    add_safe(facts, "pod", identity->pod);
    json_add_text(facts, "outcome", outcome_names[summary.outcome]);
    add_safe(facts, "phase", summary.phase);
    json_add_number(facts, "seconds", summary.seconds);
    cJSON_AddBoolToObject(facts, "will_retry", session->finished && session->status.retry_due);
    json_add_text(facts, "warning", notice->warning);
    json_set(facts, "failure", summary.failed ? failure_facts(&summary.diagnosis) : cJSON_CreateNull());
    json_set(facts, "objective", objective ? objective : cJSON_CreateNull());
    json_set(facts, "setup", setup_json(&summary.setup));
    summary_free(&summary);
    free(source);
    free(text);
    return facts;
}
