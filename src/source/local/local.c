#include "source/local/local.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/unpacker.h"
#include "profile/summary_reader.h"
#include "session/profile_files.h"
#include "source/local/local_kinds.h"
#include "video/video_files.h"

static bool refuse(const char *path, struct error *error)
{
    if (errno == ENOENT)
        return error_set(error, STATUS_USAGE,
                         "there is no file or command named %s. Give a log's path, job/NAME, pod/NAME or run/ID; "
                         "`rftop --help` lists the commands.",
                         path);
    return error_set(error, STATUS_USAGE, "cannot read %s: %s. Check the path and its permissions.", path,
                     strerror(errno));
}

/* Adds the files beside it that complete it: a summary's .neff, a .neff's summary, or the other half of a trace. */
static void add_companions(struct neff_loader *loader, enum profile_file kind, const char *path)
{
    char *folder = mem_strndup(path, (size_t)(file_base_name(path) - path)), *id = profile_file_id(path);
    strings names = {0};
    size_t graphs = 0;
    file_list(*folder ? folder : ".", &names, &(struct error){0});
    vec_each (name, &names)
        graphs += profile_file_kind(*name) == PROFILE_NEFF;
    vec_each (name, &names) {
        enum profile_file other = profile_file_kind(*name);
        bool own_summary = kind == PROFILE_NEFF && text_ends(*name, ".json") &&
                           (text_equal(*name, "summary.json") ? graphs == 1 : id && profile_file_is_of(*name, id));
        other = own_summary ? PROFILE_SUMMARY : other;
        bool belongs = own_summary ? true
                       : kind == PROFILE_SUMMARY
                           ? other == PROFILE_NEFF && (id ? profile_file_is_of(*name, id) : graphs == 1)
                           : kind >= PROFILE_TRACE_INFO && other >= PROFILE_TRACE_INFO && other != kind;
        char *place = mem_printf("%s%s", folder, *name);
        int fd = belongs ? open(place, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
        if (fd >= 0)
            neff_loader_add(loader, other, place, fd);
        free(place);
    }
    strings_free(&names);
    free(folder);
    free(id);
}

/* A summary is known by what it holds, since it may have any name. */
static bool open_profile_file(struct session *session, const char *path, int fd, struct slice head)
{
    enum profile_file kind = profile_file_kind(path);
    if (kind <= PROFILE_SUMMARY)
        kind = summary_sniff(head) ? PROFILE_SUMMARY : PROFILE_NONE;
    if (!kind)
        return false;
    struct neff_loader *loader = session_profile_loader(session);
    neff_loader_add(loader, kind, path, fd);
    add_companions(loader, kind, path);
    neff_loader_end_batch(loader);
    source_finish(session, NULL);
    return true;
}

bool source_open_local(struct session *session, const char *path, struct error *error)
{
    char head[16 << 10];
    struct stat file;
    bool is_input = text_equal(path, "-");
    /* Opening a named pipe waits for its writer, as it does in other tools. */
    int fd = is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 || fstat(fd, &file) != 0)
        return refuse(path, error);
    if (isatty(fd)) {
        close(fd);
        return error_set(error, STATUS_USAGE,
                         "%s is a terminal, not a log. Pipe one in, as in `kubectl logs -f job/NAME | rftop -`.",
                         is_input ? "standard input" : path);
    }
    bool is_directory = S_ISDIR(file.st_mode), is_pipe = !is_directory && (is_input || !S_ISREG(file.st_mode));
    session_set_source(session,
                       is_directory ? SOURCE_DIRECTORY
                       : is_pipe    ? SOURCE_PIPE
                                    : SOURCE_FILE,
                       is_input ? "standard input" : path, NULL, NULL);
    session->status.state = LINK_LIVE;
    if (is_directory) {
        close(fd);
        return source_open_directory(session, path, error);
    }
    if (!is_pipe && video_container(path)) {
        close(fd);
        mem_replace(&session->identity.videos, path);
        source_finish(session, NULL);
        return true;
    }
    ssize_t length = is_pipe ? 0 : pread(fd, head, sizeof head, 0);
    if (is_pipe)
        source_open_pipe(session, fd);
    else if (length > 0 && unpacker_is_packed((struct slice){head, (size_t)length}))
        source_open_packed(session, fd);
    else if (!open_profile_file(session, path, fd, (struct slice){head, (size_t)MAX_OF(length, 0)}))
        source_open_file(session, path, fd);
    return true;
}
