/* The volume as a directory of this machine. Work is done in slices, so that the screen stays alive. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "action/pull/route.h"

#define ENTRIES_PER_TURN 256
#define COPY_SIZE ((size_t)128 << 10)
#define COPY_PER_TURN (10 * MILLISECOND)

struct mount_route {
    struct route route;
    struct loop *loop;
    struct timer timer;
    char *root, *directory;

    bool shallow;
    strings unread; /* directories, each empty or ending with a slash */
    char *reading;
    DIR *stream;

    struct transfer *transfer;
    struct pull_file *file;
    int fd;
};

static void close_stream(struct mount_route *mount)
{
    if (mount->stream)
        closedir(mount->stream);
    mount->stream = NULL;
}

static bool open_next(struct mount_route *mount)
{
    free(mount->reading);
    mount->reading = mount->unread.items[--mount->unread.count];
    char *path = mem_printf("%s/%s", mount->directory, mount->reading);
    mount->stream = opendir(path);
    int reason = errno;
    free(path);
    errno = reason;
    return mount->stream || errno == ENOENT || errno == ENOTDIR;
}

static bool read_entry(struct mount_route *mount)
{
    struct stat status;
    errno = 0;
    const struct dirent *found = readdir(mount->stream);
    if (!found && errno)
        return false;
    if (!found)
        close_stream(mount);
    if (!found || text_equal(found->d_name, ".") || text_equal(found->d_name, ".."))
        return true;
    if (fstatat(dirfd(mount->stream), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT;
    char *path = mem_printf("%s%s", mount->reading, found->d_name);
    enum entry_kind kind = S_ISDIR(status.st_mode)   ? ENTRY_DIRECTORY
                           : S_ISREG(status.st_mode) ? ENTRY_FILE
                                                     : ENTRY_OTHER;
    struct route_entry entry = {kind, path, NULL, (uint64_t)status.st_size, dest_modified(&status)};
    if (mount->shallow == (kind == ENTRY_DIRECTORY))
        mount->route.listener.found(mount->route.listener.context, &entry);
    else if (!mount->shallow)
        vec_push(&mount->unread, mem_printf("%s/", path));
    free(path);
    return true;
}

static void list_slice(void *context)
{
    struct mount_route *mount = context;
    struct error error = {0};
    for (int count = 0; !error.status && (mount->stream || mount->unread.count); count++) {
        if (count == ENTRIES_PER_TURN) {
            timer_start(&mount->timer, mount->loop, 0, list_slice, mount);
            return;
        }
        if (!(mount->stream ? read_entry(mount) : open_next(mount)))
            error_format(&error, STATUS_FAILED, "cannot read %s/%s: %s", mount->directory, mount->reading,
                         strerror(errno));
    }
    close_stream(mount);
    strings_free(&mount->unread);
    mount->route.listener.listed(mount->route.listener.context, error.status ? &error : NULL, false);
}

static void list(struct route *route, const char *directory, bool shallow)
{
    struct mount_route *mount = (struct mount_route *)route;
    free(mount->directory);
    mount->directory = mem_printf("%s/%s", mount->root, directory);
    mount->shallow = shallow;
    strings_add(&mount->unread, "");
    timer_start(&mount->timer, mount->loop, 0, list_slice, mount);
}

static void end_file(struct mount_route *mount, const char *problem)
{
    if (problem)
        transfer_fail(mount->transfer, mount->file, problem);
    else
        transfer_finish(mount->transfer, mount->file, NULL);
    if (mount->fd >= 0)
        close(mount->fd);
    mount->file = NULL;
}

static bool is_unchanged(const struct mount_route *mount)
{
    struct stat status;
    return fstat(mount->fd, &status) == 0 && S_ISREG(status.st_mode) && (uint64_t)status.st_size == mount->file->size &&
           dest_modified(&status) == mount->file->modified;
}

static void open_file(struct mount_route *mount)
{
    char *path = mem_printf("%s/%s", mount->directory, mount->file->path);
    if ((mount->fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)) < 0)
        end_file(mount, strerror(errno));
    free(path);
}

static void copy_piece(struct mount_route *mount)
{
    struct pull_file *file = mount->file;
    char bytes[COPY_SIZE];
    size_t wanted = (size_t)MIN_OF(sizeof bytes, file->size - file->have);
    ssize_t got = wanted ? pread(mount->fd, bytes, wanted, (off_t)file->have) : 0;
    if (got > 0)
        transfer_write(mount->transfer, file, (struct slice){bytes, (size_t)got});
    else if (got == 0)
        end_file(mount, !wanted && is_unchanged(mount) ? NULL : TRANSFER_CHANGED);
    else if (errno != EINTR)
        end_file(mount, strerror(errno));
}

static void copy_slice(void *context)
{
    struct mount_route *mount = context;
    for (nanos until = clock_steady() + COPY_PER_TURN; clock_steady() < until;) {
        if (mount->file)
            copy_piece(mount);
        else if ((mount->file = transfer_claim(mount->transfer)))
            open_file(mount);
        else
            return;
    }
    timer_start(&mount->timer, mount->loop, 0, copy_slice, mount);
}

static void fetch(struct route *route, struct transfer *transfer)
{
    struct mount_route *mount = (struct mount_route *)route;
    mount->transfer = transfer;
    if (!timer_waiting(&mount->timer))
        timer_start(&mount->timer, mount->loop, 0, copy_slice, mount);
}

static void free_route(struct route *route)
{
    struct mount_route *mount = (struct mount_route *)route;
    timer_stop(&mount->timer);
    close_stream(mount);
    if (mount->file)
        close(mount->fd);
    strings_free(&mount->unread);
    free(mount->reading);
    free(mount->directory);
    free(mount->root);
    free(mount);
}

struct route *route_mount(struct loop *loop, const char *root)
{
    struct mount_route *mount = mem_alloc(sizeof *mount);
    *mount = (struct mount_route){{list, fetch, free_route}, loop, .root = mem_strdup(root)};
    return &mount->route;
}
