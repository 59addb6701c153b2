/* The pods of one run as the cluster last showed them, and what they say of how a container ended. No I/O. */
#ifndef RFTOP_SOURCE_POD_RUN_PODS_H
#define RFTOP_SOURCE_POD_RUN_PODS_H

#include "base/json.h"
#include "base/vec.h"
#include "model/run.h"

enum presence {
    PRESENT,
    DELETED,  /* its deletion was seen, with its last state */
    VANISHED, /* it was simply not there at the next look, so what became of it is unknown */
};

struct run_pod {
    cJSON *object; /* its last known state */
    enum presence presence;
};

/* A zeroed one is empty. The holder calls run_pods_free. */
struct run_pods {
    cJSON *job; /* its last known state; NULL for a pod with no Job */
    enum presence job_presence;
    VEC(struct run_pod) list;
};

/* Adds a copy, unless it has that pod. */
void run_pods_add(struct run_pods *pods, const cJSON *pod);
/* Takes the news of the Job and pods that it has. `job` may be NULL or another Job. `gone` is the last state of a Job
 * or a pod that has just been deleted, or NULL. */
void run_pods_update(struct run_pods *pods, const cJSON *job, const cJSON *listed, const cJSON *gone);
struct run_pod *run_pods_find(const struct run_pods *pods, const char *uid);
/* Whether that attempt has ended in a known way, and how. The strings last until the next update. */
bool run_pods_ending(const struct run_pods *pods, const struct run_pod *pod, const char *container, int attempt,
                     struct ending *ending);
void run_pods_free(struct run_pods *pods);

#endif
