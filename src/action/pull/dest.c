#include "action/pull/dest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "action/pull/names.h"
#include "base/file.h"
#include "base/map.h"

#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define FILE_FLAGS (O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
#define PATH_DIGITS 16 /* of a partial's name: those that stand for the path alone */

struct dest {
    int root, partials;
    strings left;       /* the partials that were there at the start */
    struct map by_path; /* their first digits, to indexes in `left` */
    char *parent_path;  /* the directory last walked to, since files come in runs that share one */
    int parent;
};

struct partial_name dest_partial_name(const char *path, uint64_t size, const char *version)
{
    struct partial_name name;
    char *identity = mem_printf("%" PRIu64 " %s %s", size, version, path);
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "-%016" PRIx64, map_hash(slice_of(path)),
             map_hash(slice_of(identity)));
    free(identity);
    return name;
}

static int enter(int parent, const char *name, bool make)
{
    int fd = openat(parent, name, DIRECTORY_FLAGS);
    if (fd < 0 && errno == ENOENT && make && (mkdirat(parent, name, 0777) == 0 || errno == EEXIST))
        fd = openat(parent, name, DIRECTORY_FLAGS);
    return fd;
}

static void note_partials(struct dest *dest, const char *directory)
{
    char *path = mem_printf("%s/" PULL_PARTIAL_DIRECTORY, directory);
    struct error unimportant;
    file_list(path, &dest->left, &unimportant);
    for (size_t at = 0; at < dest->left.count; at++)
        if (strlen(dest->left.items[at]) > PATH_DIGITS)
            map_insert(&dest->by_path, (struct slice){dest->left.items[at], PATH_DIGITS}, at);
    free(path);
}

struct dest *dest_open(const char *directory, struct error *error)
{
    if (!file_make_directories(directory, 0777, error))
        return NULL;
    struct dest *dest = mem_alloc(sizeof *dest);
    *dest = (struct dest){.root = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), .partials = -1, .parent = -1};
    if (dest->root >= 0 && flock(dest->root, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        error_format(error, STATUS_FAILED, "another pull is writing in %s; wait for it, or choose another directory",
                     directory);
    } else if (dest->root < 0 || (dest->partials = enter(dest->root, PULL_PARTIAL_DIRECTORY, true)) < 0) {
        error_format(error, STATUS_FAILED, "cannot write in %s%s: %s; choose another directory", directory,
                     dest->root < 0 ? "" : "/" PULL_PARTIAL_DIRECTORY, strerror(errno));
    } else {
        note_partials(dest, directory);
        return dest;
    }
    dest_close(dest);
    return NULL;
}

static void forget_parent(struct dest *dest)
{
    if (dest->parent >= 0)
        close(dest->parent);
    dest->parent = -1;
    mem_replace(&dest->parent_path, NULL);
}

void dest_close(struct dest *dest)
{
    if (!dest)
        return;
    forget_parent(dest);
    if (dest->partials >= 0) {
        close(dest->partials);
        unlinkat(dest->root, PULL_PARTIAL_DIRECTORY, AT_REMOVEDIR); /* stays if there is something to resume */
    }
    if (dest->root >= 0)
        close(dest->root);
    strings_free(&dest->left);
    map_free(&dest->by_path);
    free(dest);
}

uint64_t dest_free_space(const struct dest *dest)
{
    struct statvfs space;
    if (fstatvfs(dest->root, &space) != 0 || space.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)space.f_bavail * space.f_frsize;
}

static int walk(int root, const char *path, const char *end, bool make)
{
    int fd = root;
    while (fd >= 0 && path < end) {
        char *part = mem_strndup(path, strcspn(path, "/"));
        int next = enter(fd, part, make), reason = errno;
        if (fd != root)
            close(fd);
        path += strlen(part) + 1;
        free(part);
        fd = next;
        errno = reason;
    }
    return fd;
}

/* The descriptor, which stays the destination's, of the directory that holds the path; or -1. */
static int parent_of(struct dest *dest, const char *path, bool make, const char **name)
{
    const char *slash = strrchr(path, '/');
    *name = slash ? slash + 1 : path;
    if (!slash)
        return dest->root;
    struct slice directory = {path, (size_t)(slash - path)};
    if (dest->parent < 0 || !slice_is(directory, dest->parent_path)) {
        forget_parent(dest);
        dest->parent_path = mem_strndup(directory.data, directory.length);
        dest->parent = walk(dest->root, path, slash, make);
    }
    return dest->parent;
}

nanos dest_modified(const struct stat *status)
{
#ifdef __APPLE__
    struct timespec time = status->st_mtimespec;
#else
    struct timespec time = status->st_mtim;
#endif
    return time.tv_sec > 0 && time.tv_sec < INT64_MAX / SECOND ? time.tv_sec * SECOND + time.tv_nsec : 0;
}

bool dest_find(struct dest *dest, const char *path, struct stat *status)
{
    const char *name;
    int parent = parent_of(dest, path, false, &name);
    return parent >= 0 && fstatat(parent, name, status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status->st_mode);
}

uint64_t dest_partial_size(struct dest *dest, const struct partial_name *name)
{
    const struct map_entry *left = map_find(&dest->by_path, (struct slice){name->text, PATH_DIGITS});
    struct stat status;
    if (!left)
        return 0;
    if (!text_equal(dest->left.items[left->value], name->text))
        unlinkat(dest->partials, dest->left.items[left->value], 0);
    if (fstatat(dest->partials, name->text, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return 0;
    if (S_ISREG(status.st_mode) && status.st_nlink == 1)
        return (uint64_t)status.st_size;
    dest_partial_remove(dest, name); /* a link of either kind would lead the writes elsewhere */
    return 0;
}

int dest_partial_open(struct dest *dest, const struct partial_name *name)
{
    return openat(dest->partials, name->text, O_RDWR | O_APPEND | O_CREAT | FILE_FLAGS, 0666);
}

bool dest_partial_has_size(struct dest *dest, const struct partial_name *name, uint64_t size)
{
    struct stat status;
    return fstatat(dest->partials, name->text, &status, AT_SYMLINK_NOFOLLOW) == 0 && (uint64_t)status.st_size == size;
}

void dest_partial_remove(struct dest *dest, const struct partial_name *name)
{
    unlinkat(dest->partials, name->text, 0);
}

bool dest_commit(struct dest *dest, const struct partial_name *name, const char *path, nanos modified)
{
    const char *base;
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = (time_t)(modified / SECOND)}};
    if (modified)
        utimensat(dest->partials, name->text, times, AT_SYMLINK_NOFOLLOW);
    int parent = parent_of(dest, path, true, &base);
    return parent >= 0 && renameat(dest->partials, name->text, parent, base) == 0;
}
