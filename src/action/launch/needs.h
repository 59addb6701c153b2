/* What a Job's pod needs of the cluster, which a dry run does not look at: a node that could hold it, and the claim
 * templates, volume claims, secrets and config maps that it names. A secret's data is never asked for. */
#ifndef RFTOP_ACTION_LAUNCH_NEEDS_H
#define RFTOP_ACTION_LAUNCH_NEEDS_H

#include "base/vec.h"
#include "kube/client.h"

/* Sentences, not masked, that are valid during the callback. */
struct needs_result {
    strings unmet;
    strings unchecked; /* what could not be looked at, and why */
};

struct needs;
/* Called once, from the loop. The check is freed afterwards: forget the pointer here. */
typedef void needs_callback(void *context, const struct needs_result *result);

/* Borrows the client and the Job. */
NEVER_NULL struct needs *needs_check(struct kube *kube, const cJSON *job, needs_callback *done, void *context);
/* Frees it, with no callback. Accepts NULL. */
void needs_cancel(struct needs *needs);

#endif
