#include <errno.h>
#include <unistd.h>

#include "cli/launching.h"

#include "base/yaml.h"

/* A saved log may be anyone's, from any cluster, so nothing in it is trusted to say what to delete. */
static bool check_source(const char *source, const char *job, struct error *error)
{
    if (launch_is_source(source))
        return !job || error_set(error, STATUS_USAGE, "%s already says which Job. Leave out --job.", source);
    if (!text_equal(source, "-") && access(source, F_OK) != 0)
        return error_set(error, STATUS_USAGE, "cannot open %s: %s. For a Job, write job/NAME.", source,
                         strerror(errno));
    if (yaml_is_file_name(source))
        return error_set(error, STATUS_USAGE, "%s looks like a manifest. Use `rftop launch %s`.", source, source);
    return (job && *job) ||
           error_set(error, STATUS_USAGE,
                     "%s is a saved run, which does not say which Job to replace. Name the Job with --job NAME.",
                     source);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    const char *given = invocation->arguments.items[0], *job = option_value(invocation, "job", NULL);
    if (!check_source(given, job, error))
        return error->status;
    char *source = job ? mem_printf("%s%s", text_starts(job, "job/") && job[4] ? "" : "job/", job) : mem_strdup(given);
    enum status status = launching_run(invocation, &(struct launch_origin){.source = source}, error);
    free(source);
    return status;
}

const struct command command_relaunch = {
    .name = "relaunch",
    .arguments = "SOURCE",
    .summary = "start a live or recorded Job again, and attach",
    .order = 81,
    .least_arguments = 1,
    .most_arguments = 1,
    .options = launching_options,
    .run = run,
};
