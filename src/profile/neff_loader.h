/* Knows a run's profile files by their names, and reads those that it is given into a profile, a slice of time at a
 * go. A file that cannot be read is a problem in the profile, never the end of the reading. */
#ifndef RFTOP_PROFILE_NEFF_LOADER_H
#define RFTOP_PROFILE_NEFF_LOADER_H

#include "base/clock.h"
#include "model/neff_profile.h"

enum profile_file { PROFILE_NONE, PROFILE_SUMMARY, PROFILE_NEFF, PROFILE_TRACE_INFO, PROFILE_TRACE };

/* By a path within a run directory, which is only compared. */
enum profile_file profile_file_kind(const char *path);
/* The id of the NEFF that a summary or a .neff is named for, for the caller to free. NULL if the name does not say. */
char *profile_file_id(const char *path);
/* Whether the summary or .neff at that path is of the NEFF with this id. */
bool profile_file_is_of(const char *path, const char *id);

struct neff_loader;

/* Borrows the profile. */
struct neff_loader *neff_loader_new(struct neff_profile *profile);
/* Accepts NULL. */
void neff_loader_free(struct neff_loader *loader);

/* Takes the descriptor of a file with that path in its run directory. */
void neff_loader_add(struct neff_loader *loader, enum profile_file kind, const char *path, int fd);
/* Adds the profile files in and below a directory that have not been added before, and returns how many. With
 * `all_json`, any .json file straight in it is taken for a summary. */
size_t neff_loader_add_directory(struct neff_loader *loader, const char *directory, bool all_json);
/* Says that no more files belong with those added, so that the trace can be read and failed captures counted. */
void neff_loader_end_batch(struct neff_loader *loader);

/* Reads for about that long. Returns whether there is more to do at once. */
bool neff_loader_step(struct neff_loader *loader, nanos duration);
/* Accepts NULL. */
bool neff_loader_busy(const struct neff_loader *loader);

#endif
