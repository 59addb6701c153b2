/* What is kept of one run of one container: a directory under the state directory, private to the user, laid out as
 * rftop-cluster(7) describes. This reads it; store/recorder.h writes it. */
#ifndef RFTOP_STORE_RECORDING_H
#define RFTOP_STORE_RECORDING_H

#include "base/json.h"
#include "model/run.h"

#define RECORDING_FORMAT 1

/* It owns its fields. The strings are NULL when unknown, and point into `facts` and `end`. */
struct recording {
    char *id; /* what run/ID takes */
    char *directory;
    const char *context, *server, *namespace, *job, *job_uid, *pod, *pod_uid, *container;
    nanos created;        /* when the pod was */
    int spec_ranks;       /* 0 when unknown */
    struct ending ending; /* known only if an rftop saw it, and read the log as far as it could */
    bool whole;           /* ... which was to its end */
    cJSON *facts, *end;
};

/* Finds what follows "run/": an ID, a part of just one, or "last". A format newer than this program's is refused. */
struct recording *recording_find(const char *name, struct error *error);
/* The same, giving only the ID, for the caller to free. */
char *recording_find_id(const char *name, struct error *error);
/* The newest recording of a Job, or with `job` NULL of a pod; NULL if there is none. One that names no server is
 * judged by its context. */
struct recording *recording_find_newest(const char *context, const char *server, const char *namespace, const char *job,
                                        const char *pod);
struct recording *recording_open(const char *id, struct error *error);
/* Accepts NULL. */
void recording_close(struct recording *recording);
/* Appends every ID, oldest first, reading no more than the directory. */
void recording_list(strings *ids);
/* Where the recording with this ID is or would be, for the caller to free. */
char *recording_directory(const char *id);

/* These give the caller a tree to own, or NULL if none was saved. */
cJSON *recording_manifest(const struct recording *recording, struct error *error); /* the Job, as the server gave it */
cJSON *recording_volumes(const struct recording *recording);                       /* see kube/volumes.h */
/* The path of one of its files, for the caller to free. */
char *recording_path(const struct recording *recording, const char *name);
#define RECORDING_FACTS "recording.json"
#define RECORDING_ENDING "ending.json"
#define RECORDING_LOCK "lock"            /* each rftop that is attached holds it, shared */
#define RECORDING_SUMMARY "summary.json" /* a cache, for the catalog */
#define RECORDING_LOG "log.txt"
#define RECORDING_MANIFEST "job.json"
#define RECORDING_VOLUMES "volumes.json"

/* Of the log and the other files that are kept for good. */
uint64_t recording_size(const char *id);
/* Whether some rftop is writing it now. */
bool recording_in_use(const struct recording *recording);
/* By its whole ID, so that one that cannot be opened can be removed too. Refuses one that is in use. */
bool recording_remove(const char *id, struct error *error);

#endif
