#include "store/recording.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/diagnosis.h"
#include "base/file.h"
#include "kube/pod.h"

#define FOLDER "runs"

const char *const recording_role_names[] = {
    [CONTAINER_BENCHMARK] = "benchmark", [CONTAINER_INIT] = "init", [CONTAINER_SIDECAR] = "sidecar", NULL};
const char *const recording_job_status_names[] = {[JOB_STATUS_UNTOLD] = "unknown",
                                                  [JOB_STATUS_ACTIVE] = "active",
                                                  [JOB_STATUS_SUSPENDED] = "suspended",
                                                  [JOB_STATUS_COMPLETE] = "complete",
                                                  [JOB_STATUS_FAILED] = "failed",
                                                  [JOB_STATUS_VANISHED] = "vanished",
                                                  NULL};

/* A name that is not listed counts as the first. */
static int find_name(const char *const *names, const char *name)
{
    for (int at = 0; names[at]; at++)
        if (text_equal(names[at], name))
            return at;
    return 0;
}

char *recording_directory(const char *id)
{
    char *name = mem_printf(FOLDER "/%s", id), *path = file_state_path(name);
    free(name);
    return path;
}

char *recording_path(const struct recording *recording, const char *name)
{
    return mem_printf("%s/%s", recording->directory, name);
}

static cJSON *load(const char *directory, const char *name, struct error *error)
{
    char *path = mem_printf("%s/%s", directory, name);
    cJSON *tree = json_load(path, error);
    free(path);
    return tree;
}

cJSON *recording_load(const char *directory, const char *name)
{
    return load(directory, name, &(struct error){0});
}

void recording_list(strings *ids)
{
    strings names = {0};
    char *folder = file_state_path(FOLDER);
    file_list(folder, &names, &(struct error){0});
    vec_each (name, &names) {
        struct stat found;
        char *path = recording_directory(*name);
        if (lstat(path, &found) == 0 && S_ISDIR(found.st_mode))
            strings_add(ids, *name);
        free(path);
    }
    strings_free(&names);
    free(folder);
}

static struct ending read_ending(const cJSON *end)
{
    return (struct ending){.known = cJSON_IsObject(end),
                           .never_started = json_true(end, "never_started"),
                           .deleted = json_true(end, "deleted"),
                           .exit_code = json_int_or(end, "exit_code", -1),
                           .reason = json_text(end, "reason"),
                           .message = json_text(end, "message"),
                           .time = pod_time(end, "time")};
}

struct job_condition recording_read_job_status(const cJSON *saved)
{
    return (struct job_condition){(enum job_status)find_name(recording_job_status_names, json_text(saved, "status")),
                                  json_text(saved, "reason"), json_text(saved, "message"), pod_time(saved, "time")};
}

void recording_explain_ending(const struct recording *recording, struct ending *ending)
{
    const struct recording_stop *stop = &recording->stop;
    if (!stop->how || (ending->known && (!ending->deleted || (ending->time && ending->time < stop->time))))
        return;
    if (!ending->known)
        *ending = (struct ending){.known = true, .deleted = true, .exit_code = -1, .time = stop->time};
    ending->reason = text_equal(stop->how, "replaced")              ? "Replaced"
                     : text_equal(stop->how, RECORDING_ENDED_EARLY) ? ENDING_EARLY
                     : text_equal(stop->how, RECORDING_MEASURED)    ? ENDING_MEASURED
                                                                    : "Stopped";
    ending->message = stop->reason;
}

static int read_count(const cJSON *facts, const char *name)
{
    return MIN_OF(MAX_OF(json_int_or(facts, name, 0), 0), RUN_MAX_RANKS);
}

