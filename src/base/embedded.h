/* The data files that the build compiles in: every .yaml and .in file under src/ and themes/. */
#ifndef RFTOP_BASE_EMBEDDED_H
#define RFTOP_BASE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *path; /* from the top of the source tree: "themes/default.yaml" */
    const char *text; /* NUL-terminated */
    size_t length;
};

/* Sorted by path, and ended by an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

const struct embedded_file *embedded_find(const char *path);

#endif
