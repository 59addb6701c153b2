/* A recording as a source. It needs no cluster. If another rftop is still recording the run, this one keeps up with it.
 */
#ifndef RFTOP_SOURCE_RECORDED_RECORDED_H
#define RFTOP_SOURCE_RECORDED_RECORDED_H

#include "session/session.h"
#include "store/recording.h"

/* `name` is what follows "run/". On failure the caller closes the session. */
bool source_open_recording(struct session *session, const char *name, struct error *error);
/* The same for a recording's folder anywhere, such as a colleague's copy. */
bool source_open_recording_at(struct session *session, const char *path, struct error *error);
/* And for a file that recording_archive_is_at accepts. */
bool source_open_export(struct session *session, const char *path, struct error *error);
/* Gives the session all that the recording holds, and ends it. `condition` is the Job's, if the cluster has just said;
 * or NULL. The session keeps its source. */
bool recorded_load(struct session *session, const struct recording *recording, const struct job_condition *condition,
                   struct error *error);

#endif
