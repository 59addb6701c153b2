/* Keeps a copy of the objects that match a query up to date: lists them, watches from there, and starts over whenever
 * that fails, for as long as it takes. Lists are read in pages. Watches of one resource on one client share a request
 * (kube/watch_stream.h), so twenty Jobs and the list of all of them cost the server one watch of Jobs and one of pods.
 */
#ifndef RFTOP_KUBE_WATCH_H
#define RFTOP_KUBE_WATCH_H

#include "kube/client.h"

struct watch;

/* Called from the loop. Each may stop the watch. */
struct watch_listener {
    /* After every list, and after every change. `objects` is an array that lasts until the next callback. `gone` is
     * the last state of an object that has just been deleted, or NULL. */
    void (*changed)(void *context, const cJSON *objects, const cJSON *gone);
    /* A request failed, and is tried again at `retry_at` on the steady clock. May be NULL. */
    void (*failed)(void *context, const struct kube_reply *reply, nanos retry_at);
    void *context;
    /* Makes the smaller object that is kept in place of this one, with its metadata.uid. NULL keeps objects whole. */
    cJSON *(*reduce)(const cJSON *object);
};

/* `query` is a selector, already escaped, or NULL. Stop the watch before kube_close. */
struct watch *watch_start(struct kube *kube, const char *resource, const char *query,
                          const struct watch_listener *listener);
/* Watches the one object of this name, which need not exist. */
struct watch *watch_named(struct kube *kube, const char *resource, const char *name,
                          const struct watch_listener *listener);
/* Watches those whose field, such as "involvedObject.uid", has this value. */
struct watch *watch_field(struct kube *kube, const char *resource, const char *field, const char *value,
                          const struct watch_listener *listener);
/* Watches the pods that a Job's selector matches; or with NULL, those of every Job. */
struct watch *watch_pods_of(struct kube *kube, const cJSON *job, const struct watch_listener *listener);
/* Lists again now, on a new connection: for when there is reason to think that the old one is dead. */
void watch_refresh(struct watch *watch);
/* Accepts NULL. */
void watch_stop(struct watch *watch);

/* How long to wait after this many failures in a row: from a quarter of a second up to ten. */
nanos watch_backoff(unsigned failures);

#endif
