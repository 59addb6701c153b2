/* What is kept of a sweep, in sweeps/NAME/ of the state directory: what was asked for, and how far each point has come.
 * The one process that drives the sweep replaces the file whole before each step that it could not take back, so anyone
 * may read it at any time, and a sweep that was killed can go on. Its texts are masked and safe to print.
 *
 *   QUEUED ──▶ CREATING ──▶ RUNNING ──▶ ENDING ──▶ DONE      each may also go straight to DONE */
#ifndef RFTOP_STORE_SWEEP_RECORD_H
#define RFTOP_STORE_SWEEP_RECORD_H

#include "analysis/sequential.h"

#define SWEEP_MOST_POINTS 100
#define SWEEP_MOST_KEYS 6
#define SWEEP_RECORD_FILE "sweep.json"
#define SWEEP_ID_LABEL "rftop/sweep-id" /* tells its Jobs from those of another sweep of the same name */

enum point_state {
    POINT_QUEUED,
    POINT_CREATING, /* its Job may or may not exist */
    POINT_RUNNING,
    POINT_ENDING, /* its result is known, and its Job is being deleted */
    POINT_DONE,
};

enum point_result {
    RESULT_NONE,
    RESULT_FINISHED,  /* it succeeded, or got through the phase of --until */
    RESULT_STOPPED,   /* by --stop-below */
    RESULT_CANCELLED, /* by `rftop stop` */
    RESULT_FAILED,    /* this and the rest are failures */
    RESULT_HUNG,
    RESULT_INCOMPLETE, /* how it ended cannot be told */
};

/* What a run measured. */
struct figure {
    struct objective objective;
    struct prompt_noise noise;
    struct samples samples;
};

/* One Job. */
struct sweep_point {
    size_t combination; /* the last key's value changes fastest */
    int repeat;         /* from 1 */
    enum point_state state;
    enum point_result result;
    char *job;
    char *uid, *recording, *reason, *failure_kind; /* or NULL */
    struct figure figure;
};

struct sweep_key {
    char *name;
    strings values;
};

/* It owns its fields. A zeroed one may be freed. */
struct sweep_record {
    char *name, *id, *origin;
    char *context, *server, *namespace, *container;
    char *until, *baseline, *objective; /* or NULL */
    double stop_below;                  /* in percent; NAN for never */
    double start_seconds;               /* that a point's pod may take to start */
    double removal_seconds;             /* that its pods may take to go; 0 for the usual */
    int parallel;
    struct figure baseline_figure;
    VEC(struct sweep_key) keys;
    VEC(struct sweep_point) points; /* in the order in which they start */
};

/* Appends the name of every sweep. */
void sweep_record_list(strings *names);
bool sweep_record_exists(const char *name);
/* Follow with sweep_record_free, even after a failure. */
bool sweep_record_load(struct sweep_record *record, const char *name, struct error *error);
bool sweep_record_save(const struct sweep_record *record, struct error *error);
void sweep_record_free(struct sweep_record *record);
/* One of the sweep's files, or with "" its folder, for the caller to free. */
NEVER_NULL char *sweep_record_path(const char *name, const char *file);
/* The name that its driver claims (base/background.h), for the caller to free. */
NEVER_NULL char *sweep_driver_name(const char *name);
bool sweep_record_is_driven(const char *name);

size_t sweep_combinations(const struct sweep_record *record);
/* Which of a key's values a combination has. */
size_t sweep_value_index(const struct sweep_record *record, size_t combination, size_t key);
const char *sweep_value(const struct sweep_record *record, size_t combination, size_t key);
/* "claim=l-trn2 LATENT_W=80", for the caller to free. */
NEVER_NULL char *sweep_point_values(const struct sweep_record *record, size_t combination);
/* "queued", "running", or its result: "finished", "stopped", "cancelled", "failed", "hung" or "incomplete". */
const char *sweep_point_status(const struct sweep_point *point);
/* "done", "running", or with no driver "interrupted". */
const char *sweep_record_state(const struct sweep_record *record, bool driven);
size_t sweep_count_points(const struct sweep_record *record, enum point_state state);

#endif
