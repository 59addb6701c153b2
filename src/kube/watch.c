#include "kube/watch.h"

#include "kube/job.h"
#include "kube/watch_stream.h"

/* Pages are sized to about PAGE_BYTES, since a page is in memory whole, and a Job's script can be large. */
enum { FIRST_PAGE = 25, LARGEST_PAGE = 500, PAGE_BYTES = 1 << 20 };

#define JOB_PODS "labelSelector=job-name"

struct watch {
    struct kube *kube;
    struct watch_subscriber subscriber;
    char *path, *value; /* how its objects are known among those of the shared query; NULL if all are its own */
    bool named;         /* `value` is the name of the one object */
    bool get_only;      /* listing is forbidden, so that object is polled */
    cJSON *objects;
    cJSON *pages; /* the objects of the list that is being read */
    size_t page_size;
    struct kube_call *call;
    struct timer retry;
    unsigned failures;
    struct watch_listener listener;
    bool in_callback, stopped;
};

static void list(void *context);
static void ask_for_page(struct watch *watch, const char *token);

nanos watch_backoff(unsigned failures)
{
    nanos delay = MIN_OF(250 * MILLISECOND << MIN_OF(failures, 6U), 10 * SECOND);
    return delay - clock_steady() % (delay / 8); /* so that many clients do not all come back at once */
}

static void free_watch(struct watch *watch)
{
    const struct watch_subscriber *subscriber = &watch->subscriber;
    char *texts[] = {subscriber->resource, subscriber->query, subscriber->shared_query,
                     subscriber->version,  watch->path,       watch->value};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        free(texts[at]);
    cJSON_Delete(watch->objects);
    cJSON_Delete(watch->pages);
    free(watch);
}

void watch_stop(struct watch *watch)
{
    if (!watch)
        return;
    kube_cancel(watch->call);
    watch_stream_leave(&watch->subscriber, false);
    timer_stop(&watch->retry);
    watch->stopped = true;
    if (!watch->in_callback)
        free_watch(watch);
}

/* The listener may stop the watch, which is then gone. */
static void announce(struct watch *watch, const cJSON *gone)
{
    watch->in_callback = true;
    watch->listener.changed(watch->listener.context, watch->objects, gone);
    watch->in_callback = false;
    if (watch->stopped)
        free_watch(watch);
}

static void start_over(struct watch *watch, nanos delay)
{
    kube_cancel(watch->call);
    watch->call = NULL;
    watch_stream_leave(&watch->subscriber, true);
    timer_start(&watch->retry, kube_loop(watch->kube), delay, list, watch);
}

void watch_refresh(struct watch *watch)
{
    if (watch)
        start_over(watch, 0);
}

static void keep(const struct watch *watch, cJSON *objects, const cJSON *object)
{
    cJSON *kept = watch->listener.reduce ? watch->listener.reduce(object) : cJSON_Duplicate(object, true);
    cJSON_DeleteItemFromObjectCaseSensitive(json_at(kept, "metadata"), "managedFields");
    cJSON_AddItemToArray(objects, kept);
}

static void on_changed(void *context, const cJSON *object, bool deleted, bool wide)
{
    struct watch *watch = context;
    bool matches = !wide || !watch->path || text_equal(json_text(object, watch->path), watch->value);
    const char *uid = json_text(object, "metadata.uid");
    cJSON *old;
    cJSON_ArrayForEach (old, watch->objects)
        if (text_equal(json_text(old, "metadata.uid"), uid))
            break;
    if (!matches && !old)
        return;
    cJSON_Delete(cJSON_DetachItemViaPointer(watch->objects, old));
    if (matches && !deleted)
        keep(watch, watch->objects, object);
    announce(watch, matches && !deleted ? NULL : object);
}

static void on_broken(void *context, bool lasted)
{
    struct watch *watch = context;
    if (lasted)
        watch->failures = 0;
    start_over(watch, watch_backoff(watch->failures++));
}

static void finish_list(struct watch *watch, const char *version)
{
    cJSON_Delete(watch->objects);
    watch->objects = watch->pages;
    watch->pages = NULL;
    mem_replace(&watch->subscriber.version, version);
    if (version)
        watch_stream_join(watch->kube, &watch->subscriber);
    else
        start_over(watch, 10 * SECOND);
    announce(watch, NULL);
}

