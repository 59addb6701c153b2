/* The model of one run: what its lines have said so far. It does no I/O and reads no clock.
 *
 * It is only appended to, and every fact carries the moment at which it arrived, so run_as_of can give the run as it
 * stood at any earlier moment. Unknown is NAN, NULL, or where noted 0 or -1. The run owns every string and array here;
 * strings are masked, safe to print, and stay put until run_free. Readers treat all of it as constant. */
#ifndef RFTOP_MODEL_RUN_H
#define RFTOP_MODEL_RUN_H

#include "base/clock.h"
#include "base/map.h"
#include "base/vec.h"
#include "model/median.h"
#include "model/probe_history.h"
#include "model/resources.h"
#include "model/stacks.h"
#include "model/streams.h"
#include "model/training.h"

#define RUN_MAX_RANKS 4096
#define RUN_MAX_PASSES 50000
#define RUN_MAX_PHASES 200000
#define RUN_MAX_BLOCKS 4000000 /* of all ranks and passes together */
#define RUN_MAX_NEFFS 200000
#define RUN_MAX_FAULTS 20000
#define RUN_MAX_METRICS 5000
#define RUN_MAX_POINTS 4000000
#define RUN_MAX_TEXT 1000 /* bytes kept of a title or a message */

#define NO_RANK (-1)
#define NO_PASS (-1)

/* A day brings some 60,000 of these for each rank, so they are kept to 32 bytes. */
struct block {
    moment moment;
    int32_t prompt; /* negative when the lines that would tell are missing; blocks of one prompt still share a value */
    nanos time;     /* when its line was stamped; 0 in a log without stamps */
    decimal dit_ms, vae_ms, fps; /* as printed */
    uint16_t index, frames;
};

/* What a block's line gives comes first; the rest is worked out from that. */
enum measure { MEASURE_DIT_MS, MEASURE_VAE_MS, MEASURE_FPS, MEASURE_DIT_FPS, MEASURE_TOTAL_MS };
enum { PRINTED_MEASURES = MEASURE_FPS + 1 };

/* What a running median became, which in a long pass is seldom anything new. */
struct median_change {
    uint32_t blocks; /* how many the series then had */
    struct middle middle;
};

/* One rank's blocks in one pass, in order of arrival. That is the order of (prompt, index) too, unless a pass file
 * or the Job's echo filled a hole in the log. */
struct series {
    int rank;
    uint32_t left_out; /* blocks before these, when a reader has cut a copy down to the newest */
    const char *pod;   /* that printed the first of them, if known */
    VEC(struct block) blocks;
    VEC(struct median_change) medians[PRINTED_MEASURES]; /* see series_median_at */
};

enum stage_kind {
    STAGE_T5,       /* "T5: 25.4 ms": milliseconds only */
    STAGE_T5_FLOPS, /* "[T5 (prompt 1)] ..." */
    STAGE_VIDEO,    /* "[DiT+VAE (prompt 1)] ..." */
    STAGE_SAVED,    /* a prompt's video was written: no figures, but the only progress that a warmup shows */
    STAGE_KINDS
};

struct stage {
    moment moment;
    int32_t prompt;
    nanos time;
    double ms, tflops, mfu_percent;
};

enum pass_kind { PASS_OTHER, PASS_WARMUP, PASS_CLEAN, PASS_PROFILED };

/* What is known about a pass besides its measurements. */
struct pass_info {
    moment moment; /* of the last change */
    enum pass_kind kind;
    const char *title;     /* never NULL */
    const char *label;     /* what its banner calls a pass of no known kind: "iter2"; else NULL */
    const char *side;      /* "baseline" or "sweep" for a pass beside the main ones; else NULL */
    const char *file;      /* the name of its unfiltered stream, if one is being read */
    const char *activity;  /* the last step announced before the first prompt: "Building DiT pipeline" */
    const char *pod;       /* if pods are worlds of their own, the one whose ranks these are; else NULL */
    bool superseded;       /* every container that took part has been replaced */
    bool only_traced;      /* nothing but a traced torchrun says that it began */
    bool unlogged;         /* only a pass file has told of it */
    bool announced;        /* a banner named it */
    bool start_missing;    /* its first lines are not in the log */
    bool summarized;       /* it reached its closing summary */
    bool ended;            /* something else has begun */
    bool ranks_measured;   /* `ranks` is not just a banner's word */
    bool context_parallel; /* `sp` is what the Job calls CP */
    bool latent_fps;       /* StreamDiffusionV2's rule: fps counts latent frames, and block 0 is steady too */
    int ranks, tp, sp;     /* 0 when unknown, as are the next three */
    int prompts, sequence_length, reported_blocks;
    double reported_fps, reported_dit_fps; /* the medians that the Job printed */
    bool reported_recomputed;              /* ... from frames and milliseconds, not from the printed fps */
    double peak_tflops, avg_tflops, avg_percent;
};

