/* A way to the volume: a local mount, S3, or a helper pod. Each lists a directory and feeds a transfer. Paths are
 * relative to where the Job's container mounts the volume. Listeners are called from the loop, and do not free the
 * route. */
#ifndef RFTOP_ACTION_PULL_ROUTE_H
#define RFTOP_ACTION_PULL_ROUTE_H

#include "action/pull/transfer.h"

enum entry_kind { ENTRY_FILE, ENTRY_DIRECTORY, ENTRY_OTHER };

struct route_entry {
    enum entry_kind kind;
    const char *path;    /* below the directory being listed; not yet checked for safety */
    const char *version; /* NULL if the time of modification is all there is */
    uint64_t size;
    nanos modified;
};

struct route_listener {
    void (*found)(void *context, const struct route_entry *entry);
    /* `error` is NULL for success; a directory that is not there is an empty one. `transient`: try again. */
    void (*listed)(void *context, const struct error *error, bool transient);
    void *context;
};

/* The first member of each route's own struct. */
struct route {
    /* Everything below the directory but directories; or, if `shallow`, only the directories straight in it. */
    void (*list)(struct route *route, const char *directory, bool shallow);
    /* Claims what it has room for, from the directory last listed. The transfer must outlive the route. */
    void (*fetch)(struct route *route, struct transfer *transfer);
    void (*free)(struct route *route);
    struct route_listener listener;
};

struct helper;
struct s3_bucket;

struct route *route_mount(struct loop *loop, const char *root);
/* Takes the bucket's strings. `profile` may be NULL. */
struct route *route_s3(struct loop *loop, struct s3_bucket *bucket, const char *profile, size_t parallel);
/* Borrows the helper. */
struct route *route_pod(struct helper *helper, size_t parallel);

#endif
