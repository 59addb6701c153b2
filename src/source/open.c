#include "source/open.h"

#include <unistd.h>

#include "source/local/local.h"
#include "source/pod/pod_source.h"
#include "source/recorded/recorded.h"
#include "store/recording_archive.h"

/* Commands that take several SOURCEs have put the sweep's runs in its place by now. */
static bool refuse_sweep(struct session *session, const char *name, struct error *error)
{
    (void)session;
    return error_set(error, STATUS_USAGE,
                     "sweep/%s is several runs, and this takes one. `rftop runs --where sweep=%s` lists them.", name,
                     name);
}

/* With kubectl's other spellings, so that what it prints can be pasted. */
static const struct {
    const char *prefix;
    bool (*open)(struct session *session, const char *name, struct error *error);
} kinds[] = {
    {"job/", source_open_job}, {"jobs/", source_open_job}, {"job.batch/", source_open_job},
    {"pod/", source_open_pod}, {"pods/", source_open_pod}, {"run/", source_open_recording},
    {"sweep/", refuse_sweep},
};

/* A path that exists comes first: "run/rf.log" is a likely name for a file. */
static bool open_source(struct session *session, const char *source, struct error *error)
{
    for (size_t at = 0; at < COUNT_OF(kinds); at++)
        if (text_starts(source, kinds[at].prefix) && access(source, F_OK) != 0)
            return kinds[at].open(session, source + strlen(kinds[at].prefix), error);
    if (recording_is_at(source))
        return source_open_recording_at(session, source, error);
    if (recording_archive_is_at(source))
        return source_open_export(session, source, error);
    return source_open_local(session, source, error);
}

struct session *session_open(struct loop *loop, const struct settings *settings, const char *source, unsigned flags,
                             struct error *error)
{
    struct session *session = session_new(loop, settings, flags, error);
    if (!session || open_source(session, source, error))
        return session;
    session_close(session);
    return NULL;
}

struct session *session_load(struct loop *loop, const struct settings *settings, const char *source,
                             struct error *error)
{
    struct session *session = session_open(loop, settings, source, 0, error);
    while (session && !session->finished)
        loop_turn(loop);
    if (!session || session->error.status == STATUS_OK)
        return session;
    *error = session->error;
    session_close(session);
    return NULL;
}
