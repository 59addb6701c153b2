/* What a pod's status has said so far of one attempt of one container.
 *
 *   WAITING ──▶ RUNNING ──▶ ENDED ──▶ GONE       a step may be skipped, since a status can miss it
 *      └──▶ NEVER_RAN
 */
#ifndef RFTOP_SOURCE_POD_CONTAINER_LIFE_H
#define RFTOP_SOURCE_POD_CONTAINER_LIFE_H

#include "base/clock.h"
#include "base/json.h"

/* In order: from CONTAINER_ENDED on, it will write no more. */
enum container_phase { CONTAINER_WAITING, CONTAINER_RUNNING, CONTAINER_ENDED, CONTAINER_NEVER_RAN, CONTAINER_GONE };

/* A zeroed one is waiting. */
struct container_life {
    enum container_phase phase;
    nanos started_at, finished_at; /* 0 when unknown */
    int later_attempts;
    bool restartable;
};

/* Takes the pod's new state, or NULL once it is gone. */
void container_life_update(struct container_life *life, const cJSON *pod, const char *container, int attempt);

#endif