/* One launch of the pipeline. */
struct pass {
    moment moment;
    nanos time;
    struct pass_info info;
    VEC(struct series) series; /* by rank; only ranks that printed a block */
    VEC(struct stage) stages[STAGE_KINDS];
    VEC(struct pass_info) earlier; /* what `info` was before each change */
};

/* A stretch of the run that lasts until the next one begins. The first is "setup" if anything precedes a banner. */
struct phase {
    moment moment;
    int pass; /* index into run.passes, or NO_PASS */
    nanos time;
    const char *label; /* a word or two: "warmup", "clean", "baseline clean", "NEFFs" */
    const char *title; /* the banner's text */
    const char *tag;   /* "2/3", or NULL */
};

/* A pass after a gap, which proved to be more of the one before it. run_as_of shows it as it was until then. */
struct joined_pass {
    moment moment; /* of the proof */
    struct pass pass;
    struct phase phase; /* that went with it; its moment is 0 if none did */
};

enum neff_class { NEFF_MIXED, NEFF_OVERHEAD, NEFF_COMPUTE };

struct neff {
    moment moment;
    enum neff_class class;
    const char *id;
    double total_us;   /* of one member */
    double population; /* 1 unless clustered or counted */
    double size_bytes;
    double tensor, gpsimd, vector, dma; /* percent of its time */
    double busiest, software_packets;   /* percent: the busiest computing engine, and DMA packets that GpSimd built */
    double waste_us;
    const char *verdict; /* the first word of the class as it was printed, or NULL */
    size_t table;        /* where its table starts in run.neff_rows */
};

enum failure_kind {
    FAILURE_OTHER,
    FAILURE_DEVICE_OOM,
    FAILURE_HOST_OOM,
    FAILURE_KILLED,
    FAILURE_CRASHED,
    FAILURE_COMPILE_ERROR,
    FAILURE_CORES_UNAVAILABLE,
    FAILURE_COLLECTIVE_TIMEOUT,
    FAILURE_PROFILER_CONFLICT,
    FAILURE_EXCEPTION,
    FAILURE_EVICTED,
    FAILURE_NOT_STARTED,
    FAILURE_RUNTIME_ERROR,
    FAILURE_VERSION_MISMATCH,
    FAILURE_HUNG,
};

enum fault_role {
    FAULT_CAUSE,   /* says what went wrong */
    FAULT_SYMPTOM, /* what a rank says when another has died */
    FAULT_EXIT,    /* a launcher's word that a process ended badly */
    FAULT_MARKER,  /* says only that something failed */
    FAULT_HINT,    /* explains a failure if there is one, and proves none */
    FAULT_SUSPECT, /* an error that may be harmless: the cause only if its pass then dies */
    FAULT_ECHO,    /* repeats a failure by its status code or in general words, so any cause says more */
};

/* A line that speaks of failure. analysis/diagnosis.h weighs them. */
struct fault {
    moment moment;
    int pass; /* or NO_PASS */
    nanos time;
    enum failure_kind kind;
    enum fault_role role;
    int rank;           /* or NO_RANK */
    int pid, exit_code; /* 0 when unknown; a negative code is a signal */
    uint32_t stream;    /* whose line it is: one container's part, in a saved log of several */
    uint64_t signature; /* equal for the same traceback or message from different ranks */
    const char *rule, *message, *advice;
};

struct point {
    moment moment;
    float samples; /* how many samples stand behind the value, where the log says; else NAN */
    nanos time;
    double value;
    double step; /* of training, or whatever else the format counts by; or NAN */
};

/* A named series of numbers from any format. Each rank or device has its own, under the same name. */
struct metric {
    moment moment;
    bool cumulative; /* each point is a running total */
    bool ranked;     /* it is one rank's */
    int rank;        /* NO_RANK unless `ranked` */
    enum direction better;
    const char *pod;    /* the first pod that gave it, if known. Each pod has its own series, as each rank does. */
    const char *device; /* or NULL */
    const char *name;
    const char *unit;  /* "" for none */
    const char *group; /* the format that it came from */
    const char *of;    /* for a detail such as a percentile, the name of the metric that it describes; else NULL */
    VEC(struct point) points;
};

