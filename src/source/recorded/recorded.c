#include "source/recorded/recorded.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "source/local/local.h"
#include "source/recorded/replacements.h"
#include "source/tap/tap.h"
#include "store/recording_archive.h"

#define CHECK_EVERY (250 * MILLISECOND)

struct replayed_log {
    char *directory;
    struct stream *stream;
    bool ended;
};

/* What the session has been given of a recording. */
struct replay {
    struct session *session;
    char *directory;
    VEC(struct replayed_log) logs;
    strings replaced;
    enum job_status job_status;
    struct timer check;
};

static void identify(struct session *session, const struct recording *recording)
{
    struct session_identity *identity = &session->identity;
    mem_replace(&identity->context, recording->context);
    mem_replace(&identity->server, recording->server);
    mem_replace(&identity->namespace, recording->namespace);
    mem_replace(&identity->job, recording->job);
    mem_replace(&identity->pod, NULL);
    mem_replace(&identity->container, recording->container);
    cJSON_Delete(identity->manifest);
    identity->manifest = recording_manifest(recording, &(struct error){0});
    session_set_spec_ranks(session, recording->spec_ranks);
    if (recording->spec_nodes > 1)
        session_set_spec_nodes(session, recording->spec_nodes, recording->spec_ranks_per_node);
}

static struct replayed_log *find_or_add(struct replay *replay, const struct recorded_container *container,
                                        struct error *error)
{
    struct session *session = replay->session;
    vec_each (log, &replay->logs)
        if (text_equal(log->directory, container->directory))
            return log;
    char *path = mem_printf("%s/" RECORDING_LOG, container->directory);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW); /* a copy may be anyone's */
    if (fd < 0)
        error_format(error, STATUS_USAGE, "cannot open %s: %s. Check its permissions.", path, strerror(errno));
    free(path);
    if (fd < 0)
        return NULL;
    const struct stream_identity *identity = &container->identity;
    struct stream *stream = session_add_stream(session, identity, fd);
    if (identity->container_role == CONTAINER_BENCHMARK)
        tap_add_recorded(session, container->directory, stream, false);
    if (!session->identity.pod) {
        mem_replace(&session->identity.pod, identity->pod);
        mem_replace(&session->identity.node, container->node);
        mem_replace(&session->identity.image_id, container->image_id);
    }
    vec_push(&replay->logs, (struct replayed_log){mem_strdup(container->directory), stream, false});
    return vec_last(&replay->logs);
}

/* Takes in the containers, lines and endings that are new since the last call. */
static bool catch_up(struct replay *replay, const struct recording *recording, bool in_use, struct error *error)
{
    struct session *session = replay->session;
    recorded_containers containers = {0};
    job_pods pods = {0};
    bool readable = true;
    recording_containers(recording, &containers);
    vec_each (container, &containers) {
        struct replayed_log *log = find_or_add(replay, container, error);
        readable = readable && log;
        if (!log)
            break;
        if (stream_refresh(log->stream)) {
            session->status.last_line_at = clock_steady();
            session_wake(session);
        }
        if (container->ending.known || (!in_use && container->identity.pod))
            recording_explain_ending(recording, &container->ending);
        if (container->ending.known && !log->ended)
            session_end_stream(session, log->stream, &container->ending);
        log->ended = container->ending.known;
        replacements_add(&pods, &container->identity, container->created, &container->ending);
    }
    replacements_tell(&pods, session, &replay->replaced);
    recorded_containers_free(&containers);
    return readable;
}

static void tell_job(struct replay *replay, const struct job_condition *condition)
{
    if (condition->status != replay->job_status)
        session_set_job(replay->session, condition);
    replay->job_status = condition->status;
}

static void end_session(struct session *session, const struct recording *recording, bool in_use)
{
    struct ending ending = recording->ending;
    if (recording->pod && (ending.known || !in_use))
        recording_explain_ending(recording, &ending);
    session_end(session, ending.known && recording->scope != RECORDING_OF_JOB ? &ending : NULL, NULL);
}

