#include "source/recorded/recorded.h"

#include <errno.h>
#include <fcntl.h>

#include "source/tap/tap.h"

#define CHECK_EVERY (250 * MILLISECOND)

struct recorded {
    struct session *session;
    struct recording *recording;
    struct stream *log;
    struct timer check;
};

struct stream *recorded_load(struct session *session, const struct recording *recording, struct error *error)
{
    struct session_identity *identity = &session->identity;
    char *path = recording_path(recording, RECORDING_LOG);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        error_format(error, STATUS_USAGE, "cannot open %s: %s. Check its permissions.", path, strerror(errno));
    free(path);
    if (fd < 0)
        return NULL;
    mem_replace(&identity->context, recording->context);
    mem_replace(&identity->server, recording->server);
    mem_replace(&identity->namespace, recording->namespace);
    mem_replace(&identity->job, recording->job);
    mem_replace(&identity->pod, recording->pod);
    mem_replace(&identity->container, recording->container);
    mem_replace(&identity->recording, recording->id);
    cJSON_Delete(identity->manifest);
    identity->manifest = recording_manifest(recording, &(struct error){0});
    session_set_spec_ranks(session, recording->spec_ranks);
    struct stream *log = session_add_stream(session, NULL, fd);
    tap_add_recorded(session, recording->directory);
    return log;
}

/* In this order, since a writer saves the log, then the ending, and only then lets go. */
static void check(void *context)
{
    struct recorded *recorded = context;
    struct session *session = recorded->session;
    bool in_use = recording_in_use(recorded->recording);
    struct recording *now = recording_open(recorded->recording->id, &(struct error){0});
    const struct ending *ending = now && now->ending.known ? &now->ending : NULL;
    if (stream_refresh(recorded->log)) {
        session->status.last_line_at = clock_steady();
        session_wake(session);
    }
    session->status.state = in_use && !ending ? LINK_LIVE : LINK_ENDED;
    if (session->status.state == LINK_LIVE && (session->flags & SESSION_FOLLOW))
        timer_start(&recorded->check, session->loop, CHECK_EVERY, check, recorded);
    else
        session_end(session, ending, NULL);
    recording_close(now);
}

static void close_source(void *context)
{
    struct recorded *recorded = context;
    timer_stop(&recorded->check);
    recording_close(recorded->recording);
    free(recorded);
}

bool source_open_recording(struct session *session, const char *name, struct error *error)
{
    struct recording *recording = recording_find(name, error);
    if (!recording)
        return false;
    struct recorded *recorded = mem_alloc(sizeof *recorded);
    char *title = mem_printf("run/%s", recording->id);
    *recorded = (struct recorded){session, recording};
    session_set_source(session, SOURCE_RECORDING, title, close_source, recorded);
    free(title);
    recorded->log = recorded_load(session, recording, error);
    if (recorded->log)
        check(recorded);
    return recorded->log;
}
