#include "source/local/local.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/local/local_kinds.h"

void source_adopt(struct session *session, void (*close)(void *source), void *source)
{
    session->close_source = close;
    session->source = source;
}

void source_finish(struct session *session, struct error *error)
{
    if (error)
        error_prefix(error, "%s", session->identity.name);
    session->status.state = LINK_ENDED;
    session_end(session, NULL, error);
}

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

bool source_open_local(struct session *session, const char *path, struct error *error)
{
    char head[512];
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
    ssize_t length = is_pipe ? 0 : pread(fd, head, sizeof head, 0);
    if (is_pipe)
        source_open_pipe(session, fd);
    else if (length > 0 && source_is_packed((struct slice){head, (size_t)length}))
        source_open_packed(session, fd);
    else
        source_open_file(session, path, fd);
    return true;
}
