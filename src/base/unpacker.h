/* A file that may be compressed, opened for libarchive to read. gzip is undone by zlib first, because libarchive drops
 * the last 64 KiB of a file that was cut off, and a run's whole log may be no longer than that. */
#ifndef RFTOP_BASE_UNPACKER_H
#define RFTOP_BASE_UNPACKER_H

#include "base/libarchive.h"
#include "base/text.h"

struct unpacker {
    struct archive *archive; /* reads one raw entry, or any other format that the caller adds before unpacker_start */
    struct gzFile_s *file;
    bool drained;
    int read_errno;
    char block[128 << 10];
};

/* Takes the descriptor, also on failure, and reads on from where it is. */
struct unpacker *unpacker_new(int fd, struct error *error);
void unpacker_free(struct unpacker *unpacker);
/* Returns libarchive's result. */
int unpacker_start(struct unpacker *unpacker);
/* Why the reading ended early, or NULL if the file was whole. `failed` is what libarchive's last call did. */
const char *unpacker_trouble(const struct unpacker *unpacker, bool failed);
/* How much of the file has been read, or -1 for a pipe. */
int64_t unpacker_offset(const struct unpacker *unpacker);

bool unpacker_is_compressed(struct slice head);
/* Whether a file that begins like this is compressed, or is a tar. */
bool unpacker_is_packed(struct slice head);
/* Replaces a small file's compressed bytes with what they hold, which may be at most `limit`. */
bool unpacker_expand(const char *name, struct buf *bytes, size_t limit, struct error *error);

#endif
