#include "cli/pulling.h"

#include "base/text.h"
#include "s3/bucket.h"

bool pulling_read_options(const struct invocation *invocation, struct pull_options *options, struct error *error)
{
    const char *s3 = option_value(invocation, "s3", NULL), *mount = option_value(invocation, "mount", NULL);
    const char *via = option_value(invocation, "via", s3 && mount ? "auto" : s3 ? "s3" : mount ? "mount" : NULL);
    struct s3_bucket bucket = {0};
    bool ok = pull_options_load(options, &invocation->settings, error) && (!s3 || s3_bucket_parse(&bucket, s3, error));
    s3_bucket_free(&bucket);
    for (enum pull_via route = PULL_AUTO; pull_via_names[route]; route++)
        if (text_equal(via, pull_via_names[route]))
            options->via = route;
    options->s3 = s3 ? s3 : options->s3;
    options->mount = mount ? mount : options->mount;
    options->mount_path = option_value(invocation, "mount-path", options->mount_path);
    options->image = option_value(invocation, "image", options->image);
    options->job = option_value(invocation, "job", NULL);
    return ok;
}