static void take_page(struct watch *watch, const struct kube_reply *reply)
{
    const cJSON *items = json_at(reply->json, "items"), *item;
    const char *token = json_text_or(reply->json, "metadata.continue", "");
    size_t count = 0;
    cJSON_ArrayForEach (item, items) {
        keep(watch, watch->pages, item);
        count++;
    }
    if (!*token) {
        finish_list(watch, json_text(reply->json, "metadata.resourceVersion"));
        return;
    }
    if (count)
        watch->page_size = MIN_OF(count * PAGE_BYTES / reply->bytes + 1, LARGEST_PAGE);
    ask_for_page(watch, token);
}

static void on_page(void *context, struct kube_reply *reply)
{
    struct watch *watch = context;
    watch->call = NULL;
    if (watch->get_only && (reply->ok || reply->status == 404)) {
        if (reply->ok)
            keep(watch, watch->pages, reply->json);
        finish_list(watch, NULL);
    } else if (reply->ok) {
        take_page(watch, reply);
    } else if (reply->status == 403 && watch->named && !watch->get_only) {
        watch->get_only = true;
        list(watch);
    } else if (reply->too_large && watch->page_size > 1) {
        watch->page_size = 1;
        list(watch);
    } else {
        start_over(watch, watch_backoff(watch->failures++));
        watch->get_only = false;
        /* A 410 says only that the earlier pages have become too old. */
        if (watch->listener.failed && (reply->status != 410 || watch->failures > 3))
            watch->listener.failed(watch->listener.context, reply, watch->retry.due);
    }
}

static void ask_for_page(struct watch *watch, const char *token)
{
    const struct watch_subscriber *subscriber = &watch->subscriber;
    struct buf query = {0};
    buf_printf(&query, "%s%slimit=%zu", subscriber->query, *subscriber->query ? "&" : "", watch->page_size);
    if (token) {
        buf_add_text(&query, "&continue=");
        http_add_escaped(&query, token, false);
    }
    watch->call = kube_send(
        watch->kube, &(struct kube_request){
                         .resource = subscriber->resource, .query = query.data, .done = on_page, .context = watch});
    buf_free(&query);
}

static void list(void *context)
{
    struct watch *watch = context;
    cJSON_Delete(watch->pages);
    watch->pages = cJSON_CreateArray();
    if (watch->get_only)
        watch->call = kube_get(watch->kube, watch->subscriber.resource, watch->value, on_page, watch);
    else
        ask_for_page(watch, NULL);
}

struct watch *watch_start(struct kube *kube, const char *resource, const char *query,
                          const struct watch_listener *listener)
{
    struct watch *watch = mem_alloc(sizeof *watch);
    *watch = (struct watch){kube, .page_size = FIRST_PAGE, .listener = *listener};
    watch->subscriber = (struct watch_subscriber){.resource = mem_strdup(resource),
                                                  .query = mem_strdup(query ? query : ""),
                                                  .shared_query = mem_strdup(query ? query : ""),
                                                  .changed = on_changed,
                                                  .broken = on_broken,
                                                  .context = watch};
    list(watch);
    return watch;
}

static void allow_sharing(struct watch *watch, const char *shared_query, const char *path, const char *value)
{
    mem_replace(&watch->subscriber.shared_query, shared_query);
    watch->path = mem_strdup(path);
    watch->value = mem_strdup(value);
}

struct watch *watch_field(struct kube *kube, const char *resource, const char *field, const char *value,
                          const struct watch_listener *listener)
{
    struct buf query = {0};
    buf_printf(&query, "fieldSelector=%s%%3D", field);
    http_add_escaped(&query, value, false);
    struct watch *watch = watch_start(kube, resource, buf_text(&query), listener);
    allow_sharing(watch, "", field, value);
    buf_free(&query);
    return watch;
}

struct watch *watch_named(struct kube *kube, const char *resource, const char *name,
                          const struct watch_listener *listener)
{
    struct watch *watch = watch_field(kube, resource, "metadata.name", name, listener);
    watch->named = true;
    return watch;
}

/* The server gives a Job's pods both labels, unless the Job has a manual selector. */
struct watch *watch_pods_of(struct kube *kube, const cJSON *job, const struct watch_listener *listener)
{
    char *query = job ? job_pods_query(job) : NULL;
    const cJSON *labels = json_at(job, "spec.template.metadata.labels");
    struct watch *watch = watch_start(kube, "pods", job ? query : JOB_PODS, listener);
    if (json_text(labels, "job-name") && json_text(labels, "controller-uid") && !json_true(job, "spec.manualSelector"))
        allow_sharing(watch, JOB_PODS, "metadata.labels.controller-uid", json_text(labels, "controller-uid"));
    free(query);
    return watch;
}
