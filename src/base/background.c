#include "base/background.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/map.h"

enum { PAUSE_MS = 10, CLAIM_TRIES = 20, MOST_NAME = 100, MOST_LOG_BYTES = 1 << 20 };

/* The hash keeps apart names that are alike once they are fit for a path. */
char *background_path(const char *name, const char *suffix)
{
    struct buf relative = {0};
    buf_add_text(&relative, "background/");
    for (size_t at = 0; name[at] && at < MOST_NAME; at++)
        buf_add_char(&relative, !(name[at] & 0x80) && isalnum((unsigned char)name[at]) ? name[at] : '-');
    buf_printf(&relative, "-%08x%s", (unsigned)map_hash(slice_of(name)), suffix);
    char *path = file_state_path(relative.data);
    buf_free(&relative);
    return path;
}

static struct background_holder this_process(void)
{
    struct background_holder holder = {getpid()};
    gethostname(holder.host, sizeof holder.host - 1);
    return holder;
}

static struct background_holder read_holder(int lock)
{
    char text[1024];
    ssize_t length = pread(lock, text, sizeof text, 0);
    cJSON *saved = length > 0 ? json_parse(text, (size_t)length, &(struct error){0}) : NULL;
    struct background_holder holder = {MAX_OF(json_int_or(saved, "pid", 0), 0)};
    const char *started = json_text_or(saved, "started", "");
    text_copy_safe(holder.host, sizeof holder.host, json_text(saved, "host"));
    timestamp_parse(started, strlen(started), &holder.started);
    cJSON_Delete(saved);
    return holder;
}

/* In place, since the lock is on this very file. */
static bool write_holder(const struct background *background, pid_t pid)
{
    cJSON *saved = cJSON_CreateObject();
    json_add_number(saved, "pid", pid);
    json_add_text(saved, "host", this_process().host);
    json_add_text(saved, "started", timestamp_format_seconds(background->started).text);
    char *text = cJSON_PrintUnformatted(saved);
    ssize_t length = (ssize_t)strlen(text);
    bool written = pwrite(background->lock, text, (size_t)length, 0) == length && !ftruncate(background->lock, length);
    cJSON_free(text);
    cJSON_Delete(saved);
    return written;
}

static bool cannot_write(const char *name, const char *suffix, struct error *error)
{
    const char *why = strerror(errno);
    char *path = background_path(name, suffix);
    error_format(error, STATUS_FAILED, "cannot write %s: %s. Check the directory's permissions and free space.", path,
                 why);
    free(path);
    return false;
}

static int open_file(const char *name, const char *suffix, int flags)
{
    char *path = background_path(name, suffix);
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    free(path);
    return fd;
}

/* background_running holds the lock for an instant, so one refusal proves nothing. */
static bool lock_alone(int lock)
{
    for (int tries = 0; flock(lock, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK || tries == CLAIM_TRIES)
            return false;
        poll(NULL, 0, PAUSE_MS);
    }
    return true;
}

bool background_claim(struct background *background, const char *name, const char *what, struct error *error)
{
    char *directory = file_state_path("background");
    bool made = file_make_directories(directory, 0700, error);
    free(directory);
    if (!made)
        return false;
    int lock = open_file(name, ".lock", O_RDWR | O_CREAT);
    if (lock < 0)
        return cannot_write(name, ".lock", error);
    bool locked = lock_alone(lock), taken = !locked && errno == EWOULDBLOCK;
    struct background_holder holder = read_holder(lock);
    *background = (struct background){NULL, lock, clock_wall(), holder.started};
    if (locked && write_holder(background, getpid())) {
        background->name = mem_strdup(name);
        return true;
    }
    if (taken)
        error_format(error, STATUS_FAILED, "%s is already running, as process %ld on %s", what, (long)holder.pid,
                     holder.host);
    else
        cannot_write(name, ".lock", error);
    close(lock);
    return false;
}

/* One earlier log is kept, so that they cannot fill the disk. */
static int open_log(const char *name)
{
    char *path = background_path(name, ".log"), *earlier = background_path(name, ".log.1");
    struct stat log;
    if (stat(path, &log) == 0 && log.st_size > MOST_LOG_BYTES)
        rename(path, earlier);
    free(earlier);
    free(path);
    return open_file(name, ".log", O_WRONLY | O_CREAT | O_APPEND);
}

bool background_detach(struct background *background, struct error *error)
{
    int log = open_log(background->name);
    if (log < 0)
        return cannot_write(background->name, ".log", error);
    /* The terminal may hang up as soon as the parent has gone, before the child has left its session. */
    void (*on_hangup)(int) = signal(SIGHUP, SIG_IGN);
    fflush(NULL);
    pid_t child = fork();
    if (child > 0) {
        write_holder(background, child);
        _exit(STATUS_OK);
    }
    if (child < 0) {
        error_format(error, STATUS_FAILED, "cannot detach: %s. Check the limit on processes.", strerror(errno));
        signal(SIGHUP, on_hangup);
    } else {
        int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
        setsid();
        dup2(nothing, STDIN_FILENO);
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        close(nothing);
    }
    close(log);
    return child == 0;
}

void background_release(struct background *background)
{
    int emptied = ftruncate(background->lock, 0); /* if not, the next holder merely takes this for a crash */
    (void)emptied;
    close(background->lock);
    mem_replace(&background->name, NULL);
}

bool background_running(const char *name, struct background_holder *holder)
{
    int lock = open_file(name, ".lock", O_RDONLY);
    bool running = lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (holder)
        *holder = read_holder(lock);
    if (lock >= 0)
        close(lock);
    return running;
}

bool background_stop(const char *name, nanos patience, struct error *error)
{
    struct background_holder holder;
    if (!background_running(name, &holder))
        return true;
    if (!holder.pid)
        return error_set(error, STATUS_FAILED, "it is only just starting or ending. Try again.");
    if (!text_equal(holder.host, this_process().host))
        return error_set(error, STATUS_FAILED, "it runs on %s. Stop it there.", holder.host);
    if (kill(holder.pid, SIGTERM) != 0 && errno != ESRCH)
        return error_set(error, STATUS_FAILED, "cannot signal process %ld: %s.", (long)holder.pid, strerror(errno));
    for (nanos deadline = clock_steady() + patience; background_running(name, NULL); poll(NULL, 0, PAUSE_MS))
        if (clock_steady() > deadline)
            return error_set(error, STATUS_FAILED, "process %ld has not ended. `kill -9 %ld` ends it at once.",
                             (long)holder.pid, (long)holder.pid);
    return true;
}
