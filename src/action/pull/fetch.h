/* Fetches some files of a run's directory and keeps them, for whatever shows one of them on demand. It is a pull with
 * no questions: the same routes, checks and resuming, into session_kept_directory. A file that is already there is not
 * fetched again. */
#ifndef RFTOP_ACTION_PULL_FETCH_H
#define RFTOP_ACTION_PULL_FETCH_H

#include "action/pull/pull.h"

struct fetch_spec {
    /* Sets `wanted` on those to fetch. It is shown every file of the run directory, with none wanted. */
    void (*choose)(void *context, pull_files *files);
    /* From the loop, a few times a second and once it has ended. It may close the fetch. */
    loop_callback *changed;
    void *context;
    const struct pull_options *options; /* borrowed; NULL for the config file's */
};

struct fetch {
    bool ended;         /* and its helper pod, if it had one, is gone */
    struct error error; /* why it ended badly. That nothing was chosen is no error. */
    size_t chosen;
    char *directory;   /* each file is here under its path in the run directory */
    struct pull *pull; /* for pull_describe_progress, pull_describe_leftover and pull_stop */

    /* The fetch's own. */
    struct fetch_spec spec;
    struct pull_options options;
};

/* Fails if the log names no run directory, or the config's `pull` section is wrong. It does not hold on to the session.
 */
struct fetch *fetch_start(const struct session *session, const struct fetch_spec *spec, struct error *error);
/* Nothing is called after this. One that has not ended is stopped, and goes once its helper pod has. Accepts NULL. */
void fetch_close(struct fetch *fetch);
/* Appends, safe to print, how it is going or why it failed; nothing once it has ended well. For a fetch that is NULL,
 * `refusal` is what fetch_start gave, if it was called. */
void fetch_describe(const struct fetch *fetch, const struct error *refusal, struct buf *out);
/* Turns the loop until every closed fetch has removed its helper pod, which is bounded. Call it before exiting. */
void fetch_await_closed(struct loop *loop);

#endif
