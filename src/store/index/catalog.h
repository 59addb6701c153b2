/* The namespace's Jobs that match settings.selector, and the recordings on this machine, as one list, newest first. A
 * Job's newest pod and its recording are one entry. Recordings are listed at once, and with no cluster too; the rest
 * arrives on the loop. */
#ifndef RFTOP_STORE_INDEX_CATALOG_H
#define RFTOP_STORE_INDEX_CATALOG_H

#include "analysis/summary.h"
#include "base/loop.h"
#include "base/settings.h"

/* Strings are NULL when unknown, masked and safe to print. */
struct catalog_entry {
    /* What opens it: "job/NAME" while that is in the cluster, else "run/ID". Never NULL, and unique. */
    const char *source;
    const char *recording;
    const char *context, *namespace, *job, *pod, *sweep;
    const char *suffix;            /* the end of the pod's name: "7rmn6" */
    const struct summary *summary; /* as far as it is recorded; NULL with no recording, or until that is read */
    const char *branch, *commit;
    const char *note, *tags;   /* the tags are parted by commas */
    const char *run_directory; /* its name */
    /* A report's "running", "succeeded", "failed", "incomplete" or "stopped"; "pending" or "suspended"; for a Job that
     * has no recording to judge by, Kubernetes' "complete" or "failed"; or "unreadable". NULL until it is worked out.
     */
    const char *outcome;
    int ranks;         /* 0 when unknown */
    double median_fps; /* of the headline pass, as far as it is recorded; or NAN */
    double bytes;      /* of the recording; or NAN */
    nanos started;
    bool in_cluster;
    bool active;    /* its Job has not finished */
    bool benchmark; /* see job_is_benchmark */
};

struct catalog_work;

struct catalog {
    VEC(struct catalog_entry) entries; /* replaced before each callback: keep a `source`, not a pointer or an index */
    char *context, *namespace;         /* NULL with no kubeconfig */
    bool listed;                       /* the cluster has answered, or failed to */
    bool complete;                     /* ... and every recording's figures have been worked out */
    struct error error;                /* why the cluster's Jobs are missing */
    struct catalog_work *work;
};

enum catalog_flags {
    CATALOG_WATCH = 1,      /* keep it up to date */
    CATALOG_NAMES_ONLY = 2, /* read no log, so figures are only those worked out before */
    CATALOG_NO_CLUSTER = 4,
};

/* `changed` is called from the loop, at least once, and may close the catalog; it may be NULL. */
NEVER_NULL struct catalog *catalog_open(struct loop *loop, const struct settings *settings, unsigned flags,
                                        loop_callback *changed, void *context);
/* Accepts NULL. */
void catalog_close(struct catalog *catalog);

/* While paused it does not look at the disk, where a live recording would have to be read again and again, and
 * its entries stay as they are. */
void catalog_pause(struct catalog *catalog, bool paused);

/* Looks at the disk on the loop's next turn, unless it is paused. */
void catalog_look_again(struct catalog *catalog);
/* Leaves a recording unread for as long as `is_read_elsewhere`, which is given the catalog's context, says so. */
void catalog_pass_over(struct catalog *catalog, bool (*is_read_elsewhere)(void *context, const char *recording));

/* Where a `source` of its entries is: only the context and namespace are set, and neither for a recording. Unlike the
 * strings above they are not masked. They last as long as the catalog. */
struct settings catalog_place(const struct catalog *catalog, const char *source);

/* The one benchmark Job that has not finished; NULL if there are none or several. Wait for `listed`. */
const struct catalog_entry *catalog_only_running(const struct catalog *catalog);

/* For completions: appends "run/last", each "run/ID", and each "job/NAME" that the cluster gives within `patience`.
 * It turns the loop, and says nothing of failure. */
void catalog_sources(struct loop *loop, const struct settings *settings, nanos patience, strings *sources);

#endif
