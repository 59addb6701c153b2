#include "store/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/redact.h"
#include "kube/job.h"
#include "kube/pod.h"

static strings losses;

/* ---- Which recording ---- */

/* It follows from the pod or the Job alone, so that every attach finds the same one, and it sorts by time. `shape` is
 * the pod, or the Job's template. */
static char *choose_id(const cJSON *object, const cJSON *shape, const char *container, int attempt)
{
    struct buf id = {0};
    recording_id_add_time(&id, pod_time(object, "metadata.creationTimestamp"));
    recording_id_add_name(&id, json_text_or(object, "metadata.name", ""), 128);
    if (container && !text_equal(container, json_text(pod_default_container(shape), "name")))
        recording_id_add_name(&id, container, 63);
    if (attempt)
        buf_printf(&id, "-restart%d", attempt);
    struct recording *other = recording_open(id.data, &(struct error){0});
    const char *uid = json_text_or(object, "metadata.uid", "");
    if (other && !text_equal(object == shape ? other->pod_uid : other->job_uid, uid))
        recording_id_add_name(&id, uid, 8);
    recording_close(other);
    return buf_take(&id);
}

/* Format 1 kept a Job of several pods under the name of the one that it followed. That recording grows into the whole
 * Job's, so that what only it still has is kept, and the run is listed once. Returns NULL if there is none. */
static char *find_earlier_id(const cJSON *job, const char *container)
{
    strings ids = {0};
    struct buf earliest = {0};
    char *found = NULL;
    recording_id_add_time(&earliest, pod_time(job, "metadata.creationTimestamp"));
    recording_list(&ids);
    for (size_t at = ids.count; at-- > 0 && strcmp(ids.items[at], earliest.data) > 0;) {
        struct recording *each = recording_open(ids.items[at], &(struct error){0});
        if (each && text_equal(each->job_uid, json_text_or(job, "metadata.uid", "")) &&
            text_equal(each->container, container) && (!found || each->scope == RECORDING_OF_JOB))
            mem_replace(&found, each->id);
        recording_close(each);
    }
    strings_free(&ids);
    buf_free(&earliest);
    return found;
}

static char *choose_job_id(const cJSON *job, const char *container)
{
    char *id = choose_id(job, json_at(job, "spec.template"), container, 0), *directory = recording_directory(id);
    char *earlier = access(directory, F_OK) == 0 ? NULL : find_earlier_id(job, container);
    free(directory);
    free(earlier ? id : NULL);
    return earlier ? earlier : id;
}

/* ---- Its files ---- */

static int open_file(const char *folder, const char *name, struct error *error)
{
    char *path = mem_printf("%s/%s", folder, name);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        error_format(error, STATUS_FAILED, "cannot write %s: %s. Check the directory's permissions and free space.",
                     path, strerror(errno));
    free(path);
    return fd;
}

