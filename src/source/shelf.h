/* The recordings on this machine with their figures, for the catalog. Working those out means reading a log, so it is
 * done on the loop, one at a time, newest first, and the result is cached beside the recording. */
#ifndef RFTOP_SOURCE_SHELF_H
#define RFTOP_SOURCE_SHELF_H

#include "source/recording.h"
#include "source/session.h"

struct shelf_item {
    char *id;
    struct recording *recording; /* NULL if it cannot be opened */
    uint64_t bytes;
    bool in_use;
    cJSON *summary; /* "outcome", "branch", "commit", "ranks" and "median_fps"; or NULL */
    bool current;   /* the summary is of the recording as it is now */
};

/* Lives in its owner, who zeroes it and sets the first five fields. */
struct shelf {
    struct loop *loop;
    const struct settings *settings;
    bool reads_logs;
    loop_callback *changed; /* a summary has been worked out; it must not free the shelf */
    void *context;

    VEC(struct shelf_item) items; /* oldest first */
    struct session *reading;
    struct timer next;
};

/* Looks at the disk again. Returns whether anything has changed. */
bool shelf_scan(struct shelf *shelf);
bool shelf_busy(const struct shelf *shelf);
void shelf_free(struct shelf *shelf);

#endif
