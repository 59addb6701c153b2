/* One look at the processes in the Job's container, as the tap measured them. Unknown is NAN. A session's is
 * replaced every few seconds, so keep no pointers into it. */
#ifndef RFTOP_MODEL_PROBE_H
#define RFTOP_MODEL_PROBE_H

#include "base/clock.h"
#include "base/vec.h"

enum rank_state {
    RANK_PRESENT, /* seen once so far: it takes two looks to tell working from idle */
    RANK_WORKING, /* it or its children used the CPU since the last look */
    RANK_IDLE,
    RANK_STOPPED, /* by a signal or a debugger */
    RANK_EXITED,
};
/* "running", "working", "idle", "stopped", "exited" */
extern const char *const rank_state_names[];

struct probe_rank {
    int rank, pid;
    enum rank_state state;
    double cpu_percent;  /* of one core, with its children's, since the last look */
    double memory_bytes; /* resident */
    nanos state_for;     /* how long it has been seen in this state */
    size_t stream;       /* the telemetry that it came from, which names its pod */
};

struct probe {
    nanos sampled_at;             /* on the node's clock */
    VEC(struct probe_rank) ranks; /* of the newest launch, by rank; they stay, as exited, until the next launch */
    int compilers;                /* neuronx-cc processes */
    int profilers;                /* neuron-profile processes */
    double compiler_cpu_percent;  /* of all compilers and their children together */
    double other_cpu_percent;     /* of everything that is not a rank, a compiler or the tap */
    nanos idle_for;               /* how long nothing in the container has been seen to work */
    nanos no_compiler_for;        /* how long it has been watched with no compiler running */
    double memory_bytes;          /* the container's, without cached files */
    double memory_limit_bytes;    /* NAN without a limit */
    int captures;                 /* per-NEFF captures finished; -1 outside that step */
    int captures_total;           /* NEFFs beside the one being captured; 0 when unknown. The log's count is better. */
};

/* NULL if that rank has not been seen, or `probe` is NULL. */
const struct probe_rank *probe_rank(const struct probe *probe, int rank);
int probe_count(const struct probe *probe, enum rank_state state);

#endif
