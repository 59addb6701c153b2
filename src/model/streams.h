/* Where a run's lines come from: its streams, who wrote each, how each ended, and which line each moment stands for.
 * A part of the model: see model/run.h, which includes this. */
#ifndef RFTOP_MODEL_STREAMS_H
#define RFTOP_MODEL_STREAMS_H

#include <stdbool.h>

#include "base/clock.h"
#include "base/text.h"

#define RUN_MAX_PARTS 1024                     /* containers that are told apart in one saved log */
#define RUN_MAX_PART_CHANGES ((size_t)1 << 20) /* past which it is not kept whose each of its lines is */
#define RUN_FIRST_LOG 0 /* every run has this stream; the first benchmark's log to be added is it */

/* How many lines, of all streams together, had been taken in. run_locate gives a moment's stream and line.
 * Every struct that is kept in order of arrival starts with its moment. */
typedef uint32_t moment;

enum stream_role {
    STREAM_LOG,       /* what one attempt of one container printed, or a saved log */
    STREAM_PASS_FILE, /* the unfiltered output of a pass, which fills in what its pod's log tells */
    STREAM_TELEMETRY, /* a stamp and a JSON record on each line: see fold/fold_telemetry.c */
};

enum container_role { CONTAINER_BENCHMARK, CONTAINER_INIT, CONTAINER_SIDECAR };

/* A zeroed one is a log of unknown origin. A pass file or telemetry names the pod and attempt that it was read from. */
struct stream_identity {
    enum stream_role role;
    const char *name;            /* "clean.txt"; NULL for a log */
    const char *pod, *container; /* or NULL */
    bool indexed;                /* the pod has a completion index */
    int index;
    enum container_role container_role;
    int attempt; /* the container's restart count */
};

/* How a container, or a whole pod, ended. */
struct ending {
    bool known;
    bool never_started, deleted;
    int exit_code;                /* -1 when unknown */
    const char *reason, *message; /* Kubernetes' words: "Completed", "Error", "OOMKilled", "Evicted" */
    nanos time;
};
/* The reasons of the endings that a sweep plans. */
#define ENDING_EARLY "EndedEarly"  /* the run was not worth finishing */
#define ENDING_MEASURED "Measured" /* its figure was whole, and the rest was not wanted */

static inline bool ending_is_planned(const struct ending *ending)
{
    return text_equal(ending->reason, ENDING_EARLY) || text_equal(ending->reason, ENDING_MEASURED);
}

enum job_status {
    JOB_STATUS_UNTOLD, /* there is no Job, or nothing has been heard of it */
    JOB_STATUS_ACTIVE,
    JOB_STATUS_SUSPENDED,
    JOB_STATUS_COMPLETE,
    JOB_STATUS_FAILED,
    JOB_STATUS_VANISHED, /* it ended unseen and was cleaned up, so its ending is unknown */
};

/* What the Job's own conditions say. */
struct job_condition {
    enum job_status status;
    const char *reason, *message; /* Kubernetes' words, or NULL: "BackoffLimitExceeded", "DeadlineExceeded" */
    nanos time;                   /* or 0 */
};

struct run_stream {
    moment moment;
    struct stream_identity identity;
    /* The stream that stores its lines: itself, unless it is one container's part of a saved log of several. */
    size_t stored_in;
    const char *label; /* tells it from the run's other streams; NULL if nothing is known of it */
    uint32_t lines;    /* read it through run_line_at */
    uint32_t placed;   /* how many of those have a moment */
    struct ending ending;
    bool replaced; /* another pod, or a later attempt of the container, took over its work */
    bool done;     /* it has printed the Job's end marker */
    moment ended_at, replaced_at, done_at;
    const char *last_words; /* of an init container that has ended: its last line that is not blank, or NULL */
    moment last_words_at;
};

/* Consecutive moments that are consecutive lines of one stream. */
struct stretch {
    moment moment;
    uint32_t line, stream;
};

/* Where a saved log of several containers turns from one to another. */
struct part_change {
    uint32_t line;
    uint32_t stream; /* or UINT32_MAX for lines past the limit, which may be anyone's */
};

struct place {
    size_t stream; /* below run_stream_count */
    uint32_t line; /* 1-based; 0 for the moment before any line */
};

struct run;

size_t run_stream_count(const struct run *run);
const struct run_stream *run_stream(const struct run *run, size_t stream);
bool run_stream_is_log(const struct run *run, size_t stream);
/* What to call the stream: a pass file's name, "POD/CONTAINER" and the like where the run has several logs, and NULL
 * for a run's only log. */
const char *run_stream_name(const struct run *run, size_t stream);
/* The same, with "the log" for NULL. */
const char *run_stream_title(const struct run *run, size_t stream);

/* Whose line that is: its stream's, unless the stream is a saved log of several containers. SIZE_MAX if unknown. */
size_t run_writer_of(const struct run *run, struct place place);

struct place run_locate(const struct run *run, moment when);
/* The last line of the stream that had been taken in by then, or 0. */
uint32_t run_line_at(const struct run *run, size_t stream, moment when);
moment run_moment_of(const struct run *run, struct place place);

#endif
