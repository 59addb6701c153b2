#include "store/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "kube/pod.h"

#define FOLDER "runs"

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

static cJSON *load(const struct recording *recording, const char *name, struct error *error)
{
    char *path = recording_path(recording, name);
    cJSON *tree = json_load(path, error);
    free(path);
    return tree;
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

static void read_fields(struct recording *recording)
{
    const cJSON *facts = recording->facts, *end = recording->end;
    recording->context = json_text(facts, "context");
    recording->server = json_text(facts, "server");
    recording->namespace = json_text(facts, "namespace");
    recording->job = json_text(facts, "job");
    recording->job_uid = json_text(facts, "job_uid");
    recording->pod = json_text(facts, "pod");
    recording->pod_uid = json_text(facts, "pod_uid");
    recording->container = json_text(facts, "container");
    recording->created = pod_time(facts, "created");
    recording->spec_ranks = MIN_OF(MAX_OF(json_int_or(facts, "spec_ranks", 0), 0), RUN_MAX_RANKS);
    recording->whole = json_true(end, "log_complete");
    recording->ending = (struct ending){.known = cJSON_IsObject(end),
                                        .never_started = json_true(end, "never_started"),
                                        .deleted = json_true(end, "deleted"),
                                        .exit_code = json_int_or(end, "exit_code", -1),
                                        .reason = json_text(end, "reason"),
                                        .message = json_text(end, "message"),
                                        .time = pod_time(end, "time")};
}

struct recording *recording_open(const char *id, struct error *error)
{
    struct recording *recording = mem_alloc(sizeof *recording);
    struct error why = {0};
    recording->id = mem_strdup(id);
    recording->directory = recording_directory(id);
    recording->facts = load(recording, RECORDING_FACTS, &why);
    int format = json_int_or(recording->facts, "format", 0);
    if (format >= 1 && format <= RECORDING_FORMAT) {
        recording->end = load(recording, RECORDING_ENDING, &why);
        read_fields(recording);
        return recording;
    }
    if (format > RECORDING_FORMAT)
        error_format(error, STATUS_USAGE, "run/%s is in format %d, and this rftop reads up to %d. Use a newer rftop.",
                     id, format, RECORDING_FORMAT);
    else
        error_format(error, STATUS_USAGE,
                     "run/%s has no readable " RECORDING_FACTS ". Its log can still be opened as a file: %s/%s", id,
                     recording->directory, RECORDING_LOG);
    recording_close(recording);
    return NULL;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    cJSON_Delete(recording->facts);
    cJSON_Delete(recording->end);
    free(recording->id);
    free(recording->directory);
    free(recording);
}

char *recording_find_id(const char *name, struct error *error)
{
    enum { MOST_SHOWN = 4 };
    strings ids = {0};
    struct buf shown = {0};
    size_t matches = 0;
    const char *found = NULL;
    recording_list(&ids);
    for (size_t at = ids.count; *name && at-- > 0;) {
        bool exact = text_equal(ids.items[at], name) || text_equal(name, "last");
        if (!exact && !strstr(ids.items[at], name))
            continue;
        found = ids.items[at];
        matches = exact ? 1 : matches + 1;
        if (exact)
            break;
        if (matches <= MOST_SHOWN)
            buf_printf(&shown, "%s%s", shown.length ? ", " : "", found);
    }
    if (matches > 1)
        error_format(error, STATUS_USAGE, "run/%s matches %zu recordings (%s%s). Give more of the ID.", name, matches,
                     buf_text(&shown), matches > MOST_SHOWN ? ", ..." : "");
    else if (!ids.count)
        error_format(error, STATUS_USAGE, "there are no recordings yet. `rftop job/NAME` makes one.");
    else if (!found)
        error_format(error, STATUS_USAGE, "no recording matches run/%s. `rftop runs` lists them.", name);
    char *id = matches == 1 ? mem_strdup(found) : NULL;
    strings_free(&ids);
    buf_free(&shown);
    return id;
}

struct recording *recording_find(const char *name, struct error *error)
{
    char *id = recording_find_id(name, error);
    struct recording *recording = id ? recording_open(id, error) : NULL;
    free(id);
    return recording;
}

struct recording *recording_find_newest(const char *context, const char *server, const char *namespace, const char *job,
                                        const char *pod)
{
    strings ids = {0};
    struct recording *found = NULL;
    recording_list(&ids);
    for (size_t at = ids.count; !found && at-- > 0;) {
        struct recording *each = recording_open(ids.items[at], &(struct error){0});
        if (each && text_equal(each->context, context) && (!each->server || text_equal(each->server, server)) &&
            text_equal(each->namespace, namespace) && (job ? text_equal(each->job, job) : text_equal(each->pod, pod)))
            found = each;
        else
            recording_close(each);
    }
    strings_free(&ids);
    return found;
}

cJSON *recording_manifest(const struct recording *recording, struct error *error)
{
    cJSON *job = load(recording, RECORDING_MANIFEST, error);
    if (!job)
        error_prefix(error, "run/%s holds no Job", recording->id);
    return job;
}

cJSON *recording_volumes(const struct recording *recording)
{
    return load(recording, RECORDING_VOLUMES, &(struct error){0});
}

static uint64_t size_of_files(const char *directory)
{
    strings names = {0};
    uint64_t size = 0;
    file_list(directory, &names, &(struct error){0});
    vec_each (name, &names) {
        struct stat found;
        char *path = mem_printf("%s/%s", directory, *name);
        if (!text_starts(*name, RECORDING_SUMMARY) && lstat(path, &found) == 0 && S_ISREG(found.st_mode))
            size += (uint64_t)found.st_size;
        free(path);
    }
    strings_free(&names);
    return size;
}

uint64_t recording_size(const char *id)
{
    char *directory = recording_directory(id), *passes = mem_printf("%s/passes", directory);
    uint64_t size = size_of_files(directory) + size_of_files(passes);
    free(directory);
    free(passes);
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

static int remove_one(const char *path, const struct stat *found, int kind, struct FTW *place)
{
    (void)found, (void)kind, (void)place;
    return remove(path);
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
    else if (nftw(directory, remove_one, 4, FTW_DEPTH | FTW_PHYS) != 0)
        ok =
            error_set(error, STATUS_FAILED, "cannot remove %s: %s. Check its permissions.", directory, strerror(errno));
    free(directory);
    return ok;
}
