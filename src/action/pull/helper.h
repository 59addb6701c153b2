/* The short-lived pod through which a pull reads a claim: it mounts the claim read-only, asks for no accelerator, and
 * sleeps until it is removed or its deadline passes. One that ends early is replaced when it is next needed. */
#ifndef RFTOP_ACTION_PULL_HELPER_H
#define RFTOP_ACTION_PULL_HELPER_H

#include "action/pull/origin.h"

#define HELPER_CONTAINER "pull"
#define HELPER_MOUNT "/volume"

struct helper;
/* From the loop. `error` is NULL when the pod is running. `transient`: it is worth asking again. */
typedef void helper_callback(void *context, const struct error *error, bool transient);

/* Borrows the origin's client. The origin has a pod, and a mount of a claim. Nothing is created yet. */
struct helper *helper_new(const struct origin *origin, const struct pull_options *options);
/* Removes nothing from the cluster. Accepts NULL. */
void helper_free(struct helper *helper);
struct kube *helper_kube(const struct helper *helper);

/* The running pod's name; or NULL, and then one is started and `ready` is called once. */
const char *helper_need(struct helper *helper, helper_callback *ready, void *context);
/* Why the pod has not started yet; NULL unless it is being waited for. */
const char *helper_waiting(const struct helper *helper);
/* Deletes the pod, trying for a few seconds, and calls `done` from the loop. `ready` is no longer called. */
void helper_remove(struct helper *helper, loop_callback *done, void *context);
/* The name of a pod that may still be there, or NULL. */
const char *helper_leftover(const struct helper *helper);

/* The pod, without its name. The caller owns it. */
cJSON *helper_manifest(const struct origin *origin, const struct pull_options *options);
#define HELPER_LABEL "app.kubernetes.io/name"
#define HELPER_NAME "rftop-pull"

#endif
