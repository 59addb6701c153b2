/* What `rftop launch` and `rftop relaunch` share: their options, and driving a launch from the command line. */
#ifndef RFTOP_CLI_LAUNCHING_H
#define RFTOP_CLI_LAUNCHING_H

#include "action/launch/launch.h"
#include "cli/command.h"

/* Rows of an option table: those that a sweep takes too, in the same sense. */
/* clang-format off */
#define LAUNCHING_SHARED_OPTIONS \
    {"branch", 0, "NAME", NULL, "the branch that the script is to clone"}, \
    {"set", 0, "KEY=VALUE", NULL, "set claim, cpu, image, a variable, ...; repeatable"}, \
    {"set-env", 0, "NAME=VALUE", NULL, "set a variable; NAME- removes one; repeatable"}, \
    {"instrument", 0, NULL, NULL, "make the log live, and from every rank"}, \
    {"no-instrument", 0, NULL, NULL, "undo an earlier --instrument"}, \
    {"dry-run", 0, NULL, NULL, "show the plan, and change nothing"}, \
    {"yes", 'y', NULL, NULL, "do not ask"}, \
    {"force", 0, NULL, NULL, "launch even if the check finds errors"}, \
    {"timeout", 0, "SECONDS", NULL, "how long to wait for a deleted Job's pods"}
/* clang-format on */

/* The first is --job, which only relaunch has. */
extern const struct option_spec launching_options[];

/* Follow with variant_free, even after a failure. */
bool launching_read_choices(const struct invocation *invocation, struct launch_choices *choices, struct error *error);

/* Shows the plan, asks, carries it out and attaches. Returns the exit status, as a command does. */
enum status launching_run(struct invocation *invocation, const struct launch_origin *origin, struct error *error);

#endif
