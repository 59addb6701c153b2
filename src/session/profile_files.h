/* A session's profile files: the summaries, graphs and trace that become its run's neff_profile, and the folder in
 * which files fetched for the run are kept. The session reads them in slices, and finishes only once it has. */
#ifndef RFTOP_SESSION_PROFILE_FILES_H
#define RFTOP_SESSION_PROFILE_FILES_H

#include "profile/neff_loader.h"
#include "session/session.h"

/* The session's loader, to add files to. It lasts as long as the run. Call session_wake after adding some. */
NEVER_NULL struct neff_loader *session_profile_loader(struct session *session);
/* Where the files that were fetched from the run's directory are kept, under the paths that they have there. It may not
 * exist yet. NULL if the log names no run directory. The caller frees it. */
char *session_kept_directory(const struct session *session);
/* Adds the kept profile files that have not been read yet. Returns whether there were any. */
bool session_add_kept_files(struct session *session);
/* For the session, once it has caught up with its lines: reads for about that long, and returns whether there is more.
 * Kept files join in when the source has ended. */
bool session_read_profile_files(struct session *session, nanos duration);

#endif
