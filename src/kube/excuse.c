#include "kube/excuse.h"

#include "kube/pod.h"

static nanos time_of(const cJSON *event)
{
    return MAX_OF(pod_time(event, "lastTimestamp"),
                  MAX_OF(pod_time(event, "eventTime"), pod_time(event, "series.lastObservedTime")));
}

/* The scheduler's word is in the pod's conditions too, and there it is withdrawn when it no longer holds. An event that
 * only repeats the container's state, as "Error: ErrImagePull" does, would hide the one that gives the cause. */
static bool explains(const cJSON *event)
{
    const char *reason = json_text(event, "reason");
    if (text_equal(reason, "FailedScheduling") || text_starts(json_text_or(event, "message", ""), "Error: "))
        return false;
    return text_equal(json_text(event, "type"), "Warning") || text_equal(reason, "Pulling");
}

static void on_events(void *context, const cJSON *events, const cJSON *gone)
{
    struct excuse *excuse = context;
    const cJSON *event, *newest = NULL;
    (void)gone;
    cJSON_ArrayForEach (event, events)
        if (explains(event) && time_of(event) >= time_of(newest))
            newest = event;
    mem_replace(&excuse->reason, json_text(newest, "reason"));
    mem_replace(&excuse->message, json_text(newest, "message"));
    excuse->changed(excuse->context);
}

void excuse_watch(struct excuse *excuse, const char *uid)
{
    if (text_equal(excuse->uid, uid) || (!uid && !excuse->uid))
        return;
    watch_stop(excuse->watch);
    excuse->watch = NULL;
    mem_replace(&excuse->uid, uid);
    mem_replace(&excuse->reason, NULL);
    mem_replace(&excuse->message, NULL);
    if (!uid)
        return;
    struct buf query = {0};
    buf_add_text(&query, "fieldSelector=involvedObject.uid%3D");
    http_add_escaped(&query, uid, false);
    excuse->watch =
        watch_start(excuse->kube, "events", buf_text(&query), &(struct watch_listener){on_events, NULL, excuse});
    buf_free(&query);
}
