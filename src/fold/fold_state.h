/* What the fold remembers between lines, and the means of changing the run. For the fold's own files only. */
#ifndef RFTOP_FOLD_FOLD_STATE_H
#define RFTOP_FOLD_FOLD_STATE_H

#include "fold/fold.h"
#include "model/median.h"

/* Where one rank is in one stream's telling of a pass. */
struct cursor {
    bool used;
    bool fresh; /* the prompt has begun and has no block yet */
    int prompt, last_index;
    int announced; /* the last prompt whose number was printed, or -1 */
};

enum echo { ECHO_NO, ECHO_POSSIBLE, ECHO_EXPECTED, ECHO_YES };

/* Where a launch of StreamDiffusionV2 is among its warm-up and timed clips. */
struct clips {
    int pass; /* that the rest, but for `ranks`, was learnt in */
    int ranks, total;
    enum pass_kind announced, rendering;
    bool has_blocks;
};

#define TABLE_MAX_COLUMNS 24

struct fold_stream {
    size_t number;
    struct stream_identity identity; /* as in the run, so equal strings are equal pointers */
    bool awaited, drained;           /* pass files wait for it; it has no more lines */
    struct unwrapper unwrapper;
    const char *name;           /* NULL for a log that is not a known file */
    const cJSON *file;          /* what the formats say of that name, or NULL */
    int pass, last_pass;        /* the open one, and the newest that was open; or NO_PASS */
    VEC(struct cursor) cursors; /* by rank */
    bool lost;                  /* lines are missing, so a rank first heard now is at an unknown prompt */
    bool progressed;            /* the open pass is past its start, so another launch is another pass */
    bool indented;              /* its blocks were */
    enum echo echo;
    bool echo_indented;
    struct cursor echo_cursor;
    bool in_headline;
    const char *headline_side;
    int report_pass; /* the pass that summary rows go to, or NO_PASS */
    struct {
        const struct rule *rule;        /* NULL outside a table */
        int columns[TABLE_MAX_COLUMNS]; /* fields, or -1 */
        int count;
        bool begun;
    } table;
    struct clips clips;
    struct {
        int lines;     /* how many more may be its own; 0 outside one */
        int rank;      /* that a heading gave it, or NO_RANK */
        size_t margin; /* where the text of its first line began, as that of its last will */
    } traceback;
    struct excuse {
        int count;      /* tracebacks that Python has said it ignores, and that have not ended */
        uint32_t until; /* the last line at which one may */
        uint64_t ranks; /* a bit for each label that said so */
    } excuse;
    int quoted_lines; /* how many more may belong to a command that `set -x` is printing */
};

struct series_state {
    struct running_median medians[PRINTED_MEASURES];
    int feeder; /* the stream that has given every block, or SEVERAL_FEEDERS */
    bool disordered;
    bool resting, woken; /* the medians have been freed; they have been made again, and now stay */
};

struct pass_state {
    VEC(struct series_state) series; /* beside pass.series */
    bool doubtful;                   /* some prompt numbers are guesses, so blocks are told apart by their values */
    bool in_log;
};

struct topology {
    int ranks, tp;
    bool measured;
};

enum limit {
    LIMIT_LINE,
    LIMIT_RANKS,
    LIMIT_PASSES,
    LIMIT_PHASES,
    LIMIT_BLOCKS,
    LIMIT_NEFFS,
    LIMIT_FAULTS,
    LIMIT_METRICS,
    LIMIT_POINTS,
    LIMIT_NOTES,
    LIMITS
};

enum extension { EXTENSION_XLA, EXTENSION_MLLOG, EXTENSIONS };

struct fold {
    struct run *run;
    struct rules *rules;
    VEC(struct fold_stream *) streams;
    VEC(struct pass_state) passes; /* beside run.passes */
    struct fold_stream *stream;    /* the one whose line is being folded */
    size_t stream_number;
    size_t stored_in; /* the stream that stores that line */
    uint32_t lines;   /* of all streams */
    unsigned long events;
    nanos time, newest_time; /* of that line, and of any */
    bool has_log, log_ended;
    bool phase_is_free; /* the current phase came from an unknown banner, and a pass may yet turn up under it */
    struct topology main, side;
    int unknown_prompts; /* how many stretches of unknown prompt numbers have been handed out */
    size_t blocks, points;
    struct map metric_names;
    bool limit_noted[LIMITS];
    size_t late_texts; /* messages kept of faults past the limit */
    struct buf scratch;
    void *extensions[EXTENSIONS]; /* see fold_extension */
    fold_observer *observer;
    void *observer_context;
};

