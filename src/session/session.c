#include "session/session.h"

#include <unistd.h>

#include "analysis/neffs.h"
#include "base/file.h"
#include "parse/rules_share.h"
#include "session/intake.h"
#include "session/profile_files.h"

#define SLICE (8 * MILLISECOND)

static void begin_run(struct session *session)
{
    session->run = run_new();
    session->revision++;
    session->fold = fold_new(session->run, session->rules);
    fold_set_objective(session->fold, session->settings->objective);
    session->intake = intake_new(session->fold, session->flags & SESSION_KEEP_LINES);
}

static void forget_ending(struct session *session)
{
    free(session->ending_reason);
    free(session->ending_message);
    session->ending_reason = session->ending_message = NULL;
    session->ending = (struct ending){.exit_code = -1};
    session->error = (struct error){0};
    session->finished = session->source_ended = false;
}

static void free_run(struct session *session)
{
    intake_free(session->intake);
    vec_free(&session->streams);
    neff_loader_free(session->profile_loader);
    session->profile_loader = NULL;
    fold_free(session->fold);
    run_free(session->run);
    vec_free(&session->newest_probe.ranks);
    session->probe = NULL;
    forget_ending(session);
}

struct session *session_new(struct loop *loop, const struct settings *settings, unsigned flags, struct error *error)
{
    struct rules *rules = rules_share(&settings->formats, error);
    if (!rules)
        return NULL;
    struct session *session = mem_alloc(sizeof *session);
    *session = (struct session){
        .loop = loop, .settings = settings, .flags = flags, .rules = rules, .identity.name = mem_strdup("")};
    begin_run(session);
    return session;
}

void session_close(struct session *session)
{
    if (!session)
        return;
    session->listener = NULL;
    if (session->close_source)
        session->close_source(session->source);
    timer_stop(&session->pump);
    free_run(session);
    rules_release(session->rules);
    struct session_identity *identity = &session->identity;
    char *texts[] = {identity->name,
                     identity->context,
                     identity->server,
                     identity->namespace,
                     identity->job,
                     identity->pod,
                     identity->container,
                     identity->recording,
                     identity->directory,
                     identity->videos,
                     identity->run_directory,
                     identity->node,
                     identity->image_id,
                     session->status.detail,
                     session->status.tap_note,
                     session->status.warning,
                     session->status.stacks_note};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        free(texts[at]);
    vec_free(&session->stack_takers);
    video_sources_free(&identity->packed_videos);
    cJSON_Delete(identity->manifest);
    free(session);
}

void session_set_source(struct session *session, enum source_kind kind, const char *name, void (*close)(void *source),
                        void *source)
{
    session->identity.kind = kind;
    mem_replace(&session->identity.name, name);
    session->close_source = close;
    session->source = source;
}

bool session_take_stacks(struct session *session)
{
    mem_replace(&session->status.stacks_note, NULL);
    vec_each (taker, &session->stack_takers)
        taker->take(taker->context);
    return session->stack_takers.count;
}

void session_listen(struct session *session, session_listener *listener, void *context)
{
    session->listener = listener;
    session->listener_context = context;
}

static void tell(struct session *session, enum session_event event)
{
    if (session->listener)
        session->listener(session->listener_context, session, event);
}

/* A pod may well have printed nothing of note yet. A file that holds nothing of note is the wrong file. */
static void check_recognized(struct session *session)
{
    enum source_kind kind = session->identity.kind;
    if (session->run->info.recognized || run_has_neffs(session->run) || session->identity.videos ||
        session->error.status != STATUS_OK || (kind != SOURCE_FILE && kind != SOURCE_PIPE && kind != SOURCE_DIRECTORY))
        return;
    const struct neff_profile *profile = session->run->neff_profile;
    if (profile && profile->problems.count)
        error_format(&session->error, STATUS_USAGE, "%s has no file that rftop reads. %s", session->identity.name,
                     profile->problems.items[0]);
    else
        error_format(&session->error, STATUS_USAGE, "%s %s. " SESSION_EXPECTED, session->identity.name,
                     session->run->now ? "has no line that rftop recognizes" : "is empty");
}

