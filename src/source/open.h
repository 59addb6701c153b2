/* Opens a session on a SOURCE of any kind. */
#ifndef RFTOP_SOURCE_OPEN_H
#define RFTOP_SOURCE_OPEN_H

#include "session/session.h"

/* Opens a SOURCE as the command line names it. Nothing blocks: trouble that shows later finishes the session with
 * `error` set. */
struct session *session_open(struct loop *loop, const struct settings *settings, const char *source, unsigned flags,
                             struct error *error);
/* Opens a SOURCE and turns the loop until it is finished. Input with nothing recognizable is an error. */
struct session *session_load(struct loop *loop, const struct settings *settings, const char *source,
                             struct error *error);

#endif
