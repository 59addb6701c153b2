#include "store/recorder.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/redact.h"
#include "kube/pod.h"
#include "store/recording.h"

static void add_name(struct buf *id, const char *name, size_t most)
{
    buf_add_char(id, '-');
    for (size_t at = 0; name[at] && at < most; at++)
        buf_add_char(id, isalnum((unsigned char)name[at]) && !(name[at] & 0x80) ? name[at] : '-');
}

/* It follows from the pod alone, so that every attach finds the same one, and it sorts by time. */
static char *choose_id(const cJSON *object, const char *container, int attempt)
{
    struct buf id = {0};
    struct timestamp_text created = timestamp_format_seconds(pod_time(object, "metadata.creationTimestamp"));
    for (const char *at = created.text; *at; at++)
        if (isdigit((unsigned char)*at) || *at == 'T')
            buf_add_char(&id, *at == 'T' ? '-' : *at);
    add_name(&id, json_text_or(object, "metadata.name", ""), 128);
    if (container && !text_equal(container, json_text(pod_default_container(object), "name")))
        add_name(&id, container, 63);
    if (attempt)
        buf_printf(&id, "-restart%d", attempt);
    struct recording *other = recording_open(id.data, &(struct error){0});
    const char *uid = json_text_or(object, "metadata.uid", "");
    if (other && !text_equal(other->pod ? other->pod_uid : other->job_uid, uid))
        add_name(&id, uid, 8);
    recording_close(other);
    return buf_take(&id);
}

static int open_file(const struct recorder *recorder, const char *name, struct error *error)
{
    char *path = mem_printf("%s/%s", recorder->directory, name);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        error_format(error, STATUS_FAILED, "cannot write %s: %s. Check the directory's permissions and free space.",
                     path, strerror(errno));
    free(path);
    return fd;
}