enum note_kind {
    NOTE_GAP,     /* lines may be missing here */
    NOTE_LIMIT,   /* input past one of the limits was left out */
    NOTE_QUALITY, /* an accuracy or sharpness line */
    NOTE_WAITING, /* a harmless warning that explains a wait or looks like a failure */
    NOTE_COMPILE, /* the compiler started or finished a graph */
    NOTE_GATE,    /* a check of the output failed */
    NOTE_POD,     /* a pod was replaced, a container restarted, or the Job suspended or resumed */
    NOTE_MISSING, /* an output that was asked for was not made */
};

struct note {
    moment moment;
    enum note_kind kind;
    nanos time;
    const char *text;
};

/* How far a step that counts something has come. It belongs to the phase that was current. */
struct progress {
    moment moment;
    double done, total;
    double seconds_left; /* as a progress bar says; else 0 or NAN */
    nanos time;
};

struct run_info {
    moment moment; /* of the last change */
    const char *branch, *requested_branch, *commit, *subject;
    const char *run_dir;
    const char *bundle;   /* the Job's word on trace_info.pb: "PRESENT" or "MISSING" */
    int later_runs;       /* how often a commit was announced after the main pass, as at another run's start */
    int spec_ranks;       /* from the pod's spec; 0 when unknown */
    size_t first_neff;    /* where the newest table starts in run.neff_rows */
    bool clustered;       /* that table has populations */
    bool recognized;      /* some rule has matched */
    bool job_script;      /* the log has the Job's own banners, so it should end with the Job's end marker */
    bool done;            /* the end marker was seen, which does not mean success */
    bool closed;          /* no more lines will come */
    struct ending ending; /* of the run as a whole: it stands for streams that have none of their own */
    struct job_condition job;
};

/* What run.last_time became, unless by a block, which keeps its own time. */
struct tick {
    moment moment;
    nanos time;
};

struct run {
    moment now;
    /* The first stamp and the newest; 0 without any. Until the run is closed the newest may lag by a quarter of a
     * second, or by a minute while no line means anything: keeping every stamp would make memory follow bytes. */
    nanos first_time, last_time;
    struct run_info info;
    VEC(struct phase) phases;
    VEC(struct pass) passes;
    VEC(struct joined_pass) joined_passes;
    VEC(struct neff) neff_rows;        /* of every table: see run_neffs */
    struct neff_profile *neff_profile; /* NULL until a profile file is found, and at any moment but the present */
    VEC(struct fault) faults;
    VEC(struct metric) metrics;
    VEC(struct note) notes;
    VEC(struct progress) progress;
    struct training training;
    struct stack_log stack_log;             /* its readers heed `now` */
    VEC(struct probe_history) probes;       /* for each container that was tapped. Their readers heed `now`. */
    VEC(struct resource_history) resources; /* likewise */
    VEC(struct run_stream) stream_table;    /* see run_stream */
    VEC(struct part_change) part_changes;   /* of the first log */
    VEC(struct stretch) stretches;
    VEC(struct tick) ticks;
    VEC(struct run_info) earlier;
    struct map texts;
    bool borrowed; /* made by run_as_of */
};

struct run *run_new(void);
void run_free(struct run *run);

/* The run as it stood at an earlier moment. The result borrows the run's arrays, so free it (run_free) before more
 * lines are taken in. */
struct run *run_as_of(const struct run *run, moment when);

static inline bool run_is_over(const struct run *run)
{
    return run->info.closed || run->info.done;
}

/* How many of an array's facts had arrived by then. */
size_t run_count_until(const void *items, size_t count, size_t size, moment when);
#define RUN_COUNT_UNTIL(vec, when) run_count_until((vec)->items, (vec)->count, sizeof *(vec)->items, when)

/* The newest table's rows, as printed. */
const struct neff *run_neffs(const struct run *run, size_t *count);
/* NULL if that rank has printed no block. */
const struct series *pass_series(const struct pass *pass, int rank);
/* The exact median of a printed measure over the steady blocks up to and including this one of the series' own.
 * NAN before the first of them, and for NULL. */
double series_median_at(const struct series *series, const struct block *block, enum measure measure);
/* Whether a block counts towards the medians: the Job's own rule. */
static inline bool block_is_steady(const struct pass *pass, const struct block *block)
{
    return block->index > 0 || pass->info.latent_fps;
}

enum neff_class neff_classify(double tensor, double dma);

/* The words used in reports and rule files, indexed by the enums above and ended by NULL. */
extern const char *const pass_kind_names[],
    *const neff_class_names[], *const failure_kind_names[], *const fault_role_names[], *const note_kind_names[],
                                                                                           *const stage_kind_names[];

#endif
