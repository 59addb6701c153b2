/* Which recording a baseline means. run/last is the newest that is not of the run being judged: a run compared with
 * itself would pass every gate. */
#ifndef RFTOP_SOURCE_BASELINE_H
#define RFTOP_SOURCE_BASELINE_H

#include "session/session.h"

#define BASELINE_LAST "run/last"

/* The SOURCE to open for a baseline of these runs. The caller frees it.
 * Fails if it is run/last and there is no other recording. */
char *baseline_source(const char *source, struct session *const *runs, size_t count, struct error *error);
/* Whether a baseline that was opened as `source` is run/last and has turned out to be the run. */
bool baseline_is_the_run(const char *source, const struct session *baseline, const struct session *run);

#endif
