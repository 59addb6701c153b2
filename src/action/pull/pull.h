/* Fetches a run directory from the Job's volume: the one state machine behind `rftop pull` and the screen's dialog.
 *
 *     pull_list_runs   ──▶ PULL_PICKING      (optional)
 *     pull_list_files  ──▶ PULL_CHOOSING     set each file's `wanted`
 *     pull_copy        ──▶ PULL_COPYING ──▶ PULL_ENDED
 *
 * The first listing also chooses the route. Any failure, and pull_stop, leads to PULL_ENDED once the helper pod is
 * gone. Names and messages hold a log's or a server's words: show them through redact_add_safe. */
#ifndef RFTOP_ACTION_PULL_PULL_H
#define RFTOP_ACTION_PULL_PULL_H

#include "action/pull/ways.h"

#define PULL_MAX_FILES 200000
#define PULL_RATE_SAMPLES 20

enum pull_state { PULL_IDLE, PULL_SEARCHING, PULL_PICKING, PULL_CHOOSING, PULL_COPYING, PULL_CLEANING, PULL_ENDED };

struct pull_run {
    char *path; /* as the Job's container sees it */
    nanos date; /* from its name, or else the directory's own; 0 if unknown */
};

struct pull {
    enum pull_state state;
    struct error error; /* why it ended badly */
    char *named;        /* the run directory that the log names, or NULL */
    bool run_going;
    enum pull_via via;                      /* PULL_AUTO until a route has been chosen */
    struct error passed_over[PULL_POD + 1]; /* why each route was not, by its pull_via */
    VEC(struct pull_run) runs;              /* newest first */
    char *run_dir;
    pull_files files; /* by path */
    strings refused;  /* links, special files, and names that lead out of the directory */
    char *destination;
    struct transfer_totals totals;
    double rate;          /* bytes a second, lately; NAN until known */
    nanos copy_time;      /* how long copying took */
    char *bundle_problem; /* why harmony_bundle/ is not fit to upload; NULL if it is */
    bool bundle_judged;
    /* Set by one who pulls many run directories by one route: a copy that succeeds then leads back to PULL_CHOOSING,
     * and a directory may be empty. */
    bool stays_open;

    /* The pull's own. */
    struct loop *loop;
    const struct pull_options *options;
    loop_callback *changed;
    void *context;
    struct origin origin;
    enum way next_way;
    struct opened_way way;
    char *sought; /* a run directory's name, while the list of them is searched for it */
    size_t root;  /* which of the options' `runs` is being listed */
    int tries;    /* of the listing */
    struct error listing_error;
    bool listing_error_transient;
    struct dest *dest;
    struct transfer *transfer;
    struct timer step, tick, notify;
    nanos copy_start;
    struct pull_sample {
        nanos time;
        uint64_t received;
    } samples[PULL_RATE_SAMPLES];
    size_t sample_count;
};

/* Copies what it needs from the session, and borrows the options and the session's settings. `changed` is called from
 * the loop after each change of state, and a few times a second while there is work; it may free the pull. */
NEVER_NULL struct pull *pull_new(const struct session *session, const struct pull_options *options,
                                 loop_callback *changed, void *context);
/* Before PULL_ENDED, this leaves a helper pod to its deadline. Accepts NULL. */
void pull_free(struct pull *pull);

/* These two may be called when idle, picking or choosing. */
void pull_list_runs(struct pull *pull);
/* `run` is a path as the container sees it, a path below the mount, a run directory's name, or "latest". */
void pull_list_files(struct pull *pull, const char *run);
/* Where the files go unless the user says, for the caller to free. */
NEVER_NULL char *pull_default_destination(const struct pull *pull);
/* If the destination will not do, this fails and the pull is still choosing. */
bool pull_copy(struct pull *pull, const char *destination, struct error *error);
/* Winds up, with `why` (or NULL) as its error. What has been received is kept for the next pull. */
void pull_stop(struct pull *pull, const struct error *why);

#endif
