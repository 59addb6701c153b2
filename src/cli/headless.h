/* `rftop report` and `rftop follow` as functions, for the commands that end up doing the same: the monitor when
 * standard output is not a terminal, and a launch. Both write to standard output, honour --baseline, and return the
 * exit status as a command does. */
#ifndef RFTOP_CLI_HEADLESS_H
#define RFTOP_CLI_HEADLESS_H

#include "cli/command.h"
#include "session/session.h"

/* A figure that equals a gate's must not miss it over the last bit of a double. */
#define GATE_SLACK 1e-9

/* Loads a baseline for these runs (source/baseline.h), for the caller to close. A NULL source gives a NULL one. */
bool headless_load_baseline(struct invocation *invocation, const char *source, struct session *const *runs,
                            size_t count, struct session **baseline, struct error *error);
/* The text report of a SOURCE. */
enum status headless_report(struct invocation *invocation, const char *source, struct error *error);
/* A line for each event until the run ends, then its report. The run's outcome gives the status. */
enum status headless_follow(struct invocation *invocation, const char *source, struct error *error);
/* The same for a session that is already open with SESSION_FOLLOW, and which stays the caller's to close. */
enum status headless_follow_session(struct invocation *invocation, struct session *session, struct error *error);

#endif
