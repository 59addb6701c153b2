/* What the fold remembers between lines, and the means of changing the run. For the fold's own files only. */
#ifndef RFTOP_FOLD_FOLD_STATE_H
#define RFTOP_FOLD_FOLD_STATE_H

#include "fold/fold.h"
#include "fold/fold_files.h"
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

/* The first pass and phase that a log has not been through. */
struct reach {
    size_t pass, phase;
};

struct fold_stream {
    size_t number;
    struct stream_identity identity; /* as in the run, so equal strings are equal pointers */
    bool drained;                    /* it has no more lines */
    int seat;                        /* equal for a pod's streams, and for those of a pod that takes over its index */
    int node;                        /* as its torchrun was told, or -1 */
    struct reach reach;
    VEC(int) attended;           /* the passes that a log has been in */
    uint32_t lines;              /* as unwrapped */
    nanos first_time, last_time; /* of a part of a saved log */
    bool measures;               /* such a part has printed what only a benchmark does */
    bool launch_traced;          /* `set -x` has shown a torchrun whose pass has not begun */
    struct {
        bool open;  /* no pass has begun since the last gap */
        int before; /* the pass that was open then, while what follows may still prove to be of it; or NO_PASS */
        int prompt; /* the last that it had announced, or -1 */
    } gap;
    struct {
        uint32_t line;
        int rank;
    } stated;              /* the last rank that torchrun's report gave, ahead of its exit code */
    struct buf last_words; /* of an init container */
    moment last_words_at;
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
    struct file_ties ties;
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
    bool parted;                            /* one pod's copy of a pass that others began */
    int logs;                               /* that have been in it, and have not been replaced */
    VEC(const struct fold_stream *) owners; /* by rank: the log of the pod that has it, or NULL */
};

struct topology {
    int ranks, tp, length;
    bool measured, context_parallel;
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
    LIMIT_PARTS,
    LIMITS
};

enum extension { EXTENSION_XLA, EXTENSION_MLLOG, EXTENSION_TRAINING, EXTENSIONS };

/* What every pod of a Job may print, and the run takes from one. */
enum topic { TOPIC_NONE, TOPIC_PROVENANCE, TOPIC_NEFFS, TOPIC_XLA, TOPICS };

struct fold {
    struct run *run;
    struct rules *rules;
    struct keyword_finds *finds;    /* around the line being taken in; or NULL */
    const struct rule_match *match; /* that line's, if a scanner has found it */
    VEC(struct fold_stream *) streams;
    VEC(struct pass_state) passes; /* beside run.passes */
    struct fold_stream *stream;    /* the one whose line is being folded */
    size_t stream_number;
    size_t stored_in; /* the stream that stores that line */
    uint32_t lines;   /* of all streams */
    unsigned long events;
    nanos time, newest_time; /* of that line, and of any */
    bool has_log;
    bool several_logs; /* of the benchmark */
    int seats;
    struct {
        int count, ranks_each;
    } nodes; /* of one torchrun across pods; else zeroed */
    struct fold_stream *speakers[TOPICS];
    VEC(struct fold_stream *) parts; /* of a saved log whose lines have prefixes */
    struct fold_stream *part;        /* that its last line was of, or NULL */
    struct map part_names;
    bool phase_is_free; /* the current phase came from an unknown banner, and a pass may yet turn up under it */
    struct topology main, side;
    int unknown_prompts; /* how many stretches of unknown prompt numbers have been handed out */
    size_t blocks, points;
    struct map metric_names;
    struct map key_owners; /* the tag that first gave each key of step lines */
    bool steps_from_file;  /* so that the log may repeat them */
    bool known_benchmark;  /* the general rules are off */
    bool limit_noted[LIMITS];
    size_t late_texts; /* messages kept of faults past the limit */
    struct buf scratch;
    void *extensions[EXTENSIONS]; /* see fold_extension */
    fold_observer *observer;
    void *observer_context;
};

#define DECLARE_HANDLER(name, fields) void fold_on_##name(struct fold *fold, const struct event *event);
EACH_EVENT(DECLARE_HANDLER)

static inline struct pass_info *info_of(const struct fold *fold, int pass)
{
    return &fold->run->passes.items[pass].info;
}

static inline bool is_benchmark_log(const struct stream_identity *identity)
{
    return identity->role == STREAM_LOG && identity->container_role == CONTAINER_BENCHMARK;
}

/* fold_streams.c */

/* A log with no identity yet. */
size_t fold_new_stream(struct fold *fold);
void fold_set_identity(struct fold *fold, size_t number, struct stream_identity identity);
/* Call at a log's first line: a container's earlier attempts are then history. */
void fold_begin_log(struct fold *fold);
/* Counts a stream's next line, which may not get its moment yet. */
void fold_count_lines(struct fold *fold, size_t stream, uint32_t count);
/* Gives the stream's lines their moments, so that run.now is its newest. Call before keeping a fact from that line. */
void fold_place_lines(struct fold *fold, size_t stream);
struct ending fold_copy_ending(struct fold *fold, const struct ending *ending);

/* fold_pods.c */

