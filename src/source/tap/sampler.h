/* Turns the samples that the tap's script sends into a probe: which processes are ranks and compilers, and what each
 * has done since the sample before. No I/O. A zeroed one is ready; the holder calls sampler_free. */
#ifndef RFTOP_SOURCE_TAP_SAMPLER_H
#define RFTOP_SOURCE_TAP_SAMPLER_H

#include "base/text.h"
#include "model/probe.h"

#define SAMPLER_MAX_PROCESSES 20000
#define SAMPLER_LARGEST 5

enum process_role { PROCESS_OTHER, PROCESS_COMPILER, PROCESS_PROFILER };

struct process {
    int pid, parent;
    char name[16], state;
    enum process_role role;
    int rank;      /* from its environment, or NO_RANK */
    bool helper;   /* it only inherited that from a rank */
    bool launcher; /* it gave a child a rank */
    double started, ticks, children_ticks, pages;
};
typedef VEC(struct process) processes;

struct sampler {
    struct probe probe;
    int script; /* the tap's own process, which is left out with its descendants */
    double page_size;
    processes now, before; /* by pid */
    double uptime, uptime_before;
    double used, limit, inactive_file, active_file;
    int captures, captures_total;
};

void sampler_begin(struct sampler *sampler, double uptime);
/* A line of the body of a "sample" or an "about" record. */
void sampler_line(struct sampler *sampler, struct slice line);
/* The arguments of a "memory" record, and of a "captures" record. */
void sampler_memory(struct sampler *sampler, struct slice arguments);
void sampler_captures(struct sampler *sampler, struct slice arguments);
/* Updates the probe. `now` is on the node's clock. */
void sampler_end(struct sampler *sampler, nanos now);
/* After that: fills `largest` with the processes that have the most resident, and returns how many there are. The
 * `rank` of each is its own, or NO_RANK. */
size_t sampler_largest(const struct sampler *sampler, struct process largest[SAMPLER_LARGEST]);
/* Forgets everything: what happened since the last sample is unknown. */
void sampler_free(struct sampler *sampler);

#endif
