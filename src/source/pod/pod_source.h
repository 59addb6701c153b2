/* job/NAME and pod/NAME as sources: finds the pod, says what it is waiting for and how the connection is doing, and
 * begins a new run for each retry, restart, or Job made again under the same name. */
#ifndef RFTOP_SOURCE_POD_POD_SOURCE_H
#define RFTOP_SOURCE_POD_POD_SOURCE_H

#include "session/session.h"

/* On failure the caller closes the session. */
bool source_open_job(struct session *session, const char *name, struct error *error);
bool source_open_pod(struct session *session, const char *name, struct error *error);

#endif
