/* A recording as one file: a tar of its folder. `rftop export` writes it with gzip, and any that `tar` makes will do.
 *
 * It may be a stranger's. Only plain files with plain names come out of it, into a new private folder, and nothing is
 * a link or lands outside that folder. */
#ifndef RFTOP_STORE_RECORDING_ARCHIVE_H
#define RFTOP_STORE_RECORDING_ARCHIVE_H

#include "base/error.h"
#include "base/vec.h"

#define ARCHIVE_MAX_FILES 20000
#define ARCHIVE_MAX_BYTES ((int64_t)4 << 30) /* unpacked */
#define ARCHIVE_MAX_RATIO 400                /* to its own size, once past ARCHIVE_ANY_RATIO_BYTES */
#define ARCHIVE_ANY_RATIO_BYTES ((int64_t)64 << 20)

/* Appends the paths, below a recording's folder, of the files that go with it: not caches, locks, marks or links. */
void recording_travelling_files(const char *directory, strings *paths);

/* Whether the file is a tar, compressed or not, of a recording. It reads little of any other. */
bool recording_archive_is_at(const char *path);
/* Makes an empty folder the recording's. */
bool recording_archive_unpack(const char *path, const char *folder, struct error *error);
/* Writes the folder's travelling files to `fd`, under a directory called `name`. */
bool recording_archive_write(const char *directory, const char *name, int fd, struct error *error);

#endif
