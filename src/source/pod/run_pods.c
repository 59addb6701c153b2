#include "source/pod/run_pods.h"

#include "kube/job.h"
#include "kube/pod.h"

static bool is_same(const cJSON *one, const cJSON *other)
{
    return one && other && text_equal(json_text(one, "metadata.uid"), json_text(other, "metadata.uid"));
}

struct run_pod *run_pods_find(const struct run_pods *pods, const char *uid)
{
    vec_each (pod, &pods->list)
        if (text_equal(json_text(pod->object, "metadata.uid"), uid))
            return pod;
    return NULL;
}

void run_pods_add(struct run_pods *pods, const cJSON *pod)
{
    if (!run_pods_find(pods, json_text(pod, "metadata.uid")))
        vec_push(&pods->list, (struct run_pod){cJSON_Duplicate(pod, true), PRESENT});
}

static void update(cJSON **object, enum presence *presence, const cJSON *listed, const cJSON *gone)
{
    if (*presence != PRESENT || !*object)
        return;
    const cJSON *newer = is_same(*object, gone) ? gone : is_same(*object, listed) ? listed : NULL;
    const char *version = json_text(newer, "metadata.resourceVersion");
    if (!newer)
        *presence = json_text(*object, "metadata.deletionTimestamp") ? DELETED : VANISHED;
    else if (newer == gone)
        *presence = DELETED;
    if (newer && !(version && text_equal(version, json_text(*object, "metadata.resourceVersion")))) {
        cJSON_Delete(*object);
        *object = cJSON_Duplicate(newer, true);
    }
}

void run_pods_update(struct run_pods *pods, const cJSON *job, const cJSON *listed, const cJSON *gone)
{
    update(&pods->job, &pods->job_presence, job, gone);
    vec_each (pod, &pods->list) {
        const cJSON *each;
        cJSON_ArrayForEach (each, listed)
            if (pod->presence != PRESENT || is_same(each, pod->object))
                break;
        update(&pod->object, &pod->presence, each, gone);
    }
}

bool run_pods_ending(const struct run_pods *pods, const struct run_pod *pod, const char *container, int attempt,
                     struct ending *ending)
{
    const cJSON *failure = job_failure(pods->job);
    bool too_late = text_equal(json_text(failure, "reason"), "DeadlineExceeded");
    bool suspended = !failure && job_suspended_since(pods->job, pod_time(pod->object, "metadata.creationTimestamp"));
    if (!pod_attempt_ending(pod->object, container, attempt, ending)) {
        /* A Job that is past its deadline, or suspended, says what became of a pod that vanished. */
        bool deleted = pod->presence == DELETED || (pod->presence == VANISHED && (too_late || suspended));
        bool started = json_at(pod_attempt_state(pod->object, container, attempt), "running");
        *ending = (struct ending){
            .known = deleted, .never_started = deleted && !started, .deleted = deleted, .exit_code = -1};
    }
    if (ending->deleted && too_late) {
        ending->reason = json_text(failure, "reason");
        ending->message = json_text(failure, "message");
    } else if (ending->deleted && suspended) {
        ending->reason = "Suspended";
        ending->message = "the Job was suspended, which removes its pods";
    }
    return ending->known;
}

void run_pods_free(struct run_pods *pods)
{
    cJSON_Delete(pods->job);
    vec_each (pod, &pods->list)
        cJSON_Delete(pod->object);
    vec_free(&pods->list);
    *pods = (struct run_pods){0};
}
