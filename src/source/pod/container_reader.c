#include "source/pod/container_reader.h"

#include "base/quantity.h"
#include "kube/pod.h"
#include "source/tap/tap.h"

#define TAP_CHECK (2 * SECOND)

static bool may_tap(const struct container_reader *reader)
{
    return reader->setting->session && reader->identity.container_role == CONTAINER_BENCHMARK && !reader->tapped;
}

static bool tap_must_wait(const struct container_reader *reader)
{
    const struct session *session = reader->setting->session;
    bool has_ranks = reader->launches_ranks;
    vec_each (pass, &session->run->passes)
        has_ranks = has_ranks || pass->info.ranks > 1;
    return session->settings->tap_only_ranks && !has_ranks;
}

static void start_tap(struct container_reader *reader, loop_callback *done)
{
    struct tap_target target = {.kube = reader->setting->kube,
                                .pod = reader->pod,
                                .container = reader->container,
                                .log = reader->stream,
                                .directory = reader->folder,
                                .disk_limit = reader->disk_limit,
                                .done = done,
                                .context = reader};
    reader->tapped = true;
    reader->tap = tap_start(reader->setting->session, &target);
}

static void add_recorded_files(struct container_reader *reader)
{
    if (may_tap(reader) && reader->folder)
        tap_add_recorded(reader->setting->session, reader->folder, reader->stream, reader->log != NULL);
    reader->tapped = true;
}

static void stop_tap(struct container_reader *reader)
{
    timer_stop(&reader->tap_check);
    tap_stop(reader->tap);
    reader->tap = NULL;
}

static void on_read(void *context)
{
    struct container_reader *reader = context;
    stop_tap(reader);
    add_recorded_files(reader);
    reader->state = READER_READ;
    reader->setting->progress(reader->setting->context);
}

static void on_log_done(void *context, const struct error *error)
{
    struct container_reader *reader = context;
    reader->error = error ? *error : (struct error){0};
    reader->whole = pod_log_status(reader->log)->whole;
    mem_replace(&reader->lost, pod_log_status(reader->log)->lost);
    reader->setting->lines(reader->setting->context);
    if (!error && reader->running && may_tap(reader) && !tap_must_wait(reader)) {
        reader->state = READER_TAPPING;
        start_tap(reader, on_read);
    } else {
        on_read(reader);
    }
}

static void on_log_changed(void *context)
{
    const struct container_reader *reader = context;
    reader->setting->lines(reader->setting->context);
}

static void on_doubt(void *context)
{
    const struct container_reader *reader = context;
    if (reader->setting->doubt)
        reader->setting->doubt(reader->setting->context);
}

static void set_ending(struct container_reader *reader, const struct ending *ending)
{
    char *reason = mem_strdup(ending->reason), *message = mem_strdup(ending->message);
    free(reader->reason);
    free(reader->message);
    reader->ending = *ending;
    reader->ending.reason = reader->reason = reason;
    reader->ending.message = reader->message = message;
}

static void follow_with_tap(void *context)
{
    struct container_reader *reader = context;
    struct session *session = reader->setting->session;
    if (!reader->running || reader->setting->mode != POD_LOG_FOLLOW || !may_tap(reader))
        return;
    if (tap_must_wait(reader)) {
        mem_replace(&session->status.tap_note, "the tap is off, since this Job shows no ranks");
        timer_start(&reader->tap_check, session->loop, TAP_CHECK, follow_with_tap, reader);
    } else {
        start_tap(reader, NULL);
    }
}

static void take_pod(struct container_reader *reader, const cJSON *pod, bool gone)
{
    const cJSON *state = pod_attempt_state(pod, reader->container, reader->identity.attempt);
    const cJSON *spec = pod_named(json_at(pod, "spec.containers"), reader->container);
    reader->disk_limit = quantity_parse(json_text_or(spec, "resources.limits.ephemeral-storage", ""));
    reader->running = !gone && json_at(state, "running");
    if (!reader->placed && (json_at(state, "running") || json_at(state, "terminated"))) {
        recorder_save_placement(&reader->setting->recorder, reader->folder, pod, reader->container);
        reader->placed = true;
    }
    reader->launches_ranks = pod_launches_ranks(pod_container(pod, reader->container, &(struct error){0}));
    follow_with_tap(reader);
}

