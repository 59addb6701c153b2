/* The directory that a pull writes in. Every path is walked from its descriptor, one part at a time and through no
 * link, so nothing outside it can be touched. A file grows under another name, and gets its own in one step.
 * Paths are relative, and have passed pull_name_is_safe. On failure errno says why. */
#ifndef RFTOP_ACTION_PULL_DEST_H
#define RFTOP_ACTION_PULL_DEST_H

#include <sys/stat.h>

#include "base/clock.h"
#include "base/error.h"

struct dest;

/* Names a file's partial copy. Another size or version of the file has another, so it is never continued by mistake. */
struct partial_name {
    char text[48];
};
struct partial_name dest_partial_name(const char *path, uint64_t size, const char *version);

/* Makes the directory if need be, and holds it against other pulls. */
struct dest *dest_open(const char *directory, struct error *error);
/* Accepts NULL. */
void dest_close(struct dest *dest);
/* UINT64_MAX if the file system does not say. */
uint64_t dest_free_space(const struct dest *dest);

nanos dest_modified(const struct stat *status);
/* Whether a regular file has this path. */
bool dest_find(struct dest *dest, const char *path, struct stat *status);

/* How much an earlier pull left of it. Partial copies of the file's other versions are removed. */
uint64_t dest_partial_size(struct dest *dest, const struct partial_name *name);
/* A descriptor to read it and append to it, or -1. It is made if it is not there. */
int dest_partial_open(struct dest *dest, const struct partial_name *name);
bool dest_partial_has_size(struct dest *dest, const struct partial_name *name, uint64_t size);
void dest_partial_remove(struct dest *dest, const struct partial_name *name);
/* Gives the partial copy its path, and its time of modification unless that is 0. */
bool dest_commit(struct dest *dest, const struct partial_name *name, const char *path, nanos modified);

#endif