static void free_replay(struct replay *replay)
{
    timer_stop(&replay->check);
    vec_each (log, &replay->logs)
        free(log->directory);
    vec_free(&replay->logs);
    strings_free(&replay->replaced);
    free(replay->directory);
}

bool recorded_load(struct session *session, const struct recording *recording, const struct job_condition *condition,
                   struct error *error)
{
    struct replay replay = {session};
    identify(session, recording);
    mem_replace(&session->identity.recording, recording->id);
    bool loaded = catch_up(&replay, recording, false, error);
    if (loaded) {
        tell_job(&replay, condition ? condition : &recording->condition);
        session->status.state = LINK_ENDED;
        end_session(session, recording, false);
    }
    free_replay(&replay);
    return loaded;
}

static void on_check(void *context);

/* A writer saves a log, then its ending, and only then lets go. So `in_use` is asked before `recording` is read, and
 * the logs are read last. */
static bool show(struct replay *replay, const struct recording *recording, bool in_use, struct error *error)
{
    struct session *session = replay->session;
    if (!catch_up(replay, recording, in_use, error))
        return false;
    tell_job(replay, &recording->condition);
    bool over = recording->scope == RECORDING_OF_POD ? recording->ending.known : recording->whole;
    session->status.state =
        in_use && !over && recording->condition.status != JOB_STATUS_VANISHED ? LINK_LIVE : LINK_ENDED;
    if (session->status.state == LINK_LIVE && (session->flags & SESSION_FOLLOW))
        timer_start(&replay->check, session->loop, CHECK_EVERY, on_check, replay);
    else
        end_session(session, recording, in_use);
    return true;
}

static bool check(struct replay *replay, struct error *error)
{
    bool in_use = recording_in_use(&(struct recording){.directory = replay->directory});
    struct recording *recording = recording_open_path(replay->directory, error);
    bool shown = recording && show(replay, recording, in_use, error);
    recording_close(recording);
    return shown;
}

static void on_check(void *context)
{
    struct replay *replay = context;
    struct error error = {0};
    if (!check(replay, &error))
        session_end(replay->session, NULL, &error);
}

static void close_source(void *context)
{
    free_replay(context);
    free(context);
}

/* Takes the recording. */
static bool open_source(struct session *session, struct recording *recording, const char *title, struct error *error)
{
    char *files = recording_path(recording, RECORDING_RUN_DIRECTORY);
    if (recording->scope == RECORDING_OF_IMPORT && access(files, F_OK) == 0) {
        session_set_source(session, SOURCE_RECORDING, title, NULL, NULL);
        bool opened = source_open_directory(session, files, error);
        mem_replace(&session->identity.directory, NULL); /* it has no trace or frames to look for */
        mem_replace(&session->identity.run_directory, recording->run_directory);
        recording_close(recording);
        free(files);
        return opened;
    }
    free(files);
    struct replay *replay = mem_alloc(sizeof *replay);
    *replay = (struct replay){session, mem_strdup(recording->directory)};
    session_set_source(session, SOURCE_RECORDING, title, close_source, replay);
    identify(session, recording);
    recording_close(recording);
    return check(replay, error);
}

bool source_open_recording(struct session *session, const char *name, struct error *error)
{
    struct recording *recording = recording_find(name, error);
    if (!recording)
        return false;
    char *title = mem_printf("run/%s", recording->id);
    mem_replace(&session->identity.recording, recording->id);
    bool opened = open_source(session, recording, title, error);
    free(title);
    return opened;
}

bool source_open_recording_at(struct session *session, const char *path, struct error *error)
{
    struct recording *recording = recording_open_path(path, error);
    return recording && open_source(session, recording, path, error);
}

/* The session keeps the files open, so the folder can go at once. */
bool source_open_export(struct session *session, const char *path, struct error *error)
{
    char *folder = file_temporary_directory(NULL, error);
    struct recording *recording =
        folder && recording_archive_unpack(path, folder, error) ? recording_open_named(folder, path, error) : NULL;
    bool opened = recording && open_source(session, recording, path, error);
    file_remove_tree(folder);
    free(folder);
    return opened;
}
