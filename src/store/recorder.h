/* Makes or continues a recording (store/recording.h). What cannot be written is held, and tried again by
 * recorder_flush. Several rftops may record one run at once: they write the same things, each file in one step, and
 * share the log through source/pod/pod_merge.h. */
#ifndef RFTOP_STORE_RECORDER_H
#define RFTOP_STORE_RECORDER_H

#include "kube/client.h"
#include "model/run.h"

struct recorder_file {
    const char *name;
    char *text;
};

/* Lives in its owner, who zeroes it first. */
struct recorder {
    char *id, *directory; /* NULL if no recording could be made */
    bool whole;           /* it already held the whole log when it was opened */
    struct error error;   /* why something is not on the disk */

    int lock;
    VEC(struct recorder_file) pending;
};

/* Either of `job` and `pod` may be NULL. Returns a descriptor for the log, to give to a stream. If that cannot be the
 * recording's it is a temporary file's, or failing that one that refuses writes, so the stream stays in memory. */
int recorder_open(struct recorder *recorder, const struct kube *kube, const cJSON *job, const cJSON *pod,
                  const char *container, int attempt);
void recorder_save_job(struct recorder *recorder, const cJSON *job);
/* A mapping that could not all be looked up does not replace an earlier one. */
void recorder_save_volumes(struct recorder *recorder, const cJSON *mapping);
/* Call it only when the log is stored, since with `whole` no later attach will read it again. */
void recorder_save_ending(struct recorder *recorder, const struct ending *ending, bool whole);
/* Returns whether all of those are on the disk. */
bool recorder_flush(struct recorder *recorder);
/* Leaves it zeroed. */
void recorder_close(struct recorder *recorder);

#endif
