/* The recordings on this machine with their summaries, for the catalog. Working one out means reading a log, so it is
 * done on the loop, one at a time, newest first. The result is kept twice: beside the recording, so that no reading is
 * lost, and with all the others in one file, so that listing opens nothing else. Both are keyed on the rules and on
 * the release. */
#ifndef RFTOP_STORE_INDEX_RECORDING_INDEX_H
#define RFTOP_STORE_INDEX_RECORDING_INDEX_H

#include "session/session.h"
#include "store/index/index_row.h"

#define RECORDING_INDEX_MAX_BYTES ((size_t)256 << 20)

typedef VEC(struct index_row *) index_rows;

/* Lives in its owner, who zeroes it and sets the first five fields, and opens it. */
struct recording_index {
    struct loop *loop;
    const struct settings *settings;
    bool reads_logs;
    loop_callback *changed; /* a summary has been worked out; it must not free the index */
    void *context;

    /* May be set at any time: see catalog_pass_over. */
    bool (*is_read_elsewhere)(void *reader, const char *id);
    void *reader;

    /* Oldest first. A row never changes; one that is replaced stays valid until recording_index_collect. */
    index_rows rows;

    index_rows replaced;
    bool unsaved;
    struct rules *rules; /* NULL if a format file is wrong */
    uint32_t key;
    struct slice file;   /* mapped */
    size_t unread_below; /* the rows from here on have had their turn */
    struct session *reading;
    uint64_t reading_bytes;
    struct timer next;
};

/* Takes in the rows that were saved last time, which may be out of date until the first scan. */
void recording_index_open(struct recording_index *index);
/* Looks at the disk again, and returns whether anything has changed. Of the recordings that are known and finished it
 * looks inside only `checked`, after the newest `skipped`, so that a screen can go through thousands in slices. */
bool recording_index_scan(struct recording_index *index, size_t skipped, size_t checked);
bool recording_index_busy(const struct recording_index *index);
/* Frees the rows that have been replaced. */
void recording_index_collect(struct recording_index *index);
void recording_index_free(struct recording_index *index);

#endif
