/* The recordings on this machine with their figures, for the catalog. Working those out means reading a log, so it is
 * done on the loop, one at a time, newest first, and the result is cached beside the recording. */
#ifndef RFTOP_STORE_INDEX_RECORDING_INDEX_H
#define RFTOP_STORE_INDEX_RECORDING_INDEX_H

#include "session/session.h"
#include "store/recording.h"

struct indexed_recording {
    char *id;
    struct recording *recording; /* NULL if it cannot be opened */
    uint64_t bytes;
    bool in_use;
    cJSON *summary; /* "outcome", "branch", "commit", "ranks" and "median_fps"; or NULL */
    bool current;   /* the summary is of the recording as it is now */
};

/* Lives in its owner, who zeroes it and sets the first five fields. */
struct recording_index {
    struct loop *loop;
    const struct settings *settings;
    bool reads_logs;
    loop_callback *changed; /* a summary has been worked out; it must not free the index */
    void *context;

    VEC(struct indexed_recording) items; /* oldest first */
    struct session *reading;
    struct timer next;
};

/* Looks at the disk again. Returns whether anything has changed. */
bool recording_index_scan(struct recording_index *index);
bool recording_index_busy(const struct recording_index *index);
void recording_index_free(struct recording_index *index);

#endif