struct container_reader *container_reader_new(struct reader_setting *setting, const struct recorded_container *found,
                                              char *folder, const cJSON *pod)
{
    struct container_reader *reader = mem_alloc(sizeof *reader);
    *reader = (struct container_reader){.setting = setting,
                                        .identity = found->identity,
                                        .pod = mem_strdup(found->identity.pod),
                                        .pod_uid = mem_strdup(found->pod_uid),
                                        .container = mem_strdup(found->identity.container),
                                        .pod_created = found->created,
                                        .folder = folder};
    const struct stream_identity *identity = &reader->identity;
    reader->identity.pod = reader->pod;
    reader->identity.container = reader->container;
    if (pod_index(pod) >= 0) {
        reader->identity.indexed = true;
        reader->identity.index = pod_index(pod);
    }
    set_ending(reader, &found->ending);
    int fd = recorder_open_log(&setting->recorder, folder);
    reader->stream = setting->session ? session_add_stream(setting->session, identity, fd) : stream_new(fd);
    bool ended = !pod || pod_attempt_ending(pod, reader->container, identity->attempt, &(struct ending){0});
    if (!pod || (ended && found->whole)) {
        reader->state = READER_READ;
        reader->whole = found->whole;
        reader->ending_saved = true;
    } else {
        struct pod_log_spec spec = {.kube = setting->kube,
                                    .stream = reader->stream,
                                    .container = reader->container,
                                    .attempt = identity->attempt,
                                    .mode = setting->mode,
                                    .changed = on_log_changed,
                                    .doubt = on_doubt,
                                    .done = on_log_done,
                                    .context = reader};
        reader->log = pod_log_start(&spec, pod);
    }
    if (ended)
        add_recorded_files(reader);
    if (pod)
        take_pod(reader, pod, false);
    return reader;
}

void container_reader_update(struct container_reader *reader, const cJSON *pod, bool gone)
{
    if (reader->state != READER_READING)
        return;
    pod_log_update(reader->log, pod);
    if (gone)
        pod_log_update(reader->log, NULL);
    take_pod(reader, pod, gone);
}

static void stop_log(struct container_reader *reader)
{
    pod_log_free(reader->log);
    reader->log = NULL;
}

void container_reader_settle(struct container_reader *reader, const struct ending *ending)
{
    if (reader->state == READER_READING)
        pod_log_stop(reader->log);
    stop_tap(reader);
    reader->state = READER_SETTLED;
    set_ending(reader, ending);
    if (reader->setting->session && ending->known)
        session_end_stream(reader->setting->session, reader->stream, &reader->ending);
}

/* The ending goes last, because it tells a later attach that the log is all there. */
bool container_reader_save(struct container_reader *reader, bool retry)
{
    if (retry && reader->log && reader->stream->write_error)
        pod_log_flush(reader->log);
    if (reader->stream->unsaved.length)
        return false;
    if (reader->state == READER_SETTLED) {
        if (reader->ending.known && !reader->ending_saved)
            recorder_save_ending(&reader->setting->recorder, reader->folder, &reader->ending, reader->whole);
        reader->ending_saved = true;
        stop_log(reader);
    }
    return true;
}

static void note_loss(const struct container_reader *reader)
{
    const struct stream *stream = reader->stream;
    size_t lines = 0;
    for (size_t at = 0; at < stream->unsaved.length; at++)
        lines += stream->unsaved.data[at] == '\n';
    recorder_note_loss(mem_printf("the last %zu line%s of %s could not be saved in run/%s: %s. Attach again while the "
                                  "pod exists to record %s.",
                                  lines, lines == 1 ? "" : "s", reader->pod, reader->setting->recorder.id,
                                  stream->write_error ? strerror(stream->write_error) : "another rftop held its log",
                                  lines == 1 ? "it" : "them"));
}

void container_reader_free(struct container_reader *reader)
{
    /* A save before a deletion fails outright instead. */
    if (!container_reader_save(reader, true) && reader->folder && reader->setting->mode != POD_LOG_LAST_CHANCE)
        note_loss(reader);
    stop_tap(reader);
    stop_log(reader);
    if (!reader->setting->session)
        stream_free(reader->stream);
    char *texts[] = {reader->pod,  reader->pod_uid, reader->container, reader->folder,
                     reader->lost, reader->reason,  reader->message};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        free(texts[at]);
    free(reader);
}
