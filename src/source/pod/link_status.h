/* Puts into the session's status how a pod source is doing: live, reconnecting, or waiting and for what. */
#ifndef RFTOP_SOURCE_POD_LINK_STATUS_H
#define RFTOP_SOURCE_POD_LINK_STATUS_H

#include "kube/pending_reason.h"
#include "source/pod/pod_run.h"

struct link_facts {
    const struct pod_run *run;
    const cJSON *job;     /* or NULL */
    const cJSON *awaited; /* the pod or Job that has not started; or NULL */
    const struct pending_reason *pending_reason;
    const char *trouble; /* why the Job or its pods cannot be listed; or NULL */
    nanos retry_at;
    bool ended; /* the state is then left as it is */
};

void link_status_show(struct session *session, const struct link_facts *facts);
void link_status_add_waiting_reason(struct buf *out, const struct link_facts *facts);

#endif
