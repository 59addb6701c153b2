/* What a pull has been asked to do: the config file's `pull:` section, on top of which a caller sets the rest. */
#ifndef RFTOP_ACTION_PULL_OPTIONS_H
#define RFTOP_ACTION_PULL_OPTIONS_H

#include "base/clock.h"
#include "base/settings.h"

enum pull_via { PULL_AUTO, PULL_MOUNT, PULL_S3, PULL_POD };
extern const char *const pull_via_names[]; /* ended by NULL */

#define PULL_MAX_PARALLEL 32

/* It borrows its strings, which are NULL unless given, and owns its lists. */
struct pull_options {
    enum pull_via via;
    const char *mount, *s3; /* where the volume's root is: on this machine, and in S3 */
    const char *mount_path; /* where the Job's container sees it */
    const char *job;        /* whose volume it is, when the source does not say */
    const char *image;      /* of the helper pod; never NULL */
    const char *into;       /* the directory in which a run's own is made */
    strings runs;           /* the directories that hold run directories, below the mount path */
    strings skip, only;     /* globs */
    bool all;
    size_t parallel;
    nanos deadline; /* of the helper pod */
    nanos patience; /* how long to keep trying with nothing received */
};

/* Call pull_options_free after a failure too. */
bool pull_options_load(struct pull_options *options, const struct settings *settings, struct error *error);
void pull_options_free(struct pull_options *options);
/* Whether a file is pulled unless the user says otherwise. */
bool pull_options_select(const struct pull_options *options, const char *path);

#endif
