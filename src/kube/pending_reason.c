#include "kube/pending_reason.h"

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
    struct pending_reason *pending_reason = context;
    const cJSON *event, *newest = NULL;
    (void)gone;
    cJSON_ArrayForEach (event, events)
        if (explains(event) && time_of(event) >= time_of(newest))
            newest = event;
    mem_replace(&pending_reason->reason, json_text(newest, "reason"));
    mem_replace(&pending_reason->message, json_text(newest, "message"));
    pending_reason->changed(pending_reason->context);
}

void pending_reason_watch(struct pending_reason *pending_reason, const char *uid)
{
    if (text_equal(pending_reason->uid, uid) || (!uid && !pending_reason->uid))
        return;
    watch_stop(pending_reason->watch);
    pending_reason->watch = NULL;
    mem_replace(&pending_reason->uid, uid);
    mem_replace(&pending_reason->reason, NULL);
    mem_replace(&pending_reason->message, NULL);
    if (uid)
        pending_reason->watch = watch_field(pending_reason->kube, "events", "involvedObject.uid", uid,
                                            &(struct watch_listener){on_events, NULL, pending_reason});
}