void fold_seat_stream(struct fold *fold, struct fold_stream *stream);
/* The benchmark's log of the same pod and attempt, or else the run's first. */
struct fold_stream *fold_log_of(const struct fold *fold, const struct fold_stream *stream);
/* A pass with that title, or for NULL the one under way, that other pods have begun and this one has not been in. */
int fold_peer_pass(const struct fold *fold, const char *title);
/* Moves the log into such a phase, if there is one. */
bool fold_join_phase(struct fold *fold, const char *title);
/* Whether another log has the pass open. */
bool fold_peer_is_in(const struct fold *fold, int pass);
/* Counts the log as having been in the pass; and takes back the last such. */
void fold_attend_pass(struct fold *fold, int pass);
void fold_leave_pass(struct fold *fold, struct fold_stream *log, int pass);
/* Marks a stream as replaced. False if it was already. */
bool fold_retire_stream(struct fold *fold, struct fold_stream *stream);
/* Says whether this pod has printed the end marker. The run is done when all have. */
void fold_set_done(struct fold *fold, bool done);
void fold_set_all_done(struct fold *fold, bool done);
void fold_update_done(struct fold *fold);
/* The lowest of this pod's ranks in one torchrun across pods, or NO_RANK. */
int fold_first_rank(const struct fold *fold);
/* The rank that this pod's local rank is, or NO_RANK if that cannot be told. */
int fold_global_rank(const struct fold *fold, int local, int pass);
/* Whether this is the pod that the run hears on the topic: the first to speak of it, until it is replaced. */
bool fold_speaks_for_run(struct fold *fold, enum topic topic);

/* fold_parts.c */

/* Sets fold->part, after the first log's unwrapper has seen another writer. */
void fold_change_part(struct fold *fold, nanos time);
/* Says that this part runs the benchmark. */
void fold_part_measures(struct fold *fold);
void fold_find_replaced_parts(struct fold *fold);

/* fold_cursors.c */

void fold_enter_pass(struct fold_stream *stream, int pass);
struct cursor *fold_cursor(struct fold *fold, int rank);
/* The first of some prompt numbers that stand for unknown ones. */
int fold_unknown_prompt(struct fold *fold);
/* Says that lines are missing from the stream here. */
void fold_lose_place(struct fold *fold);

/* fold_series.c */

/* Adds the block unless another feeder, which is mostly a stream's number, has given it. */
void fold_add_block(struct fold *fold, int pass, int rank, int feeder, struct block block);
bool fold_same_values(const struct block *a, const struct block *b);
bool fold_series_has_values(const struct series *series, const struct block *block);
bool fold_has_stage(const struct pass *pass, enum stage_kind kind, int prompt);
/* Frees what an ended pass needs only if more of its blocks turn up. Its blocks may move. */
void fold_rest_pass(struct fold *fold, int pass);
void fold_free_pass_state(struct pass_state *state);

/* fold_gaps.c */

/* Call at a gap, after fold_lose_place. */
void fold_end_pass_at_gap(struct fold *fold);
/* Call at a heading, which may show that the last gap took no banner: by its tag, or by announcing the Job's echo. */
void fold_settle_gap(struct fold *fold, struct slice next_tag, bool echo_follows);
/* A block after a gap shows the same if the earlier pass's file has it. */
void fold_rejoin_by_block(struct fold *fold, int rank, const struct block *block);

/* fold_telemetry.c */

void fold_telemetry_line(struct fold *fold, struct slice line);

/* fold_probe.c */

void fold_take_probe(struct fold *fold, const cJSON *record);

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
/* The pass that an error on this line belongs to, or NO_PASS. */
int fold_pass_of_fault(struct fold *fold);
/* Says that this pod has that rank in the stream's open pass, and returns the rank to file its figures under. If
 * another pod has the same rank, they are worlds of their own, and the stream is moved into a copy of the pass. */
int fold_claim_rank(struct fold *fold, int rank);
/* A pass with no phase of its own, for figures that come without one. */
int fold_add_pass(struct fold *fold, enum pass_kind kind, const char *title);
void fold_measure_ranks(struct fold *fold, int pass, int ranks);
/* The pass that the Job's closing summaries speak of: the newest timed one on that side, a clean one first. */
int fold_summarized_pass(const struct fold *fold, const char *side);

/* fold_blocks.c */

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

/* fold_pairs.c */

/* What a step line says besides its pairs. */
struct step_line {
    const struct rule *rule;
    double step, total;
    int rank;
    bool aside;     /* it does not mean that the run has got to that step */
    bool validates; /* its figures are not those of training */
    bool once;      /* a series takes no second point at that step */
    char tag[24];
};
enum step_news { STEP_REPEATED, STEP_WENT_ON, STEP_WENT_BACK };

/* Adds a point for each pair, and says where the line's step is in its own series. */
enum step_news fold_add_pairs(struct fold *fold, const struct step_line *line, struct slice text);
/* Finds the first key that measures something. */
bool fold_first_measure(struct slice text, struct slice *key);

/* fold_metrics.c */

/* A format's own state: one block of memory, zeroed at first, which the fold frees. */
void *fold_extension(struct fold *fold, enum extension which, size_t size);
/* Whether this stream's points count. Beside a log a pass file's do not: the log's copies could not be told apart. */
bool fold_keeps_points(const struct fold *fold);
/* The group's metric with that name and `like`'s rank and device, made if it is new from `like` (whose strings are
 * copied, and whose name is not used). NULL past the limit. The pointer lasts until the next call. */
struct metric *fold_metric(struct fold *fold, struct slice name, const struct metric *like);
/* The same, or NULL if it is new. */
struct metric *fold_find_metric(struct fold *fold, struct slice name, const struct metric *like);
void fold_add_milestone(struct fold *fold, enum milestone_kind kind, double step, const char *path);
/* Does nothing to a NULL metric. `time` 0 means the line's own. */
void fold_add_point(struct fold *fold, struct metric *metric, double value, float samples, nanos time);
/* The same for a point of the line's own time at a step, which may be NAN. */
void fold_add_step(struct fold *fold, struct metric *metric, double value, double step);

#endif
