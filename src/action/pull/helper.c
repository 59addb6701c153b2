#include "action/pull/helper.h"

#include <openssl/rand.h>

#include "kube/pod.h"
#include "kube/watch.h"

#define LEAST_START_WAIT MINUTE
#define REMOVE_FOR (8 * SECOND)
#define REMOVE_PAUSE (500 * MILLISECOND)

struct helper {
    struct kube *kube;
    cJSON *manifest;
    char *name;   /* of a pod that exists or may */
    bool created; /* it is known to */
    bool running, swept, removing;
    struct buf waiting;
    struct kube_call *call; /* the creation or the deletion */
    struct watch *watch;
    struct timer timer; /* for the wait, or for the next try at deleting */
    nanos start_wait, remove_by;
    helper_callback *ready;
    loop_callback *removed;
    void *context;
};

static void delete_own(void *context);

static void ignore(void *context, struct kube_reply *reply)
{
    (void)context, (void)reply;
}

static struct kube_call *send_delete(struct kube *kube, const char *name, kube_callback *done, void *context)
{
    cJSON *body = cJSON_CreateObject();
    json_add_number(body, "gracePeriodSeconds", 0);
    struct kube_call *call = kube_send(
        kube, &(struct kube_request){"DELETE", "pods", name, NULL, body, REMOVE_FOR / 2, NULL, done, context});
    cJSON_Delete(body);
    return call;
}

static bool has_ended(const cJSON *pod)
{
    const char *phase = json_text(pod, "status.phase");
    return text_equal(phase, "Succeeded") || text_equal(phase, "Failed");
}

/* A deadline stops the pod of an rftop that was killed, but leaves its object. */
static void sweep(void *context, struct kube_reply *reply)
{
    const cJSON *pod, *pods = json_at(reply->json, "items");
    cJSON_ArrayForEach (pod, pods)
        if (has_ended(pod) && text_starts(json_text_or(pod, "metadata.name", ""), HELPER_NAME "-"))
            send_delete(context, json_text(pod, "metadata.name"), ignore, NULL);
}

static void stop_watching(struct helper *helper)
{
    watch_stop(helper->watch);
    helper->watch = NULL;
    helper->running = false;
    timer_stop(&helper->timer);
}

static void tell(struct helper *helper, const struct error *error, bool transient)
{
    helper_callback *ready = helper->ready;
    helper->ready = NULL;
    timer_stop(&helper->timer);
    if (ready)
        ready(helper->context, error, transient);
}

static void give_up(void *context)
{
    struct helper *helper = context;
    struct error error;
    const char *why = helper_waiting(helper);
    bool of_image = why && (strstr(why, "Image") || strstr(why, "executable file not found"));
    error_format(&error, STATUS_FAILED, "the helper pod did not start: %s%s", why,
                 of_image ? "; name an image like busybox that the cluster can pull, with --image" : "");
    stop_watching(helper);
    tell(helper, &error, false);
}

static bool will_not_start(const cJSON *pod)
{
    const char *reason = json_text_or(pod_container_status(pod, HELPER_CONTAINER), "state.waiting.reason", "");
    return text_equal(reason, "ImagePullBackOff") || text_starts(reason, "ErrImage") ||
           text_equal(reason, "InvalidImageName") || text_equal(reason, "CreateContainerConfigError");
}

static void on_changed(void *context, const cJSON *pods, const cJSON *gone)
{
    struct helper *helper = context;
    const cJSON *pod = cJSON_GetArrayItem(pods, 0);
    struct ending ending = {.reason = "it was deleted"};
    (void)gone;
    bool over = !pod || pod_ending(pod, HELPER_CONTAINER, &ending);
    if (!over && pod_container_running(pod, HELPER_CONTAINER)) {
        helper->running = true;
        tell(helper, NULL, false);
    } else if (helper->running) {
        stop_watching(helper);
    } else {
        buf_truncate(&helper->waiting, 0);
        if (over)
            buf_printf(&helper->waiting, "%s%s%s", ending.reason ? ending.reason : "it ended",
                       ending.message ? ": " : "", ending.message ? ending.message : "");
        else
            pod_add_waiting_reason(&helper->waiting, pod, HELPER_CONTAINER);
        if (over || will_not_start(pod))
            give_up(helper);
    }
}

