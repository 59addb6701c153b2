/* Fetches one object into a transfer: learns what checksum S3 can vouch for, then asks for the bytes that are missing.
 */
#ifndef RFTOP_ACTION_PULL_S3_OBJECT_H
#define RFTOP_ACTION_PULL_S3_OBJECT_H

#include "action/pull/transfer.h"
#include "s3/client.h"

/* A zeroed one is idle, and so is one whose file has gone back to the transfer. */
struct object_fetch {
    struct pull_file *file; /* NULL while idle */
    struct s3 *s3;
    struct transfer *transfer;
    struct s3_call *call;
    char *key;
    size_t parts; /* 0 unless it was uploaded in parts */
    struct checksum checksum;
    bool receiving;
};

/* The file's version is the object's ETag, or empty. */
void object_fetch_start(struct object_fetch *fetch, struct s3 *s3, struct transfer *transfer, struct pull_file *file,
                        const char *prefix);
void object_fetch_stop(struct object_fetch *fetch);

#endif
