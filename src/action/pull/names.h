/* Names in a pull: which are safe to write, which a glob selects, and when a run directory was made. */
#ifndef RFTOP_ACTION_PULL_NAMES_H
#define RFTOP_ACTION_PULL_NAMES_H

#include "base/clock.h"
#include "base/text.h"
#include "base/vec.h"

/* In the destination: holds what is not yet whole and verified. */
#define PULL_PARTIAL_DIRECTORY ".rftop-partial"

/* Whether a path stays below the directory that it is relative to: no part is empty, "." or "..". */
bool pull_name_is_safe(const char *path);
/* An absolute path with no doubled or final slash, for the caller to free; NULL if it is relative or has a dot part. */
char *pull_name_clean_directory(const char *path);
/* A plain local name for a run directory, which is the log's word, for the caller to free. */
NEVER_NULL char *pull_name_local(const char *run_dir);

/* A glob with no slash but a last one matches a file or directory of that name at any depth; any other is matched from
 * the top, and its "*" crosses slashes. Matching a directory selects all that is in it. */
bool pull_name_matches(const char *glob, const char *path);
bool pull_name_matches_any(const strings *globs, const char *path);

/* The date that ends a run directory's name, as ddmmyyHHMMSS or YYYYmmdd_HHMMSS, taken as UTC; or 0. */
nanos pull_name_date(const char *name);

#endif
