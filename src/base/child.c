#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vec.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS declares it nowhere */

struct child {
    struct loop *loop;
    pid_t pid, guard;
    int pipes[2]; /* from its output and its errors; -1 once they have ended */
    int lifeline;
    nanos deadline;
    struct timer check;
    struct child_result result;
    child_callback *done;
    void *context;
};

static bool is_overridden(const char *entry, const char *const *overrides)
{
    size_t name = strcspn(entry, "=") + 1;
    for (; overrides && *overrides; overrides++)
        if (strncmp(entry, *overrides, name) == 0)
            return true;
    return false;
}

static void copy_environment(strings *copy, const char *const *overrides)
{
    for (char **entry = environ; *entry; entry++)
        if (!is_overridden(*entry, overrides))
            strings_add(copy, *entry);
    for (; overrides && *overrides; overrides++)
        if (!is_overridden(*overrides, overrides + 1))
            strings_add(copy, *overrides);
    vec_push(copy, NULL);
}

/* In a session of its own it has no terminal to write on, and one signal reaches all that it starts. */
static int spawn(struct child *child, const struct child_spec *spec, int in, int out, int err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    strings environment = {0};
    copy_environment(&environment, spec->env);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
    for (int fd = 0; spec->descriptors && fd <= STDERR_FILENO; fd++)
        if (spec->descriptors[fd] >= 0)
            posix_spawn_file_actions_adddup2(&actions, spec->descriptors[fd], fd);
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int failure =
        posix_spawnp(&child->pid, spec->argv[0], &actions, &attributes, (char *const *)spec->argv, environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    strings_free(&environment);
    return failure;
}

/* A process that waits for a pipe from rftop to close and then kills the child: that covers kill -9 as well. */
static void start_guard(struct child *child)
{
    enum { MOST_DESCRIPTORS = 4096 };
    int ends[2];
    sigset_t all, before;
    if (pipe(ends) != 0)
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    child->guard = fork();
    if (child->guard == 0) {
        char byte;
        setsid();
        for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
            if (fd != ends[0])
                close(fd);
        if (read(ends[0], &byte, 1) == 0)
            kill(-child->pid, SIGKILL);
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    child->lifeline = ends[1];
    file_set_async(child->lifeline);
}

static void close_pipe(struct child *child, int which)
{
    if (child->pipes[which] < 0)
        return;
    loop_unwatch(child->loop, child->pipes[which]);
    close(child->pipes[which]);
    child->pipes[which] = -1;
}

static void reap(pid_t pid)
{
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

void child_cancel(struct child *child)
{
    if (!child)
        return;
    if (child->guard > 0 && kill(child->guard, SIGKILL) == 0)
        reap(child->guard);
    if (child->pid > 0 && kill(-child->pid, SIGKILL) == 0)
        reap(child->pid);
    if (child->lifeline >= 0)
        close(child->lifeline);
    close_pipe(child, 0);
    close_pipe(child, 1);
    timer_stop(&child->check);
    buf_free(&child->result.out);
    buf_free(&child->result.err);
    free(child);
}

static void read_pipe(struct child *child, int which)
{
    char bytes[1 << 16]; /* as much as a pipe holds */
    struct buf *into = which ? &child->result.err : &child->result.out;
    if (child->pipes[which] < 0)
        return;
    ssize_t got = read(child->pipes[which], bytes, sizeof bytes);
    if (got > 0)
        buf_add(into, bytes, MIN_OF((size_t)got, CHILD_MAX_OUTPUT - into->length));
    else if (got == 0 || (errno != EAGAIN && errno != EINTR))
        close_pipe(child, which);
}

/* The end of its output is not the end of the child, nor the other way round: a browser that it opened may hold the
 * pipes for hours. */
static void check(void *context)
{
    struct child *child = context;
    int status = 0;
    if (waitpid(child->pid, &status, WNOHANG) == 0) {
        if (child->deadline && clock_steady() >= child->deadline) {
            child->result.timed_out = true;
            kill(-child->pid, SIGKILL);
        }
        bool ending = child->pipes[0] < 0 && child->pipes[1] < 0;
        timer_start(&child->check, child->loop, (ending ? 10 : 200) * MILLISECOND, check, child);
        return;
    }
    child->pid = 0;
    child->result.exit_code = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    for (int which = 0; which < 2; which++) {
        read_pipe(child, which);
        close_pipe(child, which);
    }
    child->done(child->context, &child->result);
    child_cancel(child);
}

static void on_readable(void *context, int fd, short revents)
{
    struct child *child = context;
    (void)revents;
    read_pipe(child, fd == child->pipes[1]);
    if (child->pipes[0] < 0 && child->pipes[1] < 0)
        timer_start(&child->check, child->loop, 0, check, child);
}

/* Returns the end that the child writes, or -1. */
static int open_pipe(struct child *child, int which)
{
    int ends[2];
    if (pipe(ends) != 0)
        return -1;
    file_set_async(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    child->pipes[which] = ends[0];
    loop_watch(child->loop, ends[0], POLLIN, on_readable, child);
    return ends[1];
}

/* A file and not a pipe, so that a child that never reads it holds nothing up. */
static int open_input(const char *text)
{
    int fd = text ? file_temporary() : open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || !text || (file_write_all(fd, text, strlen(text)) && lseek(fd, 0, SEEK_SET) == 0))
        return fd;
    int why = errno;
    close(fd);
    errno = why;
    return -1;
}

struct child *child_start(struct loop *loop, const struct child_spec *spec, struct error *error)
{
    struct child *child = mem_alloc(sizeof *child);
    *child = (struct child){.loop = loop, .pipes = {-1, -1}, .lifeline = -1, .done = spec->done};
    child->context = spec->context;
    child->deadline = spec->timeout ? clock_steady() + spec->timeout : 0;
    int out = open_pipe(child, 0), err = open_pipe(child, 1), in = open_input(spec->input);
    int failure = in < 0 || out < 0 || err < 0 ? errno : spawn(child, spec, in, out, err);
    int ends[] = {in, out, err};
    for (size_t at = 0; at < COUNT_OF(ends); at++)
        if (ends[at] >= 0)
            close(ends[at]);
    if (failure) {
        child->pid = 0;
        child_cancel(child);
        error_format(error, STATUS_FAILED, "cannot run %s: %s", spec->argv[0], strerror(failure));
        errno = failure;
        return NULL;
    }
    start_guard(child);
    timer_start(&child->check, loop, 200 * MILLISECOND, check, child);
    return child;
}

const char *child_errors(const struct child *child)
{
    return buf_text(&child->result.err);
}
