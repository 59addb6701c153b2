/* The request that brings a resource's changes, shared by the watches that can use it. With one subscriber it asks only
 * for that one's objects. With more it asks for their common, wider query, and each picks out its own.
 *
 * Every subscriber says which version its copy has. The request starts from the oldest, and a subscriber is given only
 * what is newer than its copy, so the request can be made again at any time with nothing lost or seen twice. */
#ifndef RFTOP_KUBE_WATCH_STREAM_H
#define RFTOP_KUBE_WATCH_STREAM_H

#include "kube/client.h"

struct watch_stream;

/* Lives in its owner, who sets everything but `stream`. The callbacks come from the loop, and may make any subscriber
 * leave. */
struct watch_subscriber {
    char *resource;
    char *query;        /* escaped; "" for all */
    char *shared_query; /* matches at least what `query` does */
    char *version;      /* kept up by the stream while subscribed */
    bool alone;         /* the wider query was forbidden */
    /* `wide` says that the object need not match `query`. */
    void (*changed)(void *context, const cJSON *object, bool deleted, bool wide);
    /* The subscriber has left, and must list again. `lasted` says that the stream had been working. */
    void (*broken)(void *context, bool lasted);
    void *context;
    struct watch_stream *stream;
};

void watch_stream_join(struct kube *kube, struct watch_subscriber *subscriber);
/* With `reconnect`, those who stay get a new connection. Does nothing to one that has not joined. */
void watch_stream_leave(struct watch_subscriber *subscriber, bool reconnect);

#endif
