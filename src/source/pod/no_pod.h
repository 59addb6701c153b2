/* What a source has to say when there is no pod to read. */
#ifndef RFTOP_SOURCE_POD_NO_POD_H
#define RFTOP_SOURCE_POD_NO_POD_H

#include "session/session.h"

/* Sets the error for a Job or pod that does not exist. It names the last recording, if there is one. */
void no_pod_explain_missing(const struct session_identity *where, bool is_job, const char *name, struct error *error);
/* Ends the session of a Job that has no pod and will have no more: they were removed, or could never be made. What was
 * recorded of it is read instead. `job` is NULL if it has gone too, and `seen_deleted` then says that this was seen. */
void no_pod_end_session(struct session *session, const cJSON *job, const char *job_uid, bool seen_deleted);

#endif