#define DECLARE_HANDLER(name, fields) void fold_on_##name(struct fold *fold, const struct event *event);
EACH_EVENT(DECLARE_HANDLER)

static inline bool is_benchmark_log(const struct stream_identity *identity)
{
    return identity->role == STREAM_LOG && identity->container_role == CONTAINER_BENCHMARK;
}

/* fold_streams.c */

/* A log with no identity yet. */
size_t fold_new_stream(struct fold *fold);
/* Counts a stream's next line, which may not get its moment yet. */
void fold_count_line(struct fold *fold, size_t stream);
/* Gives the stream's lines their moments, so that run.now is its newest. Call before keeping a fact from that line. */
void fold_place_lines(struct fold *fold, size_t stream);
struct ending fold_copy_ending(struct fold *fold, const struct ending *ending);

/* fold_telemetry.c */

void fold_telemetry_line(struct fold *fold, struct slice line);

/* fold_edit.c */

/* The run's own copy of the text: masked, safe to print and cut to RUN_MAX_TEXT. An absent slice gives NULL. */
const char *fold_text(struct fold *fold, struct slice text);
const char *fold_field(struct fold *fold, const struct event *event, enum field field);
/* The current version, to change, with the old one kept for run_as_of. Call only to change something. */
struct run_info *fold_edit_run(struct fold *fold);
struct pass_info *fold_edit_pass(struct fold *fold, int pass);
/* Whether `count` leaves room for one more. The first time that it does not, a note says so. */
bool fold_has_room(struct fold *fold, enum limit limit, size_t count);
void fold_add_note(struct fold *fold, enum note_kind kind, struct slice text);
/* Moves run.last_time up to the newest stamp if it lags by more than that. */
void fold_tick(struct fold *fold, nanos lag);
/* The rank that the event's own field or the line's label names, or NO_RANK. */
int fold_rank(const struct event *event);

/* fold_passes.c */

/* Ends the stream's pass and table, and begins a phase. `label` may be absent; it is then made from the title. */
void fold_begin_phase(struct fold *fold, struct slice title, struct slice label, struct slice tag);
void fold_end_pass(struct fold *fold);
/* The stream's open pass, begun now if there is none. `at_start` says that this line is a pass's first.
 * NO_PASS only past the limit. */
int fold_open_pass(struct fold *fold, bool at_start);
/* A pass with no phase of its own, for figures that come without one. */
int fold_add_pass(struct fold *fold, enum pass_kind kind, const char *title);
void fold_measure_ranks(struct fold *fold, int pass, int ranks);
/* The pass that the Job's closing summaries speak of: the newest timed one on that side, a clean one first. */
int fold_summarized_pass(const struct fold *fold, const char *side);

/* fold_blocks.c */

/* Frees what an ended pass needs only if more of its blocks turn up. */
void fold_rest_pass(struct fold *fold, int pass);
/* Says that lines are missing from the stream here. */
void fold_lose_place(struct fold *fold);
/* Moves a rank on to a prompt whose number is given, or with -1 to its next, and returns the number. */
int fold_begin_prompt(struct fold *fold, int rank, int prompt);

/* fold_failures.c */

/* Fills in the fault's place, time and message. Past the limit the newest are kept, and those that end something. */
void fold_add_fault(struct fold *fold, struct fault fault, struct slice message);
/* For a line of an open traceback that no rule knows: an exception of any name ends it. */
void fold_traceback_line(struct fold *fold, const struct line *line);

/* fold_neffs.c */

/* Takes the line if it is a row of the open table. */
bool fold_table_row(struct fold *fold, struct slice text);

/* fold_metrics.c */

/* A format's own state: one block of memory, zeroed at first, which the fold frees. */
void *fold_extension(struct fold *fold, enum extension which, size_t size);
/* Whether this stream's points count. Beside a log a pass file's do not: the log's copies could not be told apart. */
bool fold_keeps_points(const struct fold *fold);
/* The group's metric with that name and `like`'s rank and device, made if it is new from `like` (whose strings are
 * copied, and whose name is not used). NULL past the limit. The pointer lasts until the next call. */
struct metric *fold_metric(struct fold *fold, struct slice name, const struct metric *like);
/* Does nothing to a NULL metric. `time` 0 means the line's own. */
void fold_add_point(struct fold *fold, struct metric *metric, double value, float samples, nanos time);
/* The same for a point of the line's own time at a step, which may be NAN. */
void fold_add_step(struct fold *fold, struct metric *metric, double value, double step);

#endif
