/* The stored bytes of one stream of lines: a run's log, or one pass file. They live in a file, and in memory only
 * while that file cannot be written. A source appends to a stream, or says that its file has grown; the session,
 * which owns it, reads it. Lines may carry a timestamp as `kubectl logs --timestamps` prints it. */
#ifndef RFTOP_SESSION_STREAM_H
#define RFTOP_SESSION_STREAM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

#define STREAM_NO_FILE (-1)

struct stream {
    size_t number;      /* in the run, once a session has it */
    int fd;             /* owned; or STREAM_NO_FILE */
    uint64_t stored;    /* bytes in the file, or with no file, bytes released */
    struct buf unsaved; /* the bytes after those */
    int write_error;    /* errno of the write that is holding `unsaved` back; 0 when all is stored */
    bool ended;         /* set by the source: nothing more will come, so a last line needs no newline */
    int head_fd;        /* owned, if head_size is not 0: another file that holds the stream's first bytes */
    uint64_t head_size;
};

/* Takes the descriptor, which must be readable, and writable if stream_append will be used.
 * What the file already holds is the start of the stream. */
struct stream *stream_new(int fd);
void stream_free(struct stream *stream);
/* Makes the first `size` bytes of another file the start of an empty stream, without copying them. Takes `fd`. */
void stream_set_head(struct stream *stream, int fd, uint64_t size);

/* Never loses the bytes. Returns false if they, or earlier ones, are only in memory; each call tries those again.
 * A failed write leaves no part of itself in the file. */
bool stream_append(struct stream *stream, const void *data, size_t length);
/* Notices what someone else has added to the file. Returns whether there was anything. */
bool stream_refresh(struct stream *stream);

uint64_t stream_size(const struct stream *stream);
/* Gives at least one byte below stream_size. Those that the file has lost, by being cut short, read as NULs. */
size_t stream_read(const struct stream *stream, uint64_t offset, char *into, size_t length);
/* The file that holds the byte at `offset` in the same place, and where its part of the stream ends; else -1. */
int stream_file_at(const struct stream *stream, uint64_t offset, uint64_t *end);
/* With no file, forgets the bytes before `offset`. */
void stream_release(struct stream *stream, uint64_t offset);

#endif
