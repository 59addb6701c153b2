/* Sources on this machine: a file of any kind that rftop reads, a pipe, a run directory or its tarball. */
#ifndef RFTOP_SOURCE_LOCAL_LOCAL_H
#define RFTOP_SOURCE_LOCAL_LOCAL_H

#include "session/session.h"

/* Makes the path ("-" for standard input) the source of a new session. On failure the caller closes the session. */
bool source_open_local(struct session *session, const char *path, struct error *error);
/* Gives a session that has its name and kind already the files of a run directory, and ends it. */
bool source_open_directory(struct session *session, const char *path, struct error *error);

#endif
