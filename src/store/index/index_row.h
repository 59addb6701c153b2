/* What the index knows of one recording, and its packed form. Thousands are loaded for one frame, so a row's strings
 * point into its packed bytes, and loading one parses and copies nothing. */
#ifndef RFTOP_STORE_INDEX_INDEX_ROW_H
#define RFTOP_STORE_INDEX_INDEX_ROW_H

#include "analysis/summary.h"
#include "store/recording.h"

enum row_text {
    ROW_ID, /* the folder's name as it is; the others are masked and safe to print */
    ROW_SOURCE,
    ROW_CONTEXT,
    ROW_SERVER,
    ROW_NAMESPACE,
    ROW_JOB,
    ROW_JOB_UID,
    ROW_POD,
    ROW_POD_UID,
    ROW_CONTAINER,
    ROW_SWEEP,
    ROW_NOTE,
    ROW_TAGS,          /* parted by commas */
    ROW_RUN_DIRECTORY, /* an imported one's name */
    ROW_TEXTS
};

/* Differs when a file in the folder is added or replaced, or its log grows. */
struct row_stamp {
    nanos changed;
    int64_t log_bytes;
};

enum row_state {
    ROW_UNREAD,     /* there is no summary yet */
    ROW_BEHIND,     /* the summary is of less than the recording holds */
    ROW_CURRENT,    /* it is of all of it */
    ROW_UNREADABLE, /* there will be none */
};

struct index_row {
    enum row_state state;
    struct row_stamp stamp;
    uint64_t bytes;
    nanos created;
    enum recording_scope scope;
    int spec_ranks;
    bool whole, in_use;
    int alert; /* while packed, the place of the summary's alert code, from 1 */
    /* Packed as it lies in memory, so index_row.c must see to each pointer in it. Of the diagnosis only the kind and
     * the rank are kept. */
    struct summary summary;

    const char *texts[ROW_TEXTS]; /* NULL when unknown */
    struct slice packed;
    char *owned; /* the packed bytes, unless they are the index file's */
};

/* One line, masked and safe to print, for the caller to free. NULL gives NULL. */
char *index_safe_copy(const char *text);

/* A row of its own with the same contents; `draft` may borrow its strings from anywhere. */
NEVER_NULL struct index_row *index_row_copy(const struct index_row *draft);
/* Takes a row off the front of `bytes`, which must outlive it. NULL if they do not start with one. */
struct index_row *index_row_unpack(struct slice *bytes);
/* Accepts NULL. */
void index_row_free(struct index_row *row);

#endif