static void on_watch_failed(void *context, const struct kube_reply *reply, nanos retry_at)
{
    struct helper *helper = context;
    (void)retry_at;
    buf_truncate(&helper->waiting, 0);
    buf_add_text(&helper->waiting, reply->error.message);
    if (reply->status == 403 && !helper->running) {
        stop_watching(helper);
        tell(helper, &reply->error, false);
    }
}

static void on_created(void *context, struct kube_reply *reply)
{
    struct helper *helper = context;
    bool unsure = !reply->unsent && (!reply->status || reply->status >= 500);
    helper->call = NULL;
    helper->created = reply->ok || text_equal(reply->reason, "AlreadyExists"); /* by a request whose reply was lost */
    if (!helper->created && !unsure)
        mem_replace(&helper->name, NULL);
    if (helper->removing) {
        delete_own(helper);
    } else if (helper->created) {
        helper->watch = watch_named(helper->kube, "pods", helper->name,
                                    &(struct watch_listener){on_changed, on_watch_failed, helper});
        timer_start(&helper->timer, kube_loop(helper->kube), helper->start_wait, give_up, helper);
    } else {
        error_prefix(&reply->error, "cannot create the helper pod");
        tell(helper, &reply->error, unsure);
    }
}

static void create(struct helper *helper)
{
    if (helper->created) {
        send_delete(helper->kube, helper->name, ignore, NULL);
        mem_replace(&helper->name, NULL);
        helper->created = false;
    }
    if (!helper->name) {
        unsigned random = (unsigned)clock_wall();
        RAND_bytes((unsigned char *)&random, sizeof random);
        helper->name = mem_printf(HELPER_NAME "-%08x", random);
    }
    json_set(json_at(helper->manifest, "metadata"), "name", cJSON_CreateString(helper->name));
    buf_truncate(&helper->waiting, 0);
    helper->call = kube_send(helper->kube, &(struct kube_request){"POST", "pods", .body = helper->manifest,
                                                                  .done = on_created, .context = helper});
}

const char *helper_need(struct helper *helper, helper_callback *ready, void *context)
{
    if (helper->running)
        return helper->name;
    helper->ready = ready;
    helper->context = context;
    if (!helper->swept)
        kube_send(helper->kube, &(struct kube_request){.resource = "pods",
                                                       .query = "labelSelector=" HELPER_LABEL "%3D" HELPER_NAME,
                                                       .done = sweep,
                                                       .context = helper->kube});
    helper->swept = true;
    if (!helper->call && !helper->watch)
        create(helper);
    return NULL;
}

const char *helper_waiting(const struct helper *helper)
{
    return !helper->ready ? NULL : helper->waiting.length ? helper->waiting.data : "it is being created";
}

static void on_deleted(void *context, struct kube_reply *reply)
{
    struct helper *helper = context;
    helper->call = NULL;
    if (reply->ok || reply->status == 404)
        mem_replace(&helper->name, NULL);
    if (helper->name && reply->status != 403 && clock_steady() + REMOVE_PAUSE < helper->remove_by)
        timer_start(&helper->timer, kube_loop(helper->kube), REMOVE_PAUSE, delete_own, helper);
    else
        helper->removed(helper->context);
}

static void delete_own(void *context)
{
    struct helper *helper = context;
    if (helper->name)
        helper->call = send_delete(helper->kube, helper->name, on_deleted, helper);
    else
        helper->removed(helper->context);
}

void helper_remove(struct helper *helper, loop_callback *done, void *context)
{
    stop_watching(helper);
    helper->ready = NULL;
    helper->removing = true;
    helper->removed = done;
    helper->context = context;
    helper->remove_by = clock_steady() + REMOVE_FOR;
    if (!helper->call) /* a deletion must not overtake the creation */
        timer_start(&helper->timer, kube_loop(helper->kube), 0, delete_own, helper);
}

const char *helper_leftover(const struct helper *helper)
{
    return helper->name;
}

struct kube *helper_kube(const struct helper *helper)
{
    return helper->kube;
}

struct helper *helper_new(const struct origin *origin, const struct pull_options *options)
{
    struct helper *helper = mem_alloc(sizeof *helper);
    *helper = (struct helper){origin->kube, helper_manifest(origin, options)};
    helper->start_wait = MAX_OF(options->patience, LEAST_START_WAIT);
    return helper;
}

void helper_free(struct helper *helper)
{
    if (!helper)
        return;
    stop_watching(helper);
    kube_cancel(helper->call);
    cJSON_Delete(helper->manifest);
    buf_free(&helper->waiting);
    free(helper->name);
    free(helper);
}
