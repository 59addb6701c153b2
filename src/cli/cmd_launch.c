#include <unistd.h>

#include "cli/launching.h"

static enum status run(struct invocation *invocation, struct error *error)
{
    const char *file = invocation->arguments.items[0];
    if (launch_is_source(file) && access(file, F_OK) != 0) {
        error_format(error, STATUS_USAGE, "%s is not a file. To start that Job again, use `rftop relaunch %s`.", file,
                     file);
        return error->status;
    }
    return launching_run(invocation, &(struct launch_origin){.file = file}, error);
}

const struct command command_launch = {
    .name = "launch",
    .arguments = "MANIFEST",
    .summary = "check a Job, replace the one of its name, and attach",
    .order = 80,
    .least_arguments = 1,
    .most_arguments = 1,
    .options = launching_options + 1,
    .run = run,
};
