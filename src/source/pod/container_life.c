#include "source/pod/container_life.h"

#include "kube/pod.h"

void container_life_update(struct container_life *life, const cJSON *pod, const char *container, int attempt)
{
    bool has_run = life->phase != CONTAINER_WAITING && life->phase != CONTAINER_NEVER_RAN;
    if (!pod) {
        life->phase = has_run ? CONTAINER_GONE : CONTAINER_NEVER_RAN;
        return;
    }
    struct ending ending = {0};
    const cJSON *state = pod_attempt_state(pod, container, attempt);
    nanos started_at = MAX_OF(pod_time(state, "running.startedAt"), pod_time(state, "terminated.startedAt"));
    if (pod_attempt_ending(pod, container, attempt, &ending) && life->phase != CONTAINER_GONE)
        life->phase = ending.never_started && !has_run ? CONTAINER_NEVER_RAN : CONTAINER_ENDED;
    else if (life->phase == CONTAINER_WAITING && json_at(state, "running"))
        life->phase = CONTAINER_RUNNING;
    life->started_at = started_at ? started_at : life->started_at;
    life->finished_at = ending.time;
    life->later_attempts = MAX_OF(pod_attempt(pod, container) - attempt, 0);
    life->restartable = pod_may_restart(pod, container);
}
