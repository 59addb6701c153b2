#include "source/local/run_files.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "parse/rules.h"
#include "session/profile_files.h"
#include "source/local/feed.h"

/* Read after the pass files. The JSON has the MFU at full precision, so it goes before the table's rounded copy. */
static const char *const later_names[] = {"tflops_report.json", "per_neff_mfu.txt", "perneff_breakdown.txt",
                                          "neff_ranking.txt",   "fps_summary.txt",  "throughput.txt",
                                          "accuracy.txt",       "sharpness.txt"};

struct found {
    int fd, distance;
};

struct run_files {
    struct session *session;
    strings names;
    struct found *found; /* beside `names` */
    size_t profile_files;
};

struct run_files *run_files_new(struct session *session)
{
    struct run_files *files = mem_alloc(sizeof *files);
    files->session = session;
    rules_file_names(session->rules, &files->names);
    for (size_t at = 0; at < COUNT_OF(later_names); at++)
        if (!rules_file(session->rules, later_names[at]))
            strings_add(&files->names, later_names[at]);
    files->found = mem_array(files->names.count, sizeof *files->found);
    for (size_t at = 0; at < files->names.count; at++)
        files->found[at] = (struct found){-1, INT32_MAX};
    return files;
}

void run_files_free(struct run_files *files)
{
    if (!files)
        return;
    for (size_t at = 0; at < files->names.count; at++)
        if (files->found[at].fd >= 0)
            close(files->found[at].fd);
    strings_free(&files->names);
    free(files->found);
    free(files);
}

/* Each pass leaves a tflops_report.json of its own. The one that the Job copied to the top goes first, and then the
 * clean pass's. */
static int distance_of(const char *path)
{
    int distance = strstr(path, "warmup") ? 2 : !strstr(path, "clean");
    for (const char *at = path; *at && distance < 1000; at++)
        distance += *at == '/' ? 3 : 0;
    return distance;
}

static struct found *slot_for(const struct run_files *files, const char *path)
{
    for (size_t at = 0; at < files->names.count; at++)
        if (strcasecmp(files->names.items[at], file_base_name(path)) == 0)
            return &files->found[at];
    return NULL;
}

bool run_files_wants(const struct run_files *files, const char *path)
{
    const struct found *slot = slot_for(files, path);
    if (slot)
        return distance_of(path) < slot->distance;
    return profile_file_kind(path) != PROFILE_NONE;
}

void run_files_add(struct run_files *files, const char *path, int fd)
{
    struct found *slot = slot_for(files, path);
    if (!slot) {
        neff_loader_add(session_profile_loader(files->session), profile_file_kind(path), path, fd);
        session_wake(files->session);
        files->profile_files++;
        return;
    }
    if (slot->fd >= 0)
        close(slot->fd);
    *slot = (struct found){fd, distance_of(path)};
}

static void add_file(struct session *session, const char *name, int fd)
{
    char chunk[4096];
    ssize_t got = pread(fd, chunk, sizeof chunk, 0);
    if (got <= 0 || feed_is_needless((struct slice){chunk, (size_t)got})) {
        session_add_pass_file(session, name, fd);
        return;
    }
    struct feed feed = {.stream = session_add_pass_file(session, name, session_spool(session))};
    struct error error = {0};
    for (off_t offset = got; got > 0 && feed_add(&feed, chunk, (size_t)got, &error); offset += got)
        got = pread(fd, chunk, sizeof chunk, offset);
    if (error.status != STATUS_OK || !feed_finish(&feed, &error)) {
        char *line = mem_printf(SESSION_LEFT_OUT_MARKER "%s: %s\n", name, error.message);
        stream_append(feed.stream, line, strlen(line));
        free(line);
    }
    feed_free(&feed);
    close(fd);
}

size_t run_files_finish(struct run_files *files)
{
    struct session *session = files->session;
    size_t added = 0;
    for (size_t at = 0; at < files->names.count; at++)
        if (files->found[at].fd >= 0) {
            add_file(session, files->names.items[at], files->found[at].fd);
            files->found[at].fd = -1;
            added++;
        }
    if (files->profile_files)
        neff_loader_end_batch(session->profile_loader);
    return added + files->profile_files;
}
