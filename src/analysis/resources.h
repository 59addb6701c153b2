/* What a run's resources come to: peaks, what is running out, and what it died of. Pure functions of a run, cheap
 * enough for a frame. Pointers in the results are borrowed from the run. */
#ifndef RFTOP_ANALYSIS_RESOURCES_H
#define RFTOP_ANALYSIS_RESOURCES_H

#include "analysis/diagnosis.h"
#include "base/quantity.h"

/* A resource is described once, for the view, the report and the diff. */
struct resource_info {
    const char *name; /* "device memory" */
    const char *key;  /* in JSON, before "_peak" and the like */
    const char *unit; /* in JSON, after that: "bytes", "percent" or "count" */
    struct units_text (*format)(double value);
};
extern const struct resource_info resource_infos[RESOURCES];

/* The history's curve at the run's moment. */
struct curve resource_curve(const struct run *run, const struct resource_history *history, enum resource resource);
/* The highest in any one container; NAN if it was not measured. */
double run_resource_peak(const struct run *run, enum resource resource);
/* The pod's name if the run has several that were tapped; else NULL. */
const char *resource_pod(const struct run *run, const struct resource_history *history);
/* Whether it has been measured, or is a figure of a device that has been seen, and so should have been. */
bool resource_is_shown(const struct run *run, const struct resource_history *history, enum resource resource);

struct share_name {
    char text[256];
};
/* "rank 2 (python3)", "/tmp/results", "neuron0 core 3 tensors" */
struct share_name share_name(const struct share *share);

struct resource_alert {
    const char *code; /* "memory-growing", "disk-growing" or "device-error"; NULL for none */
    enum resource resource;
    size_t history;      /* in run.resources */
    double seconds_left; /* NAN for an error */
    char text[200];      /* "memory reaches its 500Gi limit in about 2h" */
    char evidence[200];  /* a sentence */
};
typedef VEC(struct resource_alert) resource_alerts;
extern const char *const resource_alert_codes[];
/* Errors first, then what runs out soonest. The caller frees the array. */
resource_alerts run_resource_alerts(const struct run *run);

/* How many files the NEFF cache gained while that pass ran; NAN if it was not counted twice in the pass. */
double pass_neffs_compiled(const struct run *run, int pass);
/* The same for the span before the newest sample of any kind; 0 if it was not counted. */
double run_neffs_compiled_lately(const struct run *run, nanos span);

/* The end of what ran out. */
struct shortage {
    const struct resource_history *history;
    enum resource resource;
    struct curve curve;              /* up to its last high point before the failure */
    const struct breakdown *holders; /* the last up to then, largest first; or NULL */
};
/* False unless the failure is an OOM, an eviction or a kill near the memory limit, and the tap saw that container. */
bool run_shortage(const struct run *run, const struct diagnosis *diagnosis, struct shortage *shortage);
/* "memory was last seen at 298.0 MiB of 300Mi; rank 2 (python3) held 210.0 MiB" */
struct share_name shortage_text(const struct shortage *shortage);

#endif
