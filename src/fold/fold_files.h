/* Pass files beside a log. The log decides what the passes are; a file only fills them in, and only with lines that
 * ranks wrote. Its name plays no part. The evidence is of three kinds:
 *
 * - Whose: the tap saw a launch's output go to the file (struct file_owner).
 * - When: the pass is the one that the log was in while that launch ran, unless the log had already spoken of another
 *   launch in it. If there is none, the file begins a pass, which the log adopts when it comes to it.
 * - Values: the first block that the log gives for a pass must be among those that files gave. If it is not, they told
 *   of another launch, and the log takes its banner to the pass that does hold the block, or to a new one. Likewise a
 *   file leaves a pass that the log began with another block.
 *
 * fold_files.c finds the pass, and fold_admit.c is the gate that every event goes through. For the fold's own files. */
#ifndef RFTOP_FOLD_FOLD_FILES_H
#define RFTOP_FOLD_FOLD_FILES_H

#include "fold/fold.h"

struct event;
struct fold_stream;

/* A log's stay in a pass, or a pass that one of its files began. Unknown or not yet is 0. */
struct visit {
    int pass;
    nanos entered, left;
    nanos spoke;  /* when the log first had a line of the launch itself */
    int launcher; /* whose file has told of its prompts */
};

enum { EARLY_STAGES = 2 };

struct file_ties {
    bool confirmed; /* a log has given a block of its open pass, or a file its first */

    /* Of a log. */
    VEC(struct visit) visits, unlogged;
    nanos newest_time;
    struct stage early_stages[EARLY_STAGES]; /* what it said of T5 before its first block, by kind */
    int early_prompts;

    /* Of a file. */
    struct file_owner owner;
    bool held;
    bool between;       /* a shared file is between launches */
    const char *banner; /* the newest that it has shown, if it holds the script's own output too */
};

/* fold_files.c */

bool fold_is_file_beside_log(const struct fold *fold, const struct fold_stream *stream);
/* The log's newest stay in that pass, or the record of a file's having begun it; or NULL. */
struct visit *fold_find_visit(struct fold_stream *log, int pass);
/* Where the tap saw no launcher, each file is taken for a launch of its own. Never 0. */
int fold_launcher_of(const struct fold_stream *file);
/* The pass that another stream has begun for the launch that the current one is coming to, or NO_PASS. */
int fold_pass_begun_elsewhere(const struct fold *fold);
/* Call when the current stream has entered a pass with no banner of its own. */
void fold_tie_pass(struct fold *fold, int pass, bool is_new);

/* fold_admit.c */

/* Whether the event is to be handled. It may first move the stream to another pass. */
bool fold_admit(struct fold *fold, const struct event *event);
/* Call when it has been; or with NULL, when a log has changed its pass by other means. */
void fold_admitted(struct fold *fold, const struct event *event);

#endif
