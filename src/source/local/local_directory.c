/* A run directory, read once. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "source/local/local_kinds.h"
#include "source/local/run_files.h"

/* Returns -1 for anything but a readable plain file. */
static int open_plain(const char *directory, const char *name)
{
    struct stat file;
    char *path = mem_printf("%s/%s", directory, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    free(path);
    if (fd < 0 || (fstat(fd, &file) == 0 && S_ISREG(file.st_mode)))
        return fd;
    close(fd);
    errno = ENOENT;
    return -1;
}

/* Offers the directory's files as if each had `prefix` before its name. */
static bool offer(struct run_files *files, const char *directory, const char *prefix, struct error *error)
{
    strings names = {0};
    bool listed = file_list(directory, &names, error);
    vec_each (name, &names) {
        char *path = mem_printf("%s%s", prefix, *name);
        if (listed && run_files_wants(files, path)) {
            int fd = open_plain(directory, *name);
            if (fd >= 0)
                run_files_add(files, path, fd);
            else if (errno != ENOENT)
                listed = error_set(error, STATUS_USAGE, "cannot read %s/%s: %s. Check its permissions.", directory,
                                   *name, strerror(errno));
        }
        free(path);
    }
    strings_free(&names);
    return listed;
}

bool source_open_directory(struct session *session, const char *path, struct error *error)
{
    struct run_files *files = run_files_new(session);
    struct error absent;
    char *summaries = mem_printf("%s/" RUN_FILES_SUMMARIES, path);
    bool listed = offer(files, path, "", error);
    offer(files, summaries, RUN_FILES_SUMMARIES "/", &absent);
    size_t added = listed ? run_files_finish(files) : 0;
    int tarball = listed && !added ? open_plain(path, "rf_results.tar.gz") : -1;
    /* With nothing else in it, it may be the directory of summaries itself, under any name. */
    if (listed && !added && tarball < 0 && offer(files, path, RUN_FILES_SUMMARIES "/", &absent))
        added = run_files_finish(files);
    free(summaries);
    run_files_free(files);
    mem_replace(&session->identity.directory, path);
    if (tarball >= 0)
        source_open_packed(session, tarball);
    else if (added)
        source_finish(session, NULL);
    else if (listed)
        return error_set(
            error, STATUS_USAGE,
            "%s has no file that rftop reads. " RUN_FILES_EXPECTED " For a log in it, give the log's own path.", path);
    return listed;
}
