/* job/NAME and pod/NAME as sources: finds the pods, and begins a run (pod_run.h) for them. A Job of one pod begins a
 * new run for each retry, restart or resumption, and any Job does when it is made again under the same name.
 *
 *   State     Meaning                                           Goes to
 *   FINDING   the first lists are awaited; trouble is an error  WAITING, RUNNING, BETWEEN, CLOSED
 *   WAITING   the Job has no pod yet, or a pod's Job is being   RUNNING; BETWEEN if it will never have one
 *             asked for; from here on trouble is waited out
 *   RUNNING   a run is being read                               BETWEEN; CLOSED after a snapshot or an error
 *   BETWEEN   the session has ended, and a successor may come   WAITING or RUNNING, with the session restarted
 *   CLOSED    nothing is watched any more */
#ifndef RFTOP_SOURCE_POD_POD_SOURCE_H
#define RFTOP_SOURCE_POD_POD_SOURCE_H

#include "session/session.h"

enum pod_source_state { SOURCE_FINDING, SOURCE_WAITING, SOURCE_RUNNING, SOURCE_BETWEEN, SOURCE_CLOSED };

/* On failure the caller closes the session. */
bool source_open_job(struct session *session, const char *name, struct error *error);
bool source_open_pod(struct session *session, const char *name, struct error *error);

#endif
