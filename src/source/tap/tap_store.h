/* What one tap has stored: the files that it has seen, each a stream of the session and a file in the passes/ folder of
 * the recording, with an index that says whose output each is. tap_takeover.h says who may write that folder, and
 * tap_files.h takes in the lines. */
#ifndef RFTOP_SOURCE_TAP_TAP_STORE_H
#define RFTOP_SOURCE_TAP_TAP_STORE_H

#include <sys/types.h>

#include "base/redact.h"
#include "fold/fold.h"
#include "session/session.h"

#define TAP_MAX_FILES 200

struct tap_file {
    char *name, *stored_as; /* the stream's, and the file's in passes/ */
    char *path;             /* in the container */
    int key;                /* the script's name for it, from the process that writes it */
    bool finished;
    struct file_owner owner;
    struct stream *stream; /* the session's */
    uint64_t lines;        /* stored */
    uint64_t last_hash;    /* of the last of them */

    /* After a takeover the session goes on reading a temporary file, whose new lines are copied to the stored one. */
    int first_key;
    struct stream *copy; /* or NULL */
    uint64_t copied;     /* how much of `stream` has been dealt with */
    uint64_t copy_lead;  /* lines after that which the stored file has already */

    /* While it is being sent. */
    bool open, appended;
    bool unwatched; /* the tap has been away, and has not yet heard that the same launch still writes it */
    nanos written;  /* when it last was, until what it held then has come */
    uint64_t lines_seen;
    struct buf partial;
    struct redact_state masking;
};

/* See the diagram in tap_takeover.h. */
enum takeover_state { TAKEOVER_APART, TAKEOVER_WAITING, TAKEOVER_WRITING };

/* The holder calls tap_files_free. */
struct tap_files {
    struct session *session;
    struct stream_identity identity; /* of the container's log; the strings are the run's */
    enum takeover_state state;
    char *directory, *folder; /* the container's part of the recording, and its passes/; or NULL */
    int lock;
    VEC(struct tap_file) list;
    struct stream *telemetry;      /* the session's; NULL until there is any */
    struct stream *telemetry_copy; /* the stored one, once this process writes it */
    struct buf batch, scratch;
};

/* Lists a file that has no stream yet. */
struct tap_file *tap_store_add(struct tap_files *files, const char *path, int key);
int tap_store_open(const struct tap_files *files, const struct tap_file *file, int flags);
/* Gives the file a stream over the descriptor, or with -1 over a temporary file. */
void tap_store_add_stream(struct tap_files *files, struct tap_file *file, int fd);
/* Counts the whole lines that `fd` holds, appends them to `copy` unless that is NULL, and returns their size. */
off_t tap_store_count(struct tap_file *file, int fd, struct stream *copy);
void tap_store_update_copy(struct tap_file *file);

/* The caller owns the result, which may be NULL. */
cJSON *tap_store_load_index(const struct tap_files *files);
/* Lists the index's entry, and gives the session its lines. With `to_continue`, more can be appended. */
struct tap_file *tap_store_load_entry(struct tap_files *files, const cJSON *entry, bool to_continue);
/* Does nothing unless this process writes the folder. */
void tap_store_save_index(const struct tap_files *files);

void tap_files_free(struct tap_files *files);

#endif
