/* Driving a sweep from the command line: what `rftop sweep`, `rftop stop` and `rftop report` share. Each returns the
 * exit status, as a command does. */
#ifndef RFTOP_CLI_SWEEPING_H
#define RFTOP_CLI_SWEEPING_H

#include "action/sweep/sweep.h"
#include "cli/command.h"
#include "report/report.h"

#define SWEEPING_PREFIX "sweep/"

/* The NAME of sweep/NAME, if that sweep was started on this machine; else NULL. */
const char *sweeping_name(const char *source);
/* Turns the loop while the sweep runs, and tells its news on standard error. */
enum status sweeping_drive(struct invocation *invocation, struct sweep *sweep, struct error *error);
enum status sweeping_report(const char *name, enum report_format format, struct error *error);
/* Asks, and returns once no point is running. */
enum status sweeping_stop(struct invocation *invocation, const char *name, struct error *error);

#endif
