/* The kinds of local source, for local.c and for one another. Each takes its descriptor, and replaces the session's
 * source with its own; trouble that shows later ends the session. */
#ifndef RFTOP_SOURCE_LOCAL_LOCAL_KINDS_H
#define RFTOP_SOURCE_LOCAL_LOCAL_KINDS_H

#include "session/session.h"

/* A plain file, followed through growth, truncation and rotation if the session follows. */
void source_open_file(struct session *session, const char *path, int fd);
void source_open_pipe(struct session *session, int fd);
void source_open_packed(struct session *session, int fd);

/* Makes `source` the session's, keeping its kind and name. The old source is not closed. */
void source_adopt(struct session *session, void (*close)(void *source), void *source);
/* Ends the session: well if `error` is NULL, and otherwise with the source's name before the message. */
void source_finish(struct session *session, struct error *error);

#endif
