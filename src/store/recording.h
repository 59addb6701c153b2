/* What is kept of one run: a folder under the state directory, private to the user, laid out as rftop-recording(5)
 * describes. It names nothing outside itself, so a copy opens anywhere. This reads it; store/recorder.h writes what the
 * cluster gives, and store/recording_notes.h what the user and rftop add.
 *
 * Each attempt of each container has a folder with its log, ending, pass files and telemetry. For a run of one pod, the
 * benchmark container's folder is the recording's own, which is all that format 1 has. */
#ifndef RFTOP_STORE_RECORDING_H
#define RFTOP_STORE_RECORDING_H

#include "base/json.h"
#include "model/run.h"

#define RECORDING_FORMAT 2
#define RECORDING_SWEEP_LABEL "rftop/sweep" /* on a Job */

enum recording_scope {
    RECORDING_OF_POD,    /* one attempt of the benchmark, with its pod's other containers */
    RECORDING_OF_JOB,    /* all of a Job that has several pods */
    RECORDING_OF_IMPORT, /* a saved log or a run directory */
};

/* By a sweep: see ENDING_EARLY and ENDING_MEASURED. */
#define RECORDING_ENDED_EARLY "ended-early"
#define RECORDING_MEASURED "measured"

/* How rftop itself ended the run. */
struct recording_stop {
    const char *how; /* "stopped", "replaced" or one of those two; NULL if it did not */
    const char *reason;
    nanos time;
};

/* It owns its fields. The strings are NULL when unknown, and point into the trees. */
struct recording {
    char *id; /* what run/ID takes; for one opened by its path, the folder's name */
    char *directory;
    enum recording_scope scope;
    const char *context, *server, *namespace, *job, *job_uid, *sweep;
    const char *imported_from;                       /* where `rftop import` took it from, whatever its scope */
    const char *run_directory;                       /* the name of the one that was imported */
    nanos created;                                   /* when the pod was, or the Job */
    int spec_ranks, spec_nodes, spec_ranks_per_node; /* see kube/pod.h; 0 when unknown */
    bool whole; /* the run is over and the benchmark's logs were read to their ends: no attach can add to it */
    struct recording_stop stop;
    struct job_condition condition; /* the Job's, as last seen */

    /* Of the container in the recording's own folder, if there is one. */
    const char *pod, *pod_uid, *container;
    struct ending ending; /* known only if an rftop saw it, and read the log as far as it could */

    cJSON *facts, *end, *stopped, *job_status;
};

/* One attempt of one container. */
struct recorded_container {
    char *directory;
    struct stream_identity identity; /* of its log */
    const char *pod_uid, *node, *image_id;
    nanos created; /* when the pod was */
    struct ending ending;
    bool whole;
    cJSON *facts, *end;
};
typedef VEC(struct recorded_container) recorded_containers;

/* Finds what follows "run/": an ID, "last", "prev", a tag, or a part of just one ID. A format newer than this program's
 * is refused. */
struct recording *recording_find(const char *name, struct error *error);
/* The same, giving only the ID, for the caller to free. */
char *recording_find_id(const char *name, struct error *error);
/* Whether a recording has the tag (store/recording_notes.h). */
bool recording_has_tag(const char *id, const char *tag);
/* The newest recording of a Job, or with `job` NULL of a pod; NULL if there is none. One that names no server is
 * judged by its context, and an imported one is never taken. */
struct recording *recording_find_newest(const char *context, const char *server, const char *namespace, const char *job,
                                        const char *pod);
struct recording *recording_open(const char *id, struct error *error);
/* Whether the folder is a recording, of any format. */
bool recording_is_at(const char *path);
struct recording *recording_open_path(const char *path, struct error *error);
/* The same, with another name for it in messages. */
struct recording *recording_open_named(const char *path, const char *name, struct error *error);
/* Accepts NULL. */
void recording_close(struct recording *recording);
/* Appends every ID, oldest first, reading no more than the directory. */
void recording_list(strings *ids);
/* An ID is a time and then names, so that IDs sort by time. */
void recording_id_add_time(struct buf *id, nanos time);
void recording_id_add_name(struct buf *id, const char *name, size_t most);
/* One for a recording whose folder may have any name. The caller frees it. */
char *recording_usual_id(const struct recording *recording);
/* Where the recording with this ID is or would be, for the caller to free. */
char *recording_directory(const char *id);

/* Fills an empty list with those that it holds now: the benchmark's first, in order of index and then of age. */
void recording_containers(const struct recording *recording, recorded_containers *list);
void recorded_containers_free(recorded_containers *list);

/* If rftop itself ended the run, gives that as the reason for a container's deletion, or for an ending that nobody saw.
 * The strings are the recording's. */
void recording_explain_ending(const struct recording *recording, struct ending *ending);

/* These give the caller a tree to own, or NULL if none was saved. */
cJSON *recording_manifest(const struct recording *recording, struct error *error); /* the Job, as the server gave it */
cJSON *recording_volumes(const struct recording *recording);                       /* see kube/volumes.h */
/* The path of one of its files, for the caller to free. */
char *recording_path(const struct recording *recording, const char *name);
#define RECORDING_FACTS "recording.json"
#define RECORDING_MANIFEST "job.json"
#define RECORDING_JOB_STATUS "job-status.json"
#define RECORDING_VOLUMES "volumes.json"
#define RECORDING_STOPPED "stopped.json"
#define RECORDING_NOTES "notes.json"
#define RECORDING_MARKS "marks"
#define RECORDING_RUN_DIRECTORY "run-directory" /* an imported one's text files */
#define RECORDING_CONTAINERS "containers"
#define RECORDING_LOCK "lock"            /* each rftop that is attached holds it, shared */
#define RECORDING_SUMMARY "summary.json" /* a cache, for the index */
/* In a container's folder, beside the tap's passes/ and telemetry.txt. */
#define RECORDING_CONTAINER_FACTS "container.json"
#define RECORDING_LOG "log.txt"
#define RECORDING_ENDING "ending.json"

/* For the recorder. The lists are in the order of their enums, and end with NULL. */
extern const char *const recording_role_names[], *const recording_job_status_names[];
/* One of a folder's JSON files, for the caller to own; or NULL. */
cJSON *recording_load(const char *directory, const char *name);
struct job_condition recording_read_job_status(const cJSON *saved);

/* Of the log and the other files that are kept for good. */
uint64_t recording_size(const char *id);
/* Whether some rftop is writing it now. */
bool recording_in_use(const struct recording *recording);
/* By its whole ID, so that one that cannot be opened can be removed too. Refuses one that is in use. */
bool recording_remove(const char *id, struct error *error);

#endif
