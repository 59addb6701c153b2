/* Folds lines into a run: the rules say what a line is, and this says what it means. */
#ifndef RFTOP_FOLD_FOLD_H
#define RFTOP_FOLD_FOLD_H

#include "model/run.h"
#include "parse/scanner.h"

struct fold;

/* Borrows both. The run's first stream, a log, exists from the start. */
struct fold *fold_new(struct run *run, struct rules *rules);
void fold_free(struct fold *fold);

/* Adds a stream and returns its number. A log's name, if it is a file, may tell what pass it holds. */
size_t fold_add_stream(struct fold *fold, const struct stream_identity *identity);
/* The same for the only log of a run, of which nothing else is known. */
void fold_expect_log(struct fold *fold, const char *name);
/* Says that the stream has no more lines, so that pass files need not wait for it. */
void fold_stream_drained(struct fold *fold, size_t stream);

enum file_writer {
    WRITER_UNKNOWN, /* nobody looked: a run directory's file, or one in a recording of format 1 */
    WRITER_RANKS,
    WRITER_OTHER, /* no rank was seen to write it, so no fact is taken from it */
};

/* Whose output a pass file is, as the tap saw it. */
struct file_owner {
    enum file_writer writer;
    int launcher;        /* the process id of the first launch that wrote it */
    int rank;            /* if the file is one rank's own; else NO_RANK */
    bool shared;         /* it may also hold what other commands wrote */
    nanos started, seen; /* when that launch began, and a time at which it ran */
    uint32_t first_line; /* of that launch; 0 until it is known */
    uint32_t last_line;  /* that is known to be a launch's; 0 for no end */
};
void fold_set_owner(struct fold *fold, size_t stream, const struct file_owner *owner);
/* A pass file that is held waits for its log to catch up. */
void fold_hold_stream(struct fold *fold, size_t stream, bool held);
/* Grows with everything that may make a stream ready. */
unsigned long fold_event_count(const struct fold *fold);
/* Whether the stream's lines can be placed yet. */
bool fold_stream_ready(struct fold *fold, size_t stream);

/* Takes in the stream's next stored line. `plain` is as for unwrap. */
void fold_line(struct fold *fold, size_t stream, struct slice stored, bool plain);
/* The same, with `finds` as for keywords_scan. */
void fold_keyworded_line(struct fold *fold, size_t stream, struct slice stored, bool plain,
                         struct keyword_finds *finds);
/* Whether the run is of a kind for which fold_scanned_line can succeed. */
bool fold_takes_scanned(const struct fold *fold);
/* Counts the chatter and takes in the line after it, which is `stored`. If more would come of the chatter, as inside a
 * traceback, it does nothing and returns false. */
bool fold_scanned_line(struct fold *fold, size_t stream, const struct scanned_line *scanned, struct slice stored);
/* For reading the stream ahead; NULL unless it is a log. */
const struct rules *fold_rules_of_log(const struct fold *fold, size_t stream);
/* Says that the line just taken in was cut at LINE_MAX_BYTES. */
void fold_line_was_cut(struct fold *fold);

/* As session_end_stream, session_replace_pod and session_set_job. */
void fold_end_stream(struct fold *fold, size_t stream, const struct ending *ending);
void fold_replace_pod(struct fold *fold, const char *pod, nanos time);
void fold_set_job(struct fold *fold, const struct job_condition *condition);
/* Takes the wishes of the formats, and first the user's: NAME or NAME:higher or NAME:lower, or NULL. */
void fold_set_objective(struct fold *fold, const char *wanted);
void fold_set_nodes(struct fold *fold, int nodes, int ranks_each);
void fold_set_spec_ranks(struct fold *fold, int ranks);
/* No more lines will come. `ending` may be NULL. */
void fold_close(struct fold *fold, const struct ending *ending);
/* More came after all. */
void fold_reopen(struct fold *fold);

/* For `rftop rules`: told of each line with the rule that took it, or NULL. */
typedef void fold_observer(void *context, const struct line *line, const struct rule *rule);
void fold_observe(struct fold *fold, fold_observer *observer, void *context);

#endif
