#include "kube/watch_stream.h"

#define WATCH_SECONDS 600 /* after which the server ends it, so that a dead connection cannot last */
#define WORKING_AFTER (10 * SECOND)

struct watch_stream {
    struct kube *kube;
    VEC(struct watch_subscriber *) subscribers; /* NULL where one left during a callback */
    struct kube_call *call;
    bool wide;      /* the call asks for the shared query */
    char *position; /* the call brings what is newer than this version */
    struct buf events;
    struct timer reopening;
    nanos opened_at;
    bool in_callback;
    struct watch_stream *next;
};

static struct watch_stream *open_streams;

static void open_call(void *context);

/* Versions of one resource are decimal numbers of any length, with no leading zeros. */
static bool is_older(const char *version, const char *other)
{
    return strlen(version) != strlen(other) ? strlen(version) < strlen(other) : strcmp(version, other) < 0;
}

static void reopen(struct watch_stream *stream)
{
    kube_cancel(stream->call);
    stream->call = NULL;
    timer_start(&stream->reopening, kube_loop(stream->kube), 0, open_call, stream);
}

/* Forgets those who have left. Returns false if that was everyone, and the stream is gone. */
static bool tidy(struct watch_stream *stream)
{
    struct watch_stream **link = &open_streams;
    for (size_t at = stream->subscribers.count; at-- > 0;)
        if (!stream->subscribers.items[at])
            vec_remove(&stream->subscribers, at);
    if (stream->subscribers.count)
        return true;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    timer_stop(&stream->reopening);
    kube_close(stream->kube);
    vec_free(&stream->subscribers);
    buf_free(&stream->events);
    free(stream->position);
    free(stream);
    return false;
}

void watch_stream_leave(struct watch_subscriber *subscriber, bool reconnect)
{
    struct watch_stream *stream = subscriber->stream;
    if (!stream)
        return;
    subscriber->stream = NULL;
    vec_each (each, &stream->subscribers)
        if (*each == subscriber)
            *each = NULL;
    if (reconnect)
        reopen(stream);
    if (!stream->in_callback)
        tidy(stream);
}

static void break_off(struct watch_stream *stream, bool forbidden)
{
    bool lasted = clock_steady() - stream->opened_at > WORKING_AFTER;
    stream->in_callback = true;
    vec_each (each, &stream->subscribers) {
        struct watch_subscriber *subscriber = *each;
        if (!subscriber)
            continue;
        subscriber->alone = subscriber->alone || (forbidden && stream->wide);
        watch_stream_leave(subscriber, false);
        subscriber->broken(subscriber->context, lasted);
    }
    tidy(stream);
}

/* Returns false if the stream is gone. */
static bool deliver(struct watch_stream *stream, const cJSON *event)
{
    const char *type = json_text_or(event, "type", "ERROR");
    const cJSON *object = json_at(event, "object");
    const char *version = json_text(object, "metadata.resourceVersion");
    if (text_equal(type, "ERROR") || !version) { /* usually 410: the version is too old to go on from */
        break_off(stream, false);
        return false;
    }
    mem_replace(&stream->position, version);
    stream->in_callback = true;
    vec_each (each, &stream->subscribers) {
        struct watch_subscriber *subscriber = *each;
        if (!subscriber || (stream->wide && !is_older(subscriber->version, version)))
            continue;
        mem_replace(&subscriber->version, version);
        if (!text_equal(type, "BOOKMARK"))
            subscriber->changed(subscriber->context, object, text_equal(type, "DELETED"), stream->wide);
    }
    stream->in_callback = false;
    return tidy(stream);
}

static void on_events(void *context, struct slice bytes)
{
    struct watch_stream *stream = context;
    buf_add(&stream->events, bytes.data, bytes.length);
    for (const char *end; stream->call && (end = memchr(buf_text(&stream->events), '\n', stream->events.length));) {
        size_t length = (size_t)(end - stream->events.data);
        cJSON *event = length ? json_parse(stream->events.data, length, &(struct error){0}) : NULL;
        buf_drop_front(&stream->events, length + 1);
        bool going = !length || deliver(stream, event);
        cJSON_Delete(event);
        if (!going)
            return;
    }
    if (stream->events.length > JSON_MAX_BYTES)
        break_off(stream, false);
}

/* A failure is not reported: the lists that follow say whether anything is wrong, and where only watching is forbidden,
 * they amount to polling. */
static void on_end(void *context, struct kube_reply *reply)
{
    struct watch_stream *stream = context;
    stream->call = NULL;
    if (reply->ok && clock_steady() - stream->opened_at > WORKING_AFTER)
        open_call(stream);
    else
        break_off(stream, reply->status == 403);
}

static void open_call(void *context)
{
    struct watch_stream *stream = context;
    const struct watch_subscriber *oldest = stream->subscribers.items[0];
    struct buf query = {0};
    vec_each (each, &stream->subscribers)
        if (is_older((*each)->version, oldest->version))
            oldest = *each;
    stream->wide = stream->subscribers.count > 1;
    stream->opened_at = clock_steady();
    mem_replace(&stream->position, oldest->version);
    buf_free(&stream->events);
    buf_add_text(&query, stream->wide ? oldest->shared_query : oldest->query);
    buf_printf(&query,
               "%swatch=true&allowWatchBookmarks=true&timeoutSeconds=%d&resourceVersion=", query.length ? "&" : "",
               WATCH_SECONDS);
    http_add_escaped(&query, oldest->version, false);
    stream->call = kube_send(stream->kube, &(struct kube_request){.resource = oldest->resource,
                                                                  .query = buf_text(&query),
                                                                  .timeout = (WATCH_SECONDS + 30) * SECOND,
                                                                  .data = on_events,
                                                                  .done = on_end,
                                                                  .context = stream});
    buf_free(&query);
}

static bool can_serve(const struct watch_stream *stream, const struct kube *kube,
                      const struct watch_subscriber *subscriber)
{
    const struct watch_subscriber *first = stream->subscribers.items[0];
    return kube_same_client(stream->kube, kube) && !first->alone && !subscriber->alone &&
           text_equal(first->resource, subscriber->resource) &&
           text_equal(first->shared_query, subscriber->shared_query);
}

void watch_stream_join(struct kube *kube, struct watch_subscriber *subscriber)
{
    struct watch_stream *stream = open_streams;
    while (stream && !can_serve(stream, kube, subscriber))
        stream = stream->next;
    if (!stream) {
        stream = mem_alloc(sizeof *stream);
        *stream = (struct watch_stream){kube_share(kube), .next = open_streams};
        open_streams = stream;
    }
    subscriber->stream = stream;
    vec_push(&stream->subscribers, subscriber);
    if (!stream->call || !stream->wide || is_older(subscriber->version, stream->position))
        reopen(stream);
}