static void read_fields(struct recording *recording)
{
    const cJSON *facts = recording->facts;
    const char *scope = json_text(facts, "scope");
    recording->scope = text_equal(scope, "job")      ? RECORDING_OF_JOB
                       : text_equal(scope, "import") ? RECORDING_OF_IMPORT
                                                     : RECORDING_OF_POD;
    recording->context = json_text(facts, "context");
    recording->server = json_text(facts, "server");
    recording->namespace = json_text(facts, "namespace");
    recording->job = json_text(facts, "job");
    recording->job_uid = json_text(facts, "job_uid");
    recording->pod = json_text(facts, "pod");
    recording->pod_uid = json_text(facts, "pod_uid");
    recording->container = json_text(facts, "container");
    recording->sweep = json_text(facts, "sweep");
    recording->imported_from = json_text(facts, "imported_from");
    recording->run_directory = json_text(facts, "run_directory");
    recording->created = pod_time(facts, "created");
    recording->spec_ranks = read_count(facts, "spec_ranks");
    recording->spec_nodes = read_count(facts, "spec_nodes");
    recording->spec_ranks_per_node = read_count(facts, "spec_ranks_per_node");
    recording->ending = read_ending(recording->end);
    recording->condition = recording_read_job_status(recording->job_status);
    recording->whole = recording->scope == RECORDING_OF_JOB
                           ? json_true(recording->job_status, "logs_complete")
                           : recording->scope == RECORDING_OF_IMPORT || json_true(recording->end, "log_complete");
    recording->stop =
        (struct recording_stop){json_text(recording->stopped, "how"), json_text(recording->stopped, "reason"),
                                pod_time(recording->stopped, "time")};
}

/* Takes `directory`. `name` is what the user calls it. */
static struct recording *open_directory(char *directory, const char *name, struct error *error)
{
    struct recording *recording = mem_alloc(sizeof *recording);
    recording->id = mem_strdup(file_base_name(directory));
    recording->directory = directory;
    recording->facts = recording_load(directory, RECORDING_FACTS);
    int format = json_int_or(recording->facts, "format", 0);
    if (format >= 1 && format <= RECORDING_FORMAT) {
        recording->end = recording_load(directory, RECORDING_ENDING);
        recording->job_status = recording_load(directory, RECORDING_JOB_STATUS);
        recording->stopped = recording_load(directory, RECORDING_STOPPED);
        read_fields(recording);
        return recording;
    }
    if (format > RECORDING_FORMAT)
        error_format(error, STATUS_USAGE, "%s is in format %d, and this rftop reads up to %d. Use a newer rftop.", name,
                     format, RECORDING_FORMAT);
    else
        error_format(error, STATUS_USAGE,
                     "%s has no readable " RECORDING_FACTS ". Its log can still be opened as a file: %s/%s", name,
                     directory, RECORDING_LOG);
    recording_close(recording);
    return NULL;
}

struct recording *recording_open(const char *id, struct error *error)
{
    char *name = mem_printf("run/%s", id);
    struct recording *recording = open_directory(recording_directory(id), name, error);
    free(name);
    return recording;
}

bool recording_is_at(const char *path)
{
    cJSON *facts = recording_load(path, RECORDING_FACTS);
    bool found = json_int_or(facts, "format", 0) > 0;
    cJSON_Delete(facts);
    return found;
}

struct recording *recording_open_named(const char *path, const char *name, struct error *error)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return open_directory(mem_strndup(path, length), name, error);
}

struct recording *recording_open_path(const char *path, struct error *error)
{
    return recording_open_named(path, path, error);
}

void recording_id_add_time(struct buf *id, nanos time)
{
    struct timestamp_text stamp = timestamp_format_seconds(time);
    for (const char *at = stamp.text; *at; at++)
        if (isdigit((unsigned char)*at) || *at == 'T')
            buf_add_char(id, *at == 'T' ? '-' : *at);
}

void recording_id_add_name(struct buf *id, const char *name, size_t most)
{
    buf_add_char(id, '-');
    for (size_t at = 0; name[at] && at < most; at++)
        buf_add_char(id, isalnum((unsigned char)name[at]) && !(name[at] & 0x80) ? name[at] : '-');
}

char *recording_usual_id(const struct recording *recording)
{
    struct buf id = {0};
    const char *name = recording->pod && recording->scope != RECORDING_OF_JOB ? recording->pod : recording->job;
    recording_id_add_time(&id, MIN_OF(recording->created, clock_wall())); /* or it would be run/last for ever */
    recording_id_add_name(&id, name ? name : json_text_or(recording->facts, "name", "run"), 128);
    return buf_take(&id);
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    cJSON_Delete(recording->facts);
    cJSON_Delete(recording->end);
    cJSON_Delete(recording->job_status);
    cJSON_Delete(recording->stopped);
    free(recording->id);
    free(recording->directory);
    free(recording);
}

/* ---- Its containers ---- */

