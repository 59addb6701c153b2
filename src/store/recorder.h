/* Makes or continues a recording (store/recording.h). What cannot be written is held, and tried again by
 * recorder_flush. Several rftops may record one run at once: they write the same things, each file in one step, and
 * share the logs through source/pod/pod_merge.h. */
#ifndef RFTOP_STORE_RECORDER_H
#define RFTOP_STORE_RECORDER_H

#include "kube/client.h"
#include "store/recording.h"

struct recorder_file {
    char *path, *text;
};

/* Lives in its owner, who zeroes it first. */
struct recorder {
    char *id, *directory; /* NULL if no recording could be made */
    struct error error;   /* why something is not on the disk */
    bool locked;          /* others can tell that it is in use; until then, call recorder_flush again soon */

    int lock;
    VEC(struct recorder_file) pending;
    struct error lasting; /* why a container is not being recorded at all */
    char *job_status;     /* as last saved */
};

/* For a Job that has several pods this opens the one recording of them all, and ignores `pod` and `attempt`. Otherwise
 * the run is that attempt of the container. Either of `job` and `pod` may be NULL. */
void recorder_open(struct recorder *recorder, const struct kube *kube, const cJSON *job, const cJSON *pod,
                   const char *container, int attempt);
/* Makes the folder for a container that the recording does not list yet. Returns it for the caller to free, or NULL. */
char *recorder_add_container(struct recorder *recorder, const cJSON *pod, const struct stream_identity *identity);
/* Returns a descriptor for the log in a container's folder, which may be NULL. If that cannot be the recording's it is
 * a temporary file's, or failing that one that refuses writes, so that the stream stays in memory. */
int recorder_open_log(struct recorder *recorder, const char *folder);

/* Adds what is known only once the container has started: its node and its image's digest. */
void recorder_save_placement(struct recorder *recorder, const char *folder, const cJSON *pod, const char *container);
/* Call it only when the log is stored, since with `whole` no later attach will read it again. */
void recorder_save_ending(struct recorder *recorder, const char *folder, const struct ending *ending, bool whole);
/* `whole` is as in struct recording. What another rftop has seen of the Job's end is not replaced by less. */
void recorder_save_job_status(struct recorder *recorder, const struct job_condition *condition, bool whole);
/* A mapping that could not all be looked up does not replace an earlier one. */
void recorder_save_volumes(struct recorder *recorder, const cJSON *mapping);
/* Returns whether all of those are on the disk. */
bool recorder_flush(struct recorder *recorder);
/* Leaves it zeroed. */
void recorder_close(struct recorder *recorder);

/* What never reached the disk is told when the program ends, since until then the terminal may be the screen's. The
 * first takes a sentence, and the second gives the caller all so far. */
void recorder_note_loss(char *sentence);
strings recorder_take_losses(void);

#endif
