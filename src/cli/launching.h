/* What `rftop launch` and `rftop relaunch` share: their options, and driving a launch from the command line. */
#ifndef RFTOP_CLI_LAUNCHING_H
#define RFTOP_CLI_LAUNCHING_H

#include "action/launch/launch.h"
#include "cli/command.h"

/* The first is --job, which only relaunch has. */
extern const struct option_spec launching_options[];

/* Follow with variant_free, even after a failure. */
bool launching_read_choices(const struct invocation *invocation, struct launch_choices *choices, struct error *error);

/* Shows the plan, asks, carries it out and attaches. Returns the exit status, as a command does. */
enum status launching_run(struct invocation *invocation, const struct launch_origin *origin, struct error *error);

#endif
