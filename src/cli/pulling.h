/* The options that say how to reach a Job's volume, for the commands that fetch from it. */
#ifndef RFTOP_CLI_PULLING_H
#define RFTOP_CLI_PULLING_H

#include "action/pull/options.h"
#include "cli/command.h"

/* clang-format off */
#define PULLING_ROUTE_OPTIONS \
    {"via", 0, "ROUTE", "auto mount s3 pod", "the route: mount, s3 or pod (default: the first that is open)"}, \
    {"mount", 0, "DIR", NULL, "where the volume's root is on this machine"}, \
    {"s3", 0, "URL", NULL, "where the volume's root is in S3: s3://BUCKET/PREFIX"}, \
    {"mount-path", 0, "PATH", NULL, "where the Job mounts the volume, if the source does not say (/var/mdl)"}, \
    {"job", 0, "NAME", NULL, "the Job whose volume to use, for a saved log"}, \
    {"image", 0, "IMAGE", NULL, "the helper pod's image (busybox:stable)"}
/* clang-format on */

/* The config file's, with those on top. Call pull_options_free after a failure too. */
bool pulling_read_options(const struct invocation *invocation, struct pull_options *options, struct error *error);

#endif
