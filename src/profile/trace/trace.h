/* A Chrome trace, summed: where the time went, by operation, process and thread. The file is streamed, so memory does
 * not follow its size. Times are microseconds, kept to the nanosecond. The trace owns every string, and all are masked
 * and safe to print. */
#ifndef RFTOP_PROFILE_TRACE_TRACE_H
#define RFTOP_PROFILE_TRACE_TRACE_H

#include <stdint.h>

#include "base/json.h"
#include "base/map.h"
#include "base/vec.h"

#define TRACE_MAX_NAMES 150000 /* later ones are summed as TRACE_OTHER_NAME */
#define TRACE_MAX_TRACKS 20000
#define TRACE_MAX_ROWS 170000 /* distinct pairs of track and name */
#define TRACE_OTHER_NAME "(other names)"

/* The spans of one name. */
struct trace_op {
    const char *name;
    uint64_t count;
    double total_us; /* their durations */
    double self_us;  /* the part in which no span that began later on the same thread was open */
};
/* Always by falling total_us, then by name. */
typedef VEC(struct trace_op) trace_ops;

/* One thread of one process. */
struct trace_track {
    size_t process;   /* index into trace.processes */
    const char *tid;  /* a number or a string, as the file has it */
    const char *name; /* NULL unless the file names it */
    uint64_t spans;
    double busy_us;      /* time with at least one span open */
    double busy_percent; /* of trace.span_us; NAN if that is 0 */
    trace_ops ops;
};

struct trace_process {
    const char *pid;
    const char *name;           /* NULL unless the file names it */
    size_t first_track, tracks; /* its stretch of trace.tracks */
    trace_ops ops;
};

struct trace_warning {
    const char *code; /* "cut-off", "damaged", "unclosed-spans", "unmatched-ends", "bad-events", "limit" */
    const char *message;
};

struct trace {
    uint64_t events, spans; /* of every phase; and those summed: X events and B/E pairs */
    double span_us;         /* from the first span's start to the last one's end; NAN with no spans */
    trace_ops ops;
    VEC(struct trace_process) processes; /* only those with spans, by pid */
    VEC(struct trace_track) tracks;      /* only those with spans, by process and then tid */
    VEC(struct trace_warning) warnings;
    struct map texts;
};

void trace_free(struct trace *trace);

/* The trace in a run directory, as a path to free(), or NULL. One at the top is preferred to those below, and then the
 * largest. */
char *trace_find(const char *directory);

/* ---- Loading, in slices that each take a few milliseconds ---- */

struct trace_loader;

enum trace_step { TRACE_MORE, TRACE_DONE, TRACE_FAILED };

struct trace_progress {
    const char *stage; /* "reading", then "summing" */
    double fraction;   /* of the whole load, 0 to 1; NAN while reading a pipe */
    uint64_t bytes;    /* of JSON so far */
    uint64_t events;
};

/* The file may be compressed (gzip, zstd, xz). "-" is standard input; a step waits for a pipe. */
struct trace_loader *trace_loader_open(const char *path, struct error *error);
/* Call until it gives something other than TRACE_MORE: from a timer with no delay, on a screen. */
enum trace_step trace_loader_step(struct trace_loader *loader, struct error *error);
struct trace_progress trace_loader_progress(const struct trace_loader *loader);
/* After TRACE_DONE, once: the result, which the caller then owns. */
struct trace *trace_loader_take(struct trace_loader *loader);
/* At any point. NULL is allowed. */
void trace_loader_close(struct trace_loader *loader);

#endif