static bool has_file(const char *folder, const char *name)
{
    char *path = mem_printf("%s/%s", folder, name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

bool recorder_flush(struct recorder *recorder)
{
    if (!recorder->directory)
        return false;
    /* Another process holds it alone only for an instant, to ask whether it is in use. */
    recorder->locked = recorder->locked || flock(recorder->lock, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    recorder->error = recorder->lasting;
    while (recorder->pending.count) {
        struct recorder_file file = recorder->pending.items[0];
        if (!file_write(file.path, file.text, strlen(file.text), 0600, &recorder->error))
            break;
        free(file.path);
        free(file.text);
        vec_remove(&recorder->pending, 0);
    }
    return !recorder->error.status;
}

static void save(struct recorder *recorder, const char *folder, const char *name, const cJSON *tree)
{
    char *text = folder ? cJSON_Print(tree) : NULL;
    if (!text)
        return;
    vec_push(&recorder->pending, (struct recorder_file){mem_printf("%s/%s", folder, name), mem_printf("%s\n", text)});
    cJSON_free(text);
    recorder_flush(recorder);
}

static void add_time(cJSON *object, const char *name, nanos time)
{
    struct timestamp_text text = timestamp_format_seconds(time);
    json_add_text(object, name, time ? text.text : NULL);
}

static void add_count(cJSON *object, const char *name, int count)
{
    json_add_number(object, name, count ? (double)count : (double)NAN);
}

/* With no pod, `object` is the Job and `shape` its template. */
static void add_container_facts(cJSON *facts, const cJSON *object, const cJSON *shape, const char *container,
                                int attempt)
{
    const cJSON *pod = object == shape ? object : NULL;
    struct launch_size size = pod_launch_size(pod_container(shape, container, &(struct error){0}));
    json_add_text(facts, "pod", json_text(pod, "metadata.name"));
    json_add_text(facts, "pod_uid", json_text(pod, "metadata.uid"));
    json_add_number(facts, "index", pod_index(pod) >= 0 ? (double)pod_index(pod) : (double)NAN);
    json_add_text(facts, "container", container);
    json_add_number(facts, "attempt", attempt);
    add_time(facts, "created", pod_time(object, "metadata.creationTimestamp"));
    add_count(facts, "spec_ranks", size.nodes == 1 ? size.ranks_per_node : 0);
    add_count(facts, "spec_nodes", size.nodes);
    add_count(facts, "spec_ranks_per_node", size.ranks_per_node);
}

static cJSON *new_facts(const struct kube *kube, const cJSON *job, const cJSON *pod)
{
    const cJSON *owner = job ? json_at(job, "metadata") : pod_owner(pod);
    const cJSON *sweep = cJSON_GetObjectItemCaseSensitive(json_at(job, "metadata.labels"), RECORDING_SWEEP_LABEL);
    cJSON *facts = cJSON_CreateObject();
    json_add_number(facts, "format", RECORDING_FORMAT);
    json_add_text(facts, "scope", job_has_several_pods(job) ? "job" : "pod");
    json_add_text(facts, "context", kube_context(kube));
    json_add_text(facts, "server", kube_server(kube));
    json_add_text(facts, "namespace", kube_namespace(kube));
    json_add_text(facts, "job", json_text(owner, "name"));
    json_add_text(facts, "job_uid", json_text(owner, "uid"));
    json_add_text(facts, "sweep", cJSON_GetStringValue(sweep));
    return facts;
}

static bool make_directory(struct recorder *recorder, const cJSON *facts)
{
    if (json_int_or(facts, "format", 0) > RECORDING_FORMAT)
        return recording_open(recorder->id, &recorder->error); /* which says so */
    if (!file_make_directories(recorder->directory, 0700, &recorder->error))
        return false;
    recorder->lock = open_file(recorder->directory, RECORDING_LOCK, &recorder->error);
    return recorder->lock >= 0;
}

void recorder_open(struct recorder *recorder, const struct kube *kube, const cJSON *job, const cJSON *pod,
                   const char *container, int attempt)
{
    bool of_job = job_has_several_pods(job);
    const cJSON *object = pod && !of_job ? pod : job, *shape = object == pod ? pod : json_at(job, "spec.template");
    recorder->id = of_job ? choose_job_id(job, container) : choose_id(object, shape, container, attempt);
    recorder->directory = recording_directory(recorder->id);
    cJSON *facts = recording_load(recorder->directory, RECORDING_FACTS);
    if (!make_directory(recorder, facts)) {
        mem_replace(&recorder->id, NULL);
        mem_replace(&recorder->directory, NULL);
    } else if (json_int_or(facts, "format", 0) < 1) {
        cJSON_Delete(facts);
        facts = new_facts(kube, job, pod);
        add_container_facts(facts, object, shape, container, of_job ? 0 : attempt);
        if (!of_job) /* before the facts, so that whoever finds the recording finds its log */
            close(recorder_open_log(recorder, recorder->directory));
        save(recorder, recorder->directory, RECORDING_FACTS, facts);
    } else if (of_job && !text_equal(json_text(facts, "scope"), "job")) {
        json_set(facts, "format", cJSON_CreateNumber(RECORDING_FORMAT));
        json_set(facts, "scope", cJSON_CreateString("job"));
        save(recorder, recorder->directory, RECORDING_FACTS, facts);
    }
    cJSON_Delete(facts);
    if (job && recorder->directory && !has_file(recorder->directory, RECORDING_MANIFEST))
        save(recorder, recorder->directory, RECORDING_MANIFEST, job);
    recorder_flush(recorder);
}

char *recorder_add_container(struct recorder *recorder, const cJSON *pod, const struct stream_identity *identity)
{
    if (!recorder->directory)
        return NULL;
    struct buf pod_name = {0}, name = {0};
    recording_id_add_name(&pod_name, json_text_or(pod, "metadata.name", ""), 128);
    recording_id_add_name(&name, identity->container, 63);
    char *folder = mem_printf("%s/" RECORDING_CONTAINERS "/%s.%s.%d", recorder->directory, pod_name.data + 1,
                              name.data + 1, identity->attempt);
    buf_free(&pod_name);
    buf_free(&name);
    if (!file_make_directories(folder, 0700, &recorder->lasting)) {
        recorder->error = recorder->lasting;
        free(folder);
        return NULL;
    }
    if (!has_file(folder, RECORDING_CONTAINER_FACTS)) {
        cJSON *facts = cJSON_CreateObject();
        add_container_facts(facts, pod, pod, identity->container, identity->attempt);
        json_add_text(facts, "role", recording_role_names[identity->container_role]);
        close(recorder_open_log(recorder, folder));
        save(recorder, folder, RECORDING_CONTAINER_FACTS, facts);
        cJSON_Delete(facts);
    }
    return folder;
}

int recorder_open_log(struct recorder *recorder, const char *folder)
{
    int fd = folder ? open_file(folder, RECORDING_LOG, &recorder->lasting) : -1;
    if (folder && fd < 0)
        recorder->error = recorder->lasting;
    if (fd < 0)
        fd = file_temporary();
    return fd >= 0 ? fd : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

void recorder_save_placement(struct recorder *recorder, const char *folder, const cJSON *pod, const char *container)
{
    const char *name = text_equal(folder, recorder->directory) ? RECORDING_FACTS : RECORDING_CONTAINER_FACTS;
    cJSON *facts = folder ? recording_load(folder, name) : NULL;
    if (cJSON_IsObject(facts) && !json_at(facts, "image_id")) {
        json_add_text(facts, "node", json_text(pod, "spec.nodeName"));
        json_add_text(facts, "image_id", json_text(pod_container_status(pod, container), "imageID"));
        if (pod_index(pod) >= 0) /* format 1 did not keep it */
            json_set(facts, "index", cJSON_CreateNumber(pod_index(pod)));
        save(recorder, folder, name, facts);
    }
    cJSON_Delete(facts);
}

void recorder_save_volumes(struct recorder *recorder, const cJSON *mapping)
{
    const cJSON *mount;
    cJSON_ArrayForEach (mount, mapping)
        if (json_text(mount, "problem") && recorder->directory && has_file(recorder->directory, RECORDING_VOLUMES))
            return;
    save(recorder, recorder->directory, RECORDING_VOLUMES, mapping);
}

/* It can be the end of a log. */
static void add_message(cJSON *object, const char *message)
{
    struct buf safe = {0};
    if (message)
        redact_add_safe(&safe, slice_of(message));
    json_add_text(object, "message", safe.data);
    buf_free(&safe);
}

void recorder_save_ending(struct recorder *recorder, const char *folder, const struct ending *ending, bool whole)
{
    cJSON *end = folder ? recording_load(folder, RECORDING_ENDING) : NULL;
    bool settled = json_true(end, "log_complete"); /* by another rftop, which saw no less than this one */
    cJSON_Delete(end);
    if (settled)
        return;
    end = cJSON_CreateObject();
    json_add_text(end, "reason", ending->reason);
    add_message(end, ending->message);
    json_add_number(end, "exit_code", ending->exit_code >= 0 ? (double)ending->exit_code : (double)NAN);
    add_time(end, "time", ending->time);
    cJSON_AddBoolToObject(end, "never_started", ending->never_started);
    cJSON_AddBoolToObject(end, "deleted", ending->deleted);
    cJSON_AddBoolToObject(end, "log_complete", whole);
    save(recorder, folder, RECORDING_ENDING, end);
    cJSON_Delete(end);
}

static int finality(enum job_status status, bool whole)
{
    return (status == JOB_STATUS_COMPLETE || status == JOB_STATUS_FAILED ? 4 : 2 * (status == JOB_STATUS_VANISHED)) +
           whole;
}

void recorder_save_job_status(struct recorder *recorder, const struct job_condition *condition, bool whole)
{
    if (!recorder->directory)
        return;
    cJSON *status = cJSON_CreateObject(), *saved = NULL;
    json_add_text(status, "status", recording_job_status_names[condition->status]);
    json_add_text(status, "reason", condition->reason);
    add_message(status, condition->message);
    add_time(status, "time", condition->time);
    cJSON_AddBoolToObject(status, "logs_complete", whole);
    char *text = cJSON_PrintUnformatted(status);
    if (!text_equal(text, recorder->job_status)) {
        mem_replace(&recorder->job_status, text);
        saved = recording_load(recorder->directory, RECORDING_JOB_STATUS);
        if (!cJSON_Compare(saved, status, true) &&
            finality(condition->status, whole) >=
                finality(recording_read_job_status(saved).status, json_true(saved, "logs_complete")))
            save(recorder, recorder->directory, RECORDING_JOB_STATUS, status);
    }
    cJSON_free(text);
    cJSON_Delete(saved);
    cJSON_Delete(status);
}

void recorder_close(struct recorder *recorder)
{
    recorder_flush(recorder);
    if (recorder->directory)
        close(recorder->lock);
    if (recorder->pending.count)
        recorder_note_loss(mem_printf("run/%s lacks %zu of its files: %s", recorder->id, recorder->pending.count,
                                      recorder->error.message));
    vec_each (file, &recorder->pending) {
        free(file->path);
        free(file->text);
    }
    vec_free(&recorder->pending);
    free(recorder->id);
    free(recorder->directory);
    free(recorder->job_status);
    *recorder = (struct recorder){0};
}

void recorder_note_loss(char *sentence)
{
    vec_push(&losses, sentence);
}

strings recorder_take_losses(void)
{
    strings taken = losses;
    losses = (strings){0};
    return taken;
}
