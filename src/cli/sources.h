/* SOURCEs that only the ledger can explain: a run directory's name, and sweep/NAME. Finding them may mean reading logs
 * that are not yet in the index, so a command does it first, and sessions are opened on the run/ID that it gives. */
#ifndef RFTOP_CLI_SOURCES_H
#define RFTOP_CLI_SOURCES_H

#include "analysis/repeats.h"
#include "cli/command.h"

/* Rewrites run/NAME among the arguments and in --baseline, where NAME is a run directory's, and brings
 * each recording that they name up to date with its Job (source/pod/catch_up.h). `kept` gets the new
 * strings, and must outlive the invocation. */
void sources_resolve(struct invocation *invocation, strings *kept);
/* Appends the SOURCE, or for sweep/NAME each of its recorded runs, oldest first. */
bool sources_expand(struct invocation *invocation, const char *source, strings *sources, struct error *error);
/* The whole catalog, with the recordings of the cluster's Jobs brought up to date. The caller closes it. */
NEVER_NULL struct catalog *sources_catalog(struct invocation *invocation);
/* Whether it is a path or "-", and not a name such as job/NAME. */
bool sources_is_local(const char *source);
/* The ID of the recording that a SOURCE names, for the caller to free. A Job or pod is read first, and so recorded. */
char *sources_recording(struct invocation *invocation, const char *source, struct error *error);
/* The ledger's repeats, for verdicts. The caller calls repeats_free. */
struct repeats sources_repeats(struct invocation *invocation);

#endif