static bool has_file(const struct recorder *recorder, const char *name)
{
    char *path = mem_printf("%s/%s", recorder->directory, name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

bool recorder_flush(struct recorder *recorder)
{
    if (!recorder->directory)
        return false;
    recorder->error = (struct error){0};
    while (recorder->pending.count && !recorder->error.status) {
        struct recorder_file file = recorder->pending.items[0];
        char *path = mem_printf("%s/%s", recorder->directory, file.name);
        if (file_write(path, file.text, strlen(file.text), 0600, &recorder->error)) {
            free(file.text);
            vec_remove(&recorder->pending, 0);
        }
        free(path);
    }
    return !recorder->error.status;
}

static void save(struct recorder *recorder, const char *name, const cJSON *tree)
{
    char *text = recorder->directory ? cJSON_Print(tree) : NULL;
    if (!text)
        return;
    vec_push(&recorder->pending, (struct recorder_file){name, mem_printf("%s\n", text)});
    cJSON_free(text);
    recorder_flush(recorder);
}

static void add_time(cJSON *object, const char *name, nanos time)
{
    struct timestamp_text text = timestamp_format_seconds(time);
    json_add_text(object, name, time ? text.text : NULL);
}

static void save_facts(struct recorder *recorder, const struct kube *kube, const cJSON *job, const cJSON *pod,
                       const char *container, int attempt)
{
    const cJSON *owner = job ? json_at(job, "metadata") : pod_owner(pod);
    int ranks = pod_spec_ranks(pod_container(pod, container, &(struct error){0}));
    cJSON *facts = cJSON_CreateObject();
    json_add_number(facts, "format", RECORDING_FORMAT);
    json_add_text(facts, "context", kube_context(kube));
    json_add_text(facts, "server", kube_server(kube));
    json_add_text(facts, "namespace", kube_namespace(kube));
    json_add_text(facts, "job", json_text(owner, "name"));
    json_add_text(facts, "job_uid", json_text(owner, "uid"));
    json_add_text(facts, "pod", json_text(pod, "metadata.name"));
    json_add_text(facts, "pod_uid", json_text(pod, "metadata.uid"));
    json_add_text(facts, "container", container);
    json_add_number(facts, "attempt", attempt);
    add_time(facts, "created", pod_time(pod ? pod : job, "metadata.creationTimestamp"));
    json_add_number(facts, "spec_ranks", ranks ? (double)ranks : (double)NAN);
    save(recorder, RECORDING_FACTS, facts);
    cJSON_Delete(facts);
}

static int open_log(struct recorder *recorder)
{
    if (!file_make_directories(recorder->directory, 0700, &recorder->error))
        return -1;
    recorder->lock = open_file(recorder, RECORDING_LOCK, &recorder->error);
    if (recorder->lock < 0)
        return -1;
    flock(recorder->lock, LOCK_SH); /* it is held exclusively only for an instant, to ask whether it is in use */
    int fd = open_file(recorder, RECORDING_LOG, &recorder->error);
    if (fd < 0)
        close(recorder->lock);
    return fd;
}

static bool is_newer_format(const struct recorder *recorder)
{
    char *path = mem_printf("%s/" RECORDING_FACTS, recorder->directory);
    cJSON *facts = json_load(path, &(struct error){0});
    bool newer = json_int_or(facts, "format", 0) > RECORDING_FORMAT;
    cJSON_Delete(facts);
    free(path);
    return newer;
}

int recorder_open(struct recorder *recorder, const struct kube *kube, const cJSON *job, const cJSON *pod,
                  const char *container, int attempt)
{
    struct error unreadable = {0};
    recorder->id = choose_id(pod ? pod : job, container, attempt);
    recorder->directory = recording_directory(recorder->id);
    struct recording *earlier = recording_open(recorder->id, &unreadable);
    if (!earlier && is_newer_format(recorder))
        recorder->error = unreadable;
    int fd = recorder->error.status ? -1 : open_log(recorder);
    if (fd < 0) {
        mem_replace(&recorder->id, NULL);
        mem_replace(&recorder->directory, NULL);
        fd = file_temporary();
    } else if (!earlier) {
        save_facts(recorder, kube, job, pod, container, attempt);
    }
    recorder->whole = recorder->id && earlier && earlier->whole;
    recording_close(earlier);
    if (job)
        recorder_save_job(recorder, job);
    return fd >= 0 ? fd : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

void recorder_save_job(struct recorder *recorder, const cJSON *job)
{
    if (recorder->directory && !has_file(recorder, RECORDING_MANIFEST))
        save(recorder, RECORDING_MANIFEST, job);
}

void recorder_save_volumes(struct recorder *recorder, const cJSON *mapping)
{
    const cJSON *mount;
    cJSON_ArrayForEach (mount, mapping)
        if (json_text(mount, "problem") && recorder->directory && has_file(recorder, RECORDING_VOLUMES))
            return;
    save(recorder, RECORDING_VOLUMES, mapping);
}

void recorder_save_ending(struct recorder *recorder, const struct ending *ending, bool whole)
{
    struct recording *saved = recorder->id ? recording_open(recorder->id, &(struct error){0}) : NULL;
    bool settled = saved && saved->whole; /* by another rftop, which saw no less than this one */
    recording_close(saved);
    if (settled)
        return;
    cJSON *end = cJSON_CreateObject();
    struct buf message = {0};
    if (ending->message) /* it can be the end of the log */
        redact_add_safe(&message, slice_of(ending->message));
    json_add_text(end, "reason", ending->reason);
    json_add_text(end, "message", message.data);
    json_add_number(end, "exit_code", ending->exit_code >= 0 ? (double)ending->exit_code : (double)NAN);
    add_time(end, "time", ending->time);
    cJSON_AddBoolToObject(end, "never_started", ending->never_started);
    cJSON_AddBoolToObject(end, "deleted", ending->deleted);
    cJSON_AddBoolToObject(end, "log_complete", whole);
    save(recorder, RECORDING_ENDING, end);
    cJSON_Delete(end);
    buf_free(&message);
}

void recorder_close(struct recorder *recorder)
{
    recorder_flush(recorder);
    if (recorder->directory)
        close(recorder->lock);
    vec_each (file, &recorder->pending)
        free(file->text);
    vec_free(&recorder->pending);
    free(recorder->id);
    free(recorder->directory);
    *recorder = (struct recorder){0};
}
