/* What a run keeps of its probes: a history for each container that was tapped. Memory is bounded by time, not by the
 * count of samples or ranks. The newest sample is always there, but gives way to the next unless the history can afford
 * to keep it: all of a run's first minutes, then changes of state first, and otherwise one in a while. */
#ifndef RFTOP_MODEL_PROBE_HISTORY_H
#define RFTOP_MODEL_PROBE_HISTORY_H

#include "model/probe.h"
#include "model/streams.h"

/* A probe and its ranks, in less room. Spans are in seconds. */
struct probe_sample {
    moment moment;
    uint32_t first_rank, rank_count; /* in probe_history.ranks */
    int compilers, profilers, captures, captures_total;
    float compiler_cpu_percent, other_cpu_percent, idle_for, no_compiler_for;
    nanos time, until; /* its own, and that of the last sample which gave way after it */
    double memory_bytes, memory_limit_bytes;
};

struct rank_sample {
    uint16_t rank, state;
    int pid;
    float cpu_percent, memory_bytes, state_for;
};

struct probe_history {
    size_t stream; /* the telemetry that it came from, which names the pod */
    VEC(struct probe_sample) samples;
    VEC(struct rank_sample) ranks;
    double spent; /* bytes, less what time has made up for */
};

/* `probe->sampled_at` is its time. */
void probe_history_add(struct probe_history *history, moment when, const struct probe *probe);
void probe_history_free(struct probe_history *history);

/* These replace the contents of `probe`, whose ranks the caller frees, and return false if there is nothing to give. */

/* One container's newest sample at the run's moment, however old. With `ranks_alive`, the newest in which some rank
 * had not exited, which is what a post-mortem wants. */
bool probe_history_newest(const struct run *run, const struct probe_history *history, bool ranks_alive,
                          struct probe *probe);
/* All the containers that were being sampled at the run's moment, as one. Counts and CPU are summed, spans are the
 * shortest, and memory is that of the container nearest to its limit. */
bool run_probe(const struct run *run, struct probe *probe);
/* The same for one pod's, or with NULL for all. */
bool run_pod_probe(const struct run *run, const char *pod, struct probe *probe);

#endif
