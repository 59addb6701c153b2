/* A run directory, read once. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "session/profile_files.h"
#include "source/local/local.h"
#include "source/local/local_kinds.h"
#include "source/local/run_files.h"
#include "video/video_files.h"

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

/* Offers the files straight in the directory, but for profile files, which the loader finds and opens one at a time. */
static bool offer(struct run_files *files, const char *directory, struct error *error)
{
    strings names = {0};
    bool listed = file_list(directory, &names, error);
    vec_each (name, &names) {
        if (!listed || profile_file_kind(*name) || !run_files_wants(files, *name))
            continue;
        int fd = open_plain(directory, *name);
        if (fd >= 0)
            run_files_add(files, *name, fd);
        else if (errno != ENOENT)
            listed = error_set(error, STATUS_USAGE, "cannot read %s/%s: %s. Check its permissions.", directory, *name,
                               strerror(errno));
    }
    strings_free(&names);
    return listed;
}

bool source_open_directory(struct session *session, const char *path, struct error *error)
{
    struct run_files *files = run_files_new(session);
    bool listed = offer(files, path, error);
    size_t added = listed ? run_files_finish(files) : 0;
    int tarball = listed && !added ? open_plain(path, "rf_results.tar.gz") : -1;
    mem_replace(&session->identity.videos, video_files_exist(path) ? path : NULL);
    added += listed && session->identity.videos;
    if (listed && tarball < 0) {
        /* With nothing else in it, it may be the directory of summaries itself, under any name. */
        added += neff_loader_add_directory(session_profile_loader(session), path, !added);
        neff_loader_end_batch(session->profile_loader);
    }
    run_files_free(files);
    mem_replace(&session->identity.directory, path);
    char *whole = realpath(path, NULL);
    mem_replace(&session->identity.run_directory, file_base_name(whole ? whole : path));
    free(whole);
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
