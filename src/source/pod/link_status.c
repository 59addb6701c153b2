#include "source/pod/link_status.h"

#include "base/redact.h"
#include "kube/job.h"
#include "kube/pod.h"

#define MOST_PROMPT 1000

/* The benchmark's logs, taken together. */
struct logs {
    const struct pod_log_status *troubled;
    const char *polling;
    bool reached;
    nanos last_line_at;
};

static struct logs survey(const struct pod_run *run)
{
    struct logs logs = {0};
    vec_each (reader, &run->readers) {
        if (!(*reader)->log || (*reader)->identity.container_role != CONTAINER_BENCHMARK)
            continue;
        const struct pod_log_status *log = pod_log_status((*reader)->log);
        logs.troubled = log->trouble ? log : logs.troubled;
        logs.polling = log->polling ? log->polling : logs.polling;
        logs.reached = logs.reached || log->reached;
        if (log->last_line_at && (!logs.last_line_at || log->last_line_at > logs.last_line_at))
            logs.last_line_at = log->last_line_at;
    }
    return logs;
}

void link_status_add_waiting_reason(struct buf *out, const struct link_facts *facts)
{
    const struct pending_reason *pending_reason = facts->pending_reason;
    if (facts->awaited != facts->job)
        pod_add_waiting_reason(out, facts->awaited, facts->run->container);
    else if (job_state(facts->job) == JOB_SUSPENDED)
        buf_add_text(out, "the Job is suspended");
    else
        buf_add_text(out, facts->run->readers.count ? "the Job has no running pod, and has not ended"
                                                    : "the Job has no pod yet");
    if (pending_reason->reason && pending_reason->message && !strstr(buf_text(out), pending_reason->message))
        buf_printf(out, " (%s: %s)", pending_reason->reason, pending_reason->message);
}

static enum link_state judge(struct session_status *status, const struct link_facts *facts, const struct logs *logs,
                             struct buf *detail)
{
    if (logs->troubled) {
        buf_add_text(detail, logs->troubled->trouble);
        status->retry_at = logs->troubled->retry_at;
        return LINK_RECONNECTING;
    }
    if (logs->reached || facts->run->state == POD_RUN_SETTLING)
        return LINK_LIVE;
    if (facts->trouble) {
        buf_add_text(detail, facts->trouble);
        status->retry_at = facts->retry_at;
        return LINK_RECONNECTING;
    }
    if (!facts->awaited)
        return status->state == LINK_LIVE ? LINK_LIVE : LINK_CONNECTING;
    link_status_add_waiting_reason(detail, facts);
    return LINK_WAITING;
}

/* The pods that run may be silent only because they are waiting for this one. */
static char *say_unstarted_pod(const struct pod_run *run)
{
    vec_each (reader, &run->readers) {
        const struct run_pod *pod = run_pods_find(&run->pods, (*reader)->pod_uid);
        if (pod && (*reader)->log && pod_log_status((*reader)->log)->state == POD_LOG_UNSTARTED) {
            struct buf text = {0};
            buf_printf(&text, "pod %s has not started: ", (*reader)->pod);
            pod_add_waiting_reason(&text, pod->object, (*reader)->container);
            return buf_take(&text);
        }
    }
    return NULL;
}

static char *warning(const struct link_facts *facts, const struct logs *logs, enum link_state state)
{
    char *text = pod_run_warning(facts->run);
    if (text || state != LINK_LIVE)
        return text;
    if (facts->trouble)
        return mem_printf("the pod's status cannot be read: %s", facts->trouble);
    if (logs->polling)
        return mem_printf("the node cannot follow the log, so it is polled: %s", logs->polling);
    return say_unstarted_pod(facts->run);
}

void link_status_show(struct session *session, const struct link_facts *facts)
{
    struct session_status *status = &session->status;
    struct logs logs = survey(facts->run);
    struct buf detail = {0};
    const char *said = kube_plugin_prompt(facts->run->owner.kube);
    if (!facts->ended)
        status->state = judge(status, facts, &logs, &detail);
    else if (status->retry_due && job_state(facts->job) == JOB_SUSPENDED)
        buf_add_text(&detail, "the Job is suspended");
    if (said && (status->state == LINK_CONNECTING || status->state == LINK_RECONNECTING)) {
        struct buf prompt = {0};
        redact_add_safe(&prompt, slice_trim(slice_of(said)));
        buf_truncate(&detail, 0);
        buf_add_text(&detail, "the credential plugin says: ");
        text_add_safe(&detail, buf_text(&prompt), MIN_OF(prompt.length, MOST_PROMPT));
        buf_free(&prompt);
    }
    mem_replace(&status->detail, detail.length ? detail.data : NULL);
    free(status->warning);
    status->warning = warning(facts, &logs, status->state);
    if (logs.last_line_at && (!status->last_line_at || logs.last_line_at > status->last_line_at))
        status->last_line_at = logs.last_line_at;
    buf_free(&detail);
    session_wake(session);
}
