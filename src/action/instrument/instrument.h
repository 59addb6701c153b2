/* Rewrites a Job so that its log is live and comes from every rank: the greps that read a pass from `tee` become
 * line-buffered, and a prelude makes ranks other than 0 write their block lines to the container's log, and samples
 * every rank's stack (rank_hook.py.in). What the Job itself writes and computes stays the same. These work on the Job's
 * JSON tree, and do no I/O. */
#ifndef RFTOP_ACTION_INSTRUMENT_INSTRUMENT_H
#define RFTOP_ACTION_INSTRUMENT_INSTRUMENT_H

#include "base/json.h"
#include "base/vec.h"

bool instrument_present(const cJSON *job);

/* Appends a phrase for each change to `changes`, which may be NULL; there are none if it was instrumented already.
 * Declines a Job that it does not understand, with the reason (status 2), and then leaves it untouched. */
bool instrument_add(cJSON *job, strings *changes, struct error *error);

/* Only line-buffers the greps that instrument_add would, so that every line of the script stays where it was. */
void instrument_greps(cJSON *job);

/* Gives back exactly the Job that instrument_add was given. Does nothing to one that is not instrumented. */
void instrument_remove(cJSON *job, strings *changes);

#endif
