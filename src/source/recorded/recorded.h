/* run/ID as a source. It needs no cluster. If another rftop is still recording the run, this one keeps up with it. */
#ifndef RFTOP_SOURCE_RECORDED_RECORDED_H
#define RFTOP_SOURCE_RECORDED_RECORDED_H

#include "session/session.h"
#include "store/recording.h"

/* `name` is what follows "run/". On failure the caller closes the session. */
bool source_open_recording(struct session *session, const char *name, struct error *error);
/* Gives the session the recording's identity and streams, and returns the log's, or NULL. It does not end it. */
struct stream *recorded_load(struct session *session, const struct recording *recording, struct error *error);

#endif
