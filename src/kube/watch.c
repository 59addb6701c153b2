#include "kube/watch.h"

#define WATCH_SECONDS 600 /* after which the server ends it, so that a dead connection cannot last */

struct watch {
    struct kube *kube;
    char *resource, *query;
    char *name;    /* of the one object, if that is what is watched */
    bool get_only; /* listing is forbidden, so that object is polled */
    char *version; /* to go on from; NULL when a list is needed */
    cJSON *objects;
    struct buf events;
    struct kube_call *call;
    struct timer retry;
    unsigned failures;
    nanos opened_at;
    struct watch_listener listener;
    bool in_callback, stopped;
};

static void resume(void *context);

nanos watch_backoff(unsigned failures)
{
    nanos delay = MIN_OF(250 * MILLISECOND << MIN_OF(failures, 6U), 10 * SECOND);
    return delay - clock_steady() % (delay / 8); /* so that many clients do not all come back at once */
}

static void free_watch(struct watch *watch)
{
    free(watch->resource);
    free(watch->query);
    free(watch->name);
    free(watch->version);
    cJSON_Delete(watch->objects);
    buf_free(&watch->events);
    free(watch);
}

void watch_stop(struct watch *watch)
{
    if (!watch)
        return;
    kube_cancel(watch->call);
    timer_stop(&watch->retry);
    watch->stopped = true;
    if (!watch->in_callback)
        free_watch(watch);
}

/* Returns false if the listener stopped the watch, which is then gone. */
static bool announce(struct watch *watch, const cJSON *gone)
{
    watch->in_callback = true;
    watch->listener.changed(watch->listener.context, watch->objects, gone);
    watch->in_callback = false;
    if (!watch->stopped)
        return true;
    free_watch(watch);
    return false;
}

static void start_over(struct watch *watch, nanos delay)
{
    kube_cancel(watch->call);
    watch->call = NULL;
    mem_replace(&watch->version, NULL);
    timer_start(&watch->retry, kube_loop(watch->kube), delay, resume, watch);
}

void watch_refresh(struct watch *watch)
{
    if (watch)
        start_over(watch, 0);
}

static void slim(cJSON *object)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json_at(object, "metadata"), "managedFields");
}

static bool apply(struct watch *watch, cJSON *event)
{
    const char *type = json_text_or(event, "type", "ERROR");
    cJSON *object = json_at(event, "object"), *old;
    if (text_equal(type, "ERROR") || !object) { /* usually 410: the version is too old to go on from */
        start_over(watch, watch_backoff(watch->failures++));
        return false;
    }
    mem_replace(&watch->version, json_text(object, "metadata.resourceVersion"));
    if (text_equal(type, "BOOKMARK"))
        return true;
    cJSON_ArrayForEach (old, watch->objects)
        if (text_equal(json_text(old, "metadata.uid"), json_text(object, "metadata.uid")))
            break;
    cJSON_Delete(cJSON_DetachItemViaPointer(watch->objects, old));
    if (text_equal(type, "DELETED"))
        return announce(watch, object);
    slim(object);
    cJSON_AddItemToArray(watch->objects, cJSON_DetachItemViaPointer(event, object));
    return announce(watch, NULL);
}

static void on_events(void *context, struct slice bytes)
{
    struct watch *watch = context;
    buf_add(&watch->events, bytes.data, bytes.length);
    for (const char *end; watch->call && (end = memchr(buf_text(&watch->events), '\n', watch->events.length));) {
        size_t length = (size_t)(end - watch->events.data);
        cJSON *event = length ? json_parse(watch->events.data, length, &(struct error){0}) : NULL;
        buf_drop_front(&watch->events, length + 1);
        bool going = !length || apply(watch, event);
        cJSON_Delete(event);
        if (!going)
            return;
    }
    if (watch->events.length > JSON_MAX_BYTES)
        start_over(watch, watch_backoff(watch->failures++));
}

/* A failed watch is not reported: the list that follows says whether anything is wrong, and where only watching is
 * forbidden, those lists amount to polling. */
static void on_watch_end(void *context, struct kube_reply *reply)
{
    struct watch *watch = context;
    bool lasted = clock_steady() - watch->opened_at > 10 * SECOND;
    watch->call = NULL;
    if (lasted)
        watch->failures = 0;
    if (reply->ok && lasted)
        resume(watch);
    else
        start_over(watch, watch_backoff(watch->failures++));
}

static void take_list(struct watch *watch, struct kube_reply *reply)
{
    cJSON *items = watch->get_only ? NULL : cJSON_DetachItemFromObjectCaseSensitive(reply->json, "items"), *item;
    cJSON_Delete(watch->objects);
    watch->objects = cJSON_IsArray(items) ? items : cJSON_CreateArray();
    if (watch->objects != items)
        cJSON_Delete(items);
    if (watch->get_only && reply->ok)
        cJSON_AddItemToArray(watch->objects, cJSON_Duplicate(reply->json, true));
    cJSON_ArrayForEach (item, watch->objects)
        slim(item);
    mem_replace(&watch->version, watch->get_only ? NULL : json_text(reply->json, "metadata.resourceVersion"));
    timer_start(&watch->retry, kube_loop(watch->kube), watch->version ? 0 : 10 * SECOND, resume, watch);
}

static void on_list(void *context, struct kube_reply *reply)
{
    struct watch *watch = context;
    watch->call = NULL;
    if (reply->ok || (watch->get_only && reply->status == 404)) {
        take_list(watch, reply);
        announce(watch, NULL);
    } else if (reply->status == 403 && watch->name && !watch->get_only) {
        watch->get_only = true;
        resume(watch);
    } else {
        start_over(watch, watch_backoff(watch->failures++));
        watch->get_only = false;
        if (watch->listener.failed)
            watch->listener.failed(watch->listener.context, reply, watch->retry.due);
    }
}

static void resume(void *context)
{
    struct watch *watch = context;
    struct buf query = {0};
    struct kube_request request = {.resource = watch->resource, .done = on_list, .context = watch};
    if (watch->get_only)
        request.name = watch->name;
    else
        buf_add_text(&query, watch->query);
    if (watch->version) {
        buf_printf(&query,
                   "%swatch=true&allowWatchBookmarks=true&timeoutSeconds=%d&resourceVersion=", query.length ? "&" : "",
                   WATCH_SECONDS);
        http_add_escaped(&query, watch->version, false);
        request.timeout = (WATCH_SECONDS + 30) * SECOND;
        request.data = on_events;
        request.done = on_watch_end;
        watch->opened_at = clock_steady();
        buf_free(&watch->events);
    }
    request.query = buf_text(&query);
    watch->call = kube_send(watch->kube, &request);
    buf_free(&query);
}

struct watch *watch_start(struct kube *kube, const char *resource, const char *query,
                          const struct watch_listener *listener)
{
    struct watch *watch = mem_alloc(sizeof *watch);
    *watch = (struct watch){kube, mem_strdup(resource), mem_strdup(query ? query : ""), .listener = *listener};
    resume(watch);
    return watch;
}

struct watch *watch_named(struct kube *kube, const char *resource, const char *name,
                          const struct watch_listener *listener)
{
    struct buf query = {0};
    buf_add_text(&query, "fieldSelector=metadata.name%3D");
    http_add_escaped(&query, name, false);
    struct watch *watch = watch_start(kube, resource, buf_text(&query), listener);
    watch->name = mem_strdup(name);
    buf_free(&query);
    return watch;
}