static void finish(struct session *session)
{
    if (!session->snapshot) {
        fold_close(session->fold, session->ending.known ? &session->ending : NULL);
        session->status.state = LINK_ENDED;
    }
    check_recognized(session);
    session->finished = true;
    session->revision++;
}

static void pump(void *context)
{
    struct session *session = context;
    unsigned long before = intake_taken(session->intake);
    bool more = intake_take(session->intake, SLICE);
    session->revision += intake_taken(session->intake) != before;
    bool probed = session->status.tap_on && run_probe(session->run, &session->newest_probe);
    session->probe = probed ? &session->newest_probe : NULL;
    more = more || session_read_profile_files(session, SLICE);
    if (more)
        session_wake(session);
    else if (session->source_ended && !session->finished)
        finish(session);
    tell(session, SESSION_CHANGED);
}

void session_wake(struct session *session)
{
    if (!timer_waiting(&session->pump))
        timer_start(&session->pump, session->loop, 0, pump, session);
}

struct stream *session_add_stream(struct session *session, const struct stream_identity *identity, int fd)
{
    struct stream *stream = stream_new(fd);
    struct stream_identity named = identity ? *identity : (struct stream_identity){0};
    if (named.role == STREAM_LOG)
        named.name = session->identity.kind == SOURCE_FILE ? file_base_name(session->identity.name) : NULL;
    intake_add(session->intake, stream, fold_add_stream(session->fold, &named));
    vec_push(&session->streams, stream);
    session->revision++;
    session_wake(session);
    return stream;
}

struct stream *session_add_pass_file(struct session *session, const char *name, int fd)
{
    return session_add_stream(session, &(struct stream_identity){.role = STREAM_PASS_FILE, .name = name}, fd);
}

void session_end_stream(struct session *session, struct stream *stream, const struct ending *ending)
{
    intake_end_stream(session->intake, stream, ending);
    session_wake(session);
}

void session_replace_pod(struct session *session, const char *pod, nanos time)
{
    intake_replace_pod(session->intake, pod, time);
    session_wake(session);
}

void session_set_job(struct session *session, const struct job_condition *condition)
{
    intake_set_job(session->intake, condition);
    session_wake(session);
}

int session_spool(const struct session *session)
{
    return session->flags & SESSION_KEEP_LINES ? file_temporary() : STREAM_NO_FILE;
}

void session_set_spec_ranks(struct session *session, int ranks)
{
    fold_set_spec_ranks(session->fold, ranks);
    session->revision++;
}

void session_set_spec_nodes(struct session *session, int nodes, int ranks_each)
{
    fold_set_nodes(session->fold, nodes, ranks_each);
}

void session_end(struct session *session, const struct ending *ending, const struct error *error)
{
    if (ending) {
        session->ending = *ending;
        mem_replace(&session->ending_reason, ending->reason);
        mem_replace(&session->ending_message, ending->message);
        session->ending.reason = session->ending_reason;
        session->ending.message = session->ending_message;
    }
    if (error)
        session->error = *error;
    session->snapshot = !ending && !error && session->status.state == LINK_LIVE;
    session->source_ended = true;
    intake_set_ended(session->intake, true);
    session_wake(session);
}

void session_resume(struct session *session)
{
    if (session->finished)
        fold_reopen(session->fold);
    session->revision++;
    forget_ending(session);
    intake_set_ended(session->intake, false);
    session_wake(session);
}

void session_restart(struct session *session)
{
    free_run(session);
    begin_run(session);
    session_wake(session);
    tell(session, SESSION_RESTARTED);
}

uint64_t session_backlog(const struct session *session, uint64_t *total)
{
    return intake_backlog(session->intake, total);
}

bool session_line(struct session *session, struct place place, struct buf *out, nanos *time)
{
    return intake_line(session->intake, place, out, time);
}
