/* What is worth interrupting the user for in a live run, and its facts as rftop-record(1) lists them. */
#ifndef RFTOP_ACTION_NOTIFY_NOTICE_H
#define RFTOP_ACTION_NOTIFY_NOTICE_H

#include "analysis/summary.h"
#include "session/session.h"

enum run_event { RUN_ENDED, RUN_FAILED, RUN_HUNG, RUN_RUNNING_OUT, RUN_DEVICE_ERROR, RUN_EVENTS };
/* "ended", "failed", "hung", "running-out", "device-error", NULL */
extern const char *const run_event_names[];

/* Its strings are borrowed. */
struct run_notice {
    enum run_event event;
    const char *warning; /* the code of a resource's alert; else NULL */
    const char *detail;  /* what to say in place of the outcome, such as a hang's evidence; or NULL */
};

/* Every string in it is masked and safe to print. The caller owns the result. */
NEVER_NULL cJSON *notice_facts(const struct run_notice *notice, const struct session *session);

#endif