static void add_container(recorded_containers *list, const char *directory, const char *facts_name)
{
    cJSON *facts = recording_load(directory, facts_name), *end = recording_load(directory, RECORDING_ENDING);
    int index = json_int_or(facts, "index", -1);
    struct stream_identity identity = {
        .role = STREAM_LOG,
        .pod = json_text(facts, "pod"),
        .container = json_text(facts, "container"),
        .indexed = index >= 0,
        .index = MAX_OF(index, 0),
        .container_role = (enum container_role)find_name(recording_role_names, json_text(facts, "role")),
        .attempt = MAX_OF(json_int_or(facts, "attempt", 0), 0)};
    struct recorded_container container = {.directory = mem_strdup(directory),
                                           .identity = identity,
                                           .pod_uid = json_text(facts, "pod_uid"),
                                           .node = json_text(facts, "node"),
                                           .image_id = json_text(facts, "image_id"),
                                           .created = pod_time(facts, "created"),
                                           .ending = read_ending(end),
                                           .whole = json_true(end, "log_complete"),
                                           .facts = facts,
                                           .end = end};
    vec_push(list, container);
}

static int compare_containers(const void *first, const void *second)
{
    const struct recorded_container *a = first, *b = second;
    const struct stream_identity *one = &a->identity, *other = &b->identity;
    if (one->container_role != other->container_role)
        return one->container_role < other->container_role ? -1 : 1;
    if (one->index != other->index)
        return one->index < other->index ? -1 : 1;
    if (a->created != b->created)
        return a->created < b->created ? -1 : 1;
    int order = strcmp(one->pod ? one->pod : "", other->pod ? other->pod : "");
    if (order)
        return order;
    if (one->attempt != other->attempt)
        return one->attempt < other->attempt ? -1 : 1;
    return strcmp(a->directory, b->directory);
}

void recording_containers(const struct recording *recording, recorded_containers *list)
{
    strings names = {0};
    char *folder = recording_path(recording, RECORDING_CONTAINERS);
    if (recording->pod || recording->scope != RECORDING_OF_JOB)
        add_container(list, recording->directory, RECORDING_FACTS);
    file_list(folder, &names, &(struct error){0});
    for (size_t at = 0; at < names.count; at++) {
        char *directory = mem_printf("%s/%s", folder, names.items[at]);
        char *facts = mem_printf("%s/" RECORDING_CONTAINER_FACTS, directory);
        if (access(facts, F_OK) == 0) /* or its writer has only just made the folder */
            add_container(list, directory, RECORDING_CONTAINER_FACTS);
        free(facts);
        free(directory);
    }
    vec_sort(list, compare_containers);
    strings_free(&names);
    free(folder);
}

void recorded_containers_free(recorded_containers *list)
{
    vec_each (container, list) {
        cJSON_Delete(container->facts);
        cJSON_Delete(container->end);
        free(container->directory);
    }
    vec_free(list);
}

/* ---- Finding one ---- */

bool recording_has_tag(const char *id, const char *tag)
{
    char *directory = recording_directory(id);
    cJSON *notes = recording_load(directory, RECORDING_NOTES);
    const cJSON *tags = json_at(notes, "tags"), *each;
    bool found = false;
    cJSON_ArrayForEach (each, tags)
        found = found || text_equal(json_text(each, ""), tag);
    cJSON_Delete(notes);
    free(directory);
    return found;
}

/* Of several with a tag, the newest. */
static const char *find_named(const strings *ids, const char *name)
{
    size_t back = text_equal(name, "last") ? 1 : text_equal(name, "prev") ? 2 : 0;
    if (back)
        return ids->count >= back ? ids->items[ids->count - back] : NULL;
    vec_each (id, ids)
        if (text_equal(*id, name))
            return *id;
    for (size_t at = ids->count; at-- > 0;)
        if (recording_has_tag(ids->items[at], name))
            return ids->items[at];
    return NULL;
}

char *recording_find_id(const char *name, struct error *error)
{
    enum { MOST_SHOWN = 4 };
    strings ids = {0};
    struct buf shown = {0};
    recording_list(&ids);
    const char *named = find_named(&ids, name), *found = named;
    size_t matches = named != NULL;
    for (size_t at = ids.count; !named && *name && !text_equal(name, "prev") && at-- > 0;) {
        if (!strstr(ids.items[at], name))
            continue;
        found = ids.items[at];
        if (++matches <= MOST_SHOWN)
            buf_printf(&shown, "%s%s", shown.length ? ", " : "", found);
    }
    if (matches > 1)
        error_format(error, STATUS_USAGE, "run/%s matches %zu recordings (%s%s). Give more of the ID.", name, matches,
                     buf_text(&shown), matches > MOST_SHOWN ? ", ..." : "");
    else if (!ids.count)
        error_format(error, STATUS_USAGE, "there are no recordings yet. `rftop job/NAME` makes one.");
    else if (!found && text_equal(name, "prev"))
        error_format(error, STATUS_USAGE, "there is no run/prev, since there is only one recording. It is run/last.");
    else if (!found)
        error_format(error, STATUS_USAGE, "no recording matches run/%s. `rftop runs` lists them.", name);
    char *id = matches == 1 ? mem_strdup(found) : NULL;
    strings_free(&ids);
    buf_free(&shown);
    return id;
}

