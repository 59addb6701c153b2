/* Which of several rftops on one container writes the tap's part of the recording. It is the one that has the lock on
 * passes/. The lock is only ever tried, never waited for.
 *
 *                 no recording, not asked to continue it, or no lock to be had
 *     load ---+-----------------------------------------------------------------> APART
 *             |   the lock is taken
 *             +-----------------------------> WAITING
 *             |                                  |  tap_files_take_over gets the lock: what this process kept in
 *             |   the lock is free               v  temporary files is joined to what the other stored
 *             +-----------------------------> WRITING
 *
 * In every state the session is given all that was stored, and all that comes. */
#ifndef RFTOP_SOURCE_TAP_TAP_TAKEOVER_H
#define RFTOP_SOURCE_TAP_TAP_TAKEOVER_H

#include "source/tap/tap_store.h"

/* Adds what `directory` (or NULL) has recorded to the session, as streams of the same container as `log` (or NULL).
 * With `to_continue`, the streams can be appended to. */
void tap_files_load(struct tap_files *files, struct session *session, const struct stream *log, const char *directory,
                    bool to_continue);
/* If the process that wrote the folder has gone, continues its files. Pointers to files do not survive this. */
void tap_files_take_over(struct tap_files *files);

#endif
