/* What a tapped container used of the things that can run out. Each has a curve over time, and some have breakdowns,
 * which say what the use consisted of. Memory is bounded whatever the run's length: the newest of both are all kept,
 * and older ones are merged or thinned, but a peak is never lost. A part of the model: see model/run.h. */
#ifndef RFTOP_MODEL_RESOURCES_H
#define RFTOP_MODEL_RESOURCES_H

#include "base/vec.h"
#include "model/streams.h"

#define RESOURCE_MAX_POINTS 1024
#define RESOURCE_MAX_SHARES 2048 /* in all the breakdowns of one resource; three are kept regardless */

enum resource {
    RESOURCE_MEMORY,        /* bytes; shared by processes */
    RESOURCE_SHM,           /* bytes */
    RESOURCE_DISK,          /* bytes of ephemeral storage; shared by folders */
    RESOURCE_DEVICE_MEMORY, /* bytes on all the pod's devices; shared by cores and kinds */
    RESOURCE_BUSY,          /* the mean percentage of the cores' time; shared by cores */
    RESOURCE_POWER,         /* the mean percentage of the devices' maximum; shared by devices */
    RESOURCE_CACHE,         /* files in the NEFF cache */
    RESOURCE_ERRORS,        /* device errors since the first sample; shared by devices and counters */
    RESOURCES
};

/* One sample, or several in a row: then `moment`, `time` and `value` are the last one's. */
struct usage {
    moment moment;
    float value, low, high;
    nanos time;
};

/* What does not apply is NULL or -1. */
struct share {
    const char *name; /* of a process, a folder, a kind of device memory or an error counter */
    double value;
    int pid, rank;
    int16_t device, core;
    float rise; /* of an error counter, since the first sample */
};

struct breakdown {
    moment moment;
    nanos time;
    double total; /* what the curve then showed */
    VEC(struct share) shares;
};

struct curve {
    VEC(struct usage) points;
    VEC(struct breakdown) breakdowns;
    double limit; /* the newest known, or NAN */
};

struct resource_history {
    size_t stream; /* the telemetry that it came from, which names the pod */
    struct curve curves[RESOURCES];
    double node_disk_free; /* bytes, when last seen; or NAN */
    const char *driver;    /* the Neuron driver's version, or NULL */
};

/* Whether an error counter counts what the hardware put right. */
bool share_is_corrected(const struct share *share);
/* Whether it is all of a core's device memory, and not one kind of it. */
bool share_is_total(const struct share *share);

void resource_history_start(struct resource_history *history, size_t stream);
void resource_history_free(struct resource_history *history);

/* Passes over NAN, and a time that is before the newest. */
void curve_add(struct curve *curve, moment when, nanos time, double value);
/* Takes the breakdown's shares. */
void curve_add_breakdown(struct curve *curve, struct breakdown breakdown);

/* A curve as it stood at a moment, to read only. It borrows the arrays. */
struct curve curve_as_of(const struct curve *curve, moment when);
/* NAN without a sample. */
double curve_last(const struct curve *curve);
double curve_peak(const struct curve *curve);
/* The newest breakdown that is not after that time, or NULL. */
const struct breakdown *curve_breakdown_at(const struct curve *curve, nanos time);

#endif