struct recording *recording_find(const char *name, struct error *error)
{
    /* The index opens thousands by their whole IDs, and must not list the folder for each. */
    struct recording *whole = *name != '.' && !strchr(name, '/') ? recording_open(name, &(struct error){0}) : NULL;
    if (whole)
        return whole;
    char *id = recording_find_id(name, error);
    struct recording *recording = id ? recording_open(id, error) : NULL;
    free(id);
    return recording;
}

static bool has_pod(const struct recording *recording, const char *pod)
{
    recorded_containers containers = {0};
    bool found = text_equal(recording->pod, pod);
    if (!found && recording->scope == RECORDING_OF_JOB)
        recording_containers(recording, &containers);
    vec_each (container, &containers)
        found = found || text_equal(container->identity.pod, pod);
    recorded_containers_free(&containers);
    return found;
}

struct recording *recording_find_newest(const char *context, const char *server, const char *namespace, const char *job,
                                        const char *pod)
{
    strings ids = {0};
    struct recording *found = NULL;
    recording_list(&ids);
    for (size_t at = ids.count; !found && at-- > 0;) {
        struct recording *each = recording_open(ids.items[at], &(struct error){0});
        if (each && !each->imported_from && text_equal(each->context, context) &&
            (!each->server || text_equal(each->server, server)) && text_equal(each->namespace, namespace) &&
            (job ? text_equal(each->job, job) : has_pod(each, pod)))
            found = each;
        else
            recording_close(each);
    }
    strings_free(&ids);
    return found;
}

cJSON *recording_manifest(const struct recording *recording, struct error *error)
{
    cJSON *job = load(recording->directory, RECORDING_MANIFEST, error);
    if (!job)
        error_prefix(error, "run/%s holds no Job", recording->id);
    return job;
}

cJSON *recording_volumes(const struct recording *recording)
{
    return recording_load(recording->directory, RECORDING_VOLUMES);
}

/* Three levels down is a container's passes/. */
static uint64_t size_of_files(const char *directory, int levels)
{
    strings names = {0};
    uint64_t size = 0;
    file_list(directory, &names, &(struct error){0});
    vec_each (name, &names) {
        struct stat found;
        char *path = mem_printf("%s/%s", directory, *name);
        if (!text_starts(*name, RECORDING_SUMMARY) && lstat(path, &found) == 0) {
            if (S_ISREG(found.st_mode))
                size += (uint64_t)found.st_size;
            else if (S_ISDIR(found.st_mode) && levels)
                size += size_of_files(path, levels - 1);
        }
        free(path);
    }
    strings_free(&names);
    return size;
}

uint64_t recording_size(const char *id)
{
    char *directory = recording_directory(id);
    uint64_t size = size_of_files(directory, 3);
    free(directory);
    return size;
}

/* Returns the descriptor that holds the lock, or -1. Only another's hold on it sets `busy`. */
static int lock_alone(const char *directory, bool *busy)
{
    char *path = mem_printf("%s/" RECORDING_LOCK, directory);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    *busy = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    free(path);
    return fd;
}

bool recording_in_use(const struct recording *recording)
{
    bool busy;
    int fd = lock_alone(recording->directory, &busy);
    if (fd >= 0)
        close(fd);
    return busy;
}

bool recording_remove(const char *id, struct error *error)
{
    if (!*id || *id == '.' || strchr(id, '/'))
        return error_set(error, STATUS_USAGE, "\"%s\" is not a recording's ID. `rftop runs` lists them.", id);
    bool busy, ok = true;
    char *directory = recording_directory(id);
    int fd = lock_alone(directory, &busy);
    if (fd >= 0) /* first, since NFS keeps an open file's name, and so its directory */
        close(fd);
    if (busy)
        ok = error_set(error, STATUS_FAILED, "run/%s is being recorded. Quit the rftop that is attached to it.", id);
    else if (!file_remove_tree(directory))
        ok =
            error_set(error, STATUS_FAILED, "cannot remove %s: %s. Check its permissions.", directory, strerror(errno));
    free(directory);
    return ok;
}
