#include "source/pod/no_pod.h"

#include "kube/job.h"
#include "source/recorded/recorded.h"

void no_pod_explain_missing(const struct session_identity *where, bool is_job, const char *name, struct error *error)
{
    struct recording *recording =
        recording_find_newest(where->context, where->server, where->namespace, is_job ? name : NULL, name);
    error_format(error, STATUS_USAGE, "there is no %s \"%s\" in namespace \"%s\" of context \"%s\". %s%s",
                 is_job ? "Job" : "pod", name, where->namespace, where->context,
                 recording ? "Its last recording is run/" : "`rftop runs` lists what there is, and -n looks elsewhere.",
                 recording ? recording->id : "");
    recording_close(recording);
}

static bool end_from_recording(struct session *session, const char *job_uid, const struct job_condition *condition)
{
    const struct session_identity *where = &session->identity;
    struct recording *recording =
        recording_find_newest(where->context, where->server, where->namespace, where->job, NULL);
    bool loaded = recording && (recording->pod || recording->scope == RECORDING_OF_JOB) &&
                  text_equal(recording->job_uid, job_uid) &&
                  recorded_load(session, recording, condition->status ? condition : NULL, &(struct error){0});
    recording_close(recording);
    return loaded;
}

void no_pod_end_session(struct session *session, const cJSON *job, const char *job_uid, bool seen_deleted)
{
    struct job_condition condition = job_read_condition(job);
    struct error error = {0};
    session->status.state = LINK_ENDED;
    if (end_from_recording(session, job_uid, &condition))
        return;
    if (condition.status == JOB_STATUS_COMPLETE) {
        error_format(&error, STATUS_USAGE,
                     "%s is complete, but its pod is gone and was not recorded here. Open its run directory instead.",
                     session->identity.name);
        session_end(session, NULL, &error);
        return;
    }
    struct ending ending = {true,
                            .never_started = !job,
                            .deleted = true,
                            .exit_code = -1,
                            .reason = condition.reason,
                            .message = condition.message};
    if (!job && !seen_deleted)
        condition.status = JOB_STATUS_VANISHED;
    if (condition.status != JOB_STATUS_UNTOLD)
        session_set_job(session, &condition);
    session_end(session, condition.status == JOB_STATUS_VANISHED ? NULL : &ending, NULL);
}
