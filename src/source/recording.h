/* What is kept of one run of one container: a directory under the state directory, private to the user, laid out as
 * rftop-cluster(7) describes. Any number of processes may read it; the one that holds its lock writes it. */
#ifndef RFTOP_SOURCE_RECORDING_H
#define RFTOP_SOURCE_RECORDING_H

#include "base/json.h"
#include "run/run.h"

#define RECORDING_FORMAT 1

/* It owns its fields. The strings are NULL when unknown, and point into `facts`. */
struct recording {
    char *id; /* what run/ID takes */
    char *directory;
    const char *context, *namespace, *job, *job_uid, *pod, *pod_uid, *container;
    nanos created;        /* when the pod was */
    int spec_ranks;       /* 0 when unknown */
    struct ending ending; /* known only once the log has been read to its end */
    cJSON *facts;         /* recording.json */
    int lock;             /* its descriptor while this process is the writer; else -1 */
};

/* Finds what follows "run/": an ID, a part of just one, or "last". A format newer than this program's is refused. */
struct recording *recording_find(const char *name, struct error *error);
/* The newest recording of a Job, or with `job` NULL of a pod; NULL if there is none. `context` and `namespace` may be
 * NULL for any. */
struct recording *recording_find_newest(const char *context, const char *namespace, const char *job, const char *pod);
struct recording *recording_open(const char *id, struct error *error);
/* Accepts NULL. */
void recording_close(struct recording *recording);
/* Appends every ID, reading no more than the directory. */
void recording_list(strings *ids);

/* These give the caller a tree to own, or NULL if none was saved. */
cJSON *recording_manifest(const struct recording *recording, struct error *error); /* the Job, as the server gave it */
cJSON *recording_volumes(const struct recording *recording);                       /* see kube/volumes.h */
/* The path of one of its files, for the caller to free. */
char *recording_path(const struct recording *recording, const char *name);
#define RECORDING_LOG "log.txt"
#define RECORDING_MANIFEST "job.json"
#define RECORDING_VOLUMES "volumes.json"

/* The tap's files. Appends their names, in the order in which they were first opened. */
void recording_pass_files(const struct recording *recording, strings *names);
/* A descriptor for session_add_stream, or -1. The writer's is writable, and the file is made if it is new; it may
 * already hold what an earlier attach recorded. Any name is safe. */
int recording_open_pass_file(struct recording *recording, const char *name);

uint64_t recording_size(const struct recording *recording);
/* Whether some rftop is writing it now. */
bool recording_in_use(const struct recording *recording);
/* Refuses one that is in use. */
bool recording_remove(struct recording *recording, struct error *error);

#endif
