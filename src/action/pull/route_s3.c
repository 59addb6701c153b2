/* The volume as the bucket behind it. */
#include "action/pull/options.h"
#include "action/pull/route.h"
#include "action/pull/s3_object.h"
#include "s3/listing.h"

#define MAX_PAGES 10000

struct s3_route {
    struct route route;
    struct s3_bucket bucket;
    struct s3 *s3;
    char *prefix; /* of the keys in the directory last listed */
    bool shallow;
    size_t pages, parallel;
    struct object_fetch fetches[PULL_MAX_PARALLEL];
};

static void on_page(void *context, const struct s3_reply *reply);

static void request_page(struct s3_route *route, const char *token)
{
    struct buf query = {0};
    buf_printf(&query, "list-type=2&encoding-type=url%s&prefix=", route->shallow ? "&delimiter=%2F" : "");
    http_add_escaped(&query, route->prefix, false);
    if (token) {
        buf_add_text(&query, "&continuation-token=");
        http_add_escaped(&query, token, false);
    }
    s3_send(route->s3, &(struct s3_request){"GET", "", query.data, .done = on_page, .context = route});
    buf_free(&query);
}

static void report(struct s3_route *route, struct route_entry entry)
{
    if (!text_starts(entry.path, route->prefix))
        return;
    entry.path += strlen(route->prefix);
    route->route.listener.found(route->route.listener.context, &entry);
}

static void report_page(struct s3_route *route, const struct s3_listing *page)
{
    vec_each (prefix, &page->prefixes)
        if (route->shallow && text_ends(*prefix, "/")) {
            (*prefix)[strlen(*prefix) - 1] = '\0';
            report(route, (struct route_entry){ENTRY_DIRECTORY, *prefix});
        }
    vec_each (object, &page->objects)
        if (!route->shallow && (object->size || !text_ends(object->key, "/"))) /* else it stands for a directory */
            report(route, (struct route_entry){ENTRY_FILE, object->key, object->etag ? object->etag : "", object->size,
                                               object->modified});
}

static void on_page(void *context, const struct s3_reply *reply)
{
    struct s3_route *route = context;
    const struct route_listener *listener = &route->route.listener;
    struct s3_listing page = {0};
    struct error error;
    if (!reply->ok) {
        listener->listed(listener->context, &reply->error, reply->transient);
    } else if (!s3_listing_parse((struct slice){buf_text(&reply->response->body), reply->response->body.length}, &page,
                                 &error)) {
        listener->listed(listener->context, &error, true);
    } else if (++route->pages > MAX_PAGES) {
        error_format(&error, STATUS_FAILED, "S3's listing has not ended after %d pages", MAX_PAGES);
        listener->listed(listener->context, &error, false);
    } else {
        report_page(route, &page);
        if (page.next)
            request_page(route, page.next);
        else
            listener->listed(listener->context, NULL, false);
    }
    s3_listing_free(&page);
}

static void list(struct route *base, const char *directory, bool shallow)
{
    struct s3_route *route = (struct s3_route *)base;
    free(route->prefix);
    route->prefix = mem_printf("%s%s%s", route->bucket.prefix, directory, *directory ? "/" : "");
    route->shallow = shallow;
    route->pages = 0;
    request_page(route, NULL);
}

static void fetch(struct route *base, struct transfer *transfer)
{
    struct s3_route *route = (struct s3_route *)base;
    for (size_t at = 0; at < route->parallel && transfer_peek(transfer); at++)
        if (!route->fetches[at].file)
            object_fetch_start(&route->fetches[at], route->s3, transfer, transfer_claim(transfer), route->prefix);
}

static void free_route(struct route *base)
{
    struct s3_route *route = (struct s3_route *)base;
    for (size_t at = 0; at < route->parallel; at++)
        object_fetch_stop(&route->fetches[at]);
    s3_close(route->s3);
    s3_bucket_free(&route->bucket);
    free(route->prefix);
    free(route);
}

struct route *route_s3(struct loop *loop, struct s3_bucket *bucket, const char *profile, size_t parallel)
{
    struct s3_route *route = mem_alloc(sizeof *route);
    *route = (struct s3_route){{list, fetch, free_route}, *bucket, .parallel = parallel};
    *bucket = (struct s3_bucket){0};
    route->s3 = s3_open(loop, &route->bucket, profile);
    return &route->route;
}
