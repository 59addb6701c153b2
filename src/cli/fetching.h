/* Fetching some of a run's files for a command that shows them. */
#ifndef RFTOP_CLI_FETCHING_H
#define RFTOP_CLI_FETCHING_H

#include "action/pull/fetch.h"
#include "cli/command.h"

/* clang-format off */
#define FETCHING_OPTIONS \
    {"no-fetch", 0, NULL, NULL, "use only the files that are at hand"}, \
    {"via", 0, "ROUTE", "auto mount s3 pod", "the route to fetch by, as for pull"}, \
    {"mount", 0, "DIR", NULL, "where the volume's root is on this machine"}, \
    {"s3", 0, "URL", NULL, "where the volume's root is in S3: s3://BUCKET/PREFIX"}, \
    {"job", 0, "NAME", NULL, "the Job whose volume to use, for a saved log"}
/* clang-format on */

/* Waits until they are kept, by the route that the options ask for. A failure is said on standard error, since the rest
 * can still be shown. Returns whether all went well. */
bool fetching_wait(const struct invocation *invocation, const struct session *session,
                   void (*choose)(void *context, pull_files *files), void *context);

#endif
