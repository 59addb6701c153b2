/* The pass files that the tap has seen, each a stream of the session and a file in the recording's passes/ folder.
 * A line in the pod is one stored line, so a file that is sent again from its start is continued by counting. */
#ifndef RFTOP_SOURCE_TAP_TAP_FILES_H
#define RFTOP_SOURCE_TAP_TAP_FILES_H

#include "session/session.h"

#define TAP_MAX_FILES 200

struct tap_file {
    char *name, *stored_as; /* the stream's, and the file's in passes/ */
    char *path;             /* in the container */
    int tee;                /* the process that writes it */
    bool finished;
    struct stream *stream; /* the session's */
    uint64_t lines;        /* stored */
    uint64_t last_hash;    /* of the last of them */

    /* After a takeover the session goes on reading a temporary file, whose new lines are copied to the stored one. */
    int first_tee;
    struct stream *copy; /* or NULL */
    uint64_t copied;     /* how much of `stream` has been dealt with */
    uint64_t copy_lead;  /* lines after that which the stored file has already */

    /* While it is being sent. */
    bool open;
    nanos written; /* when it last was, until what it held then has come */
    uint64_t lines_seen;
    struct buf partial;
};

/* The holder calls tap_files_free. */
struct tap_files {
    struct session *session;
    char *folder;  /* NULL unless this process is the one that writes it */
    char *awaited; /* the folder, while another process writes it */
    int lock;
    VEC(struct tap_file) list;
    struct buf batch, scratch;
};

/* Adds what `directory` (or NULL) has recorded to the session. With `to_continue`, the streams can be appended to. */
void tap_files_load(struct tap_files *files, struct session *session, const char *directory, bool to_continue);
/* If the process that wrote the folder has gone, continues its files. Pointers to files do not survive this. */
void tap_files_take_over(struct tap_files *files);
void tap_files_free(struct tap_files *files);

/* The file is about to be sent from its first byte. `how` is the script's word: "new", "append" or "again". */
void tap_files_open(struct tap_files *files, int tee, struct slice how, struct slice path);
/* The open file of that tee, or NULL. Valid until the next tap_files_open or tap_files_take_over. */
struct tap_file *tap_files_find(struct tap_files *files, int tee);
/* Takes a piece of a line. Whole lines are stamped, masked and held for tap_files_flush. */
void tap_files_add(struct tap_files *files, struct tap_file *file, struct slice text, bool ends_line, nanos stamp);
/* Stores the lines that are held, which must all be this file's. */
void tap_files_flush(struct tap_files *files, struct tap_file *file);
void tap_files_finish(struct tap_files *files, struct tap_file *file, nanos stamp);

#endif
