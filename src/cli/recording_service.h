/* `rftop record` at work: a fleet (source/fleet.h) and a notifier with no screen, which prints a line for what happens.
 * One runs for each context and namespace, and keeps a file that tells other rftops what it is doing. */
#ifndef RFTOP_CLI_RECORDING_SERVICE_H
#define RFTOP_CLI_RECORDING_SERVICE_H

#include "cli/command.h"
#include "kube/client.h"

/* Its name for base/background.h, which the caller frees. */
NEVER_NULL char *recording_service_name(const struct kube *kube);
/* What the one of that name last said of itself, for the caller to own: `selector`, `notifies`, `problem`, `log` and
 * `jobs`, as rftop-record(1) describes them. NULL if there is none. */
cJSON *recording_service_load(const char *name);

/* Records until a signal comes. With `detach` it goes on in a child process, and the caller's exits. */
bool recording_service_run(struct invocation *invocation, struct kube *kube, bool detach, struct error *error);
/* Tells the user, on standard error, if no recorder will take this Job. It may turn the loop. */
void recording_service_warn_unrecorded(struct kube *kube, const char *job);

#endif
