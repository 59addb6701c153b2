#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/units.h"
#include "base/unpacker.h"

static bool read_all(int fd, const char *path, size_t limit, struct buf *out, struct error *error)
{
    enum { PIECE = 16384 };
    for (size_t total = 0; total <= limit;) {
        ssize_t got = read(fd, buf_reserve(out, PIECE), PIECE);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return error_set(error, STATUS_USAGE, "cannot read %s: %s. Check the path.", path, strerror(errno));
        if (got > 0) {
            buf_commit(out, (size_t)got);
            total += (size_t)got;
        }
    }
    return error_set(error, STATUS_USAGE, "%s is larger than the limit of %s. Check that it is the file you meant.",
                     path, units_bytes((double)limit).text);
}

bool file_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, "standard input", limit, out, error);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, STATUS_USAGE, "cannot open %s: %s. Check the path.", path, strerror(errno));
    bool ok = read_all(fd, path, limit, out, error);
    close(fd);
    return ok;
}

bool file_read_text(const char *path, size_t limit, struct buf *out, struct error *error)
{
    struct buf raw = {0};
    struct decoder decoder = {0};
    bool ok = file_read(path, limit, &raw, error);
    if (ok && unpacker_is_compressed((struct slice){raw.data, raw.length}))
        ok = unpacker_expand(path, &raw, limit, error);
    if (ok) {
        decoder_feed(&decoder, buf_text(&raw), raw.length, out);
        decoder_finish(&decoder, out);
    }
    buf_free(&raw);
    return ok;
}

bool file_write_all(int fd, const void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)data + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool file_write(const char *path, const void *data, size_t length, mode_t mode, struct error *error)
{
    char *draft = mem_printf("%s.XXXXXX", path);
    mode_t mask = umask(077); /* it can be read only by setting it */
    umask(mask);
    int fd = mkostemp(draft, O_CLOEXEC);
    bool ok = fd >= 0 && fchmod(fd, mode & ~mask) == 0 && file_write_all(fd, data, length) && fsync(fd) == 0 &&
              rename(draft, path) == 0;
    if (!ok)
        error_format(error, STATUS_FAILED, "cannot write %s: %s. Check the directory's permissions and free space.",
                     path, strerror(errno));
    if (fd >= 0) {
        close(fd);
        if (!ok)
            unlink(draft);
    }
    free(draft);
    return ok;
}

uint64_t file_whole_lines(int fd, uint64_t from, uint64_t to)
{
    char bytes[512];
    while (to > from) {
        size_t length = (size_t)MIN_OF(to - from, sizeof bytes);
        if (pread(fd, bytes, length, (off_t)(to - length)) != (ssize_t)length)
            return to;
        for (; length; length--, to--)
            if (bytes[length - 1] == '\n')
                return to;
    }
    return from;
}

bool file_make_directories(const char *path, mode_t mode, struct error *error)
{
    char *part = mem_printf("%s/", path);
    bool ok = true;
    for (char *slash = strchr(part + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        struct stat found;
        *slash = '\0';
        int why = mkdir(part, mode) == 0 ? 0 : errno;
        if (why && (stat(part, &found) != 0 || !S_ISDIR(found.st_mode)))
            ok = error_set(error, STATUS_FAILED,
                           "cannot make the directory %s: %s. Check its parent's permissions and free space.", part,
                           strerror(why));
        *slash = '/';
    }
    free(part);
    return ok;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool file_list(const char *directory, strings *names, struct error *error)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return error_set(error, STATUS_USAGE, "cannot list %s: %s. Check the path.", directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            strings_add(names, entry->d_name);
    closedir(listing);
    vec_sort(names, compare_names);
    return true;
}

static const char *temporary_root(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int file_temporary(void)
{
    char *path = mem_printf("%s/rftop.XXXXXX", temporary_root());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    free(path);
    return fd;
}

char *file_temporary_directory(const char *parent, struct error *error)
{
    char *path = mem_printf("%s/.rftop.XXXXXX", parent ? parent : temporary_root());
    if (mkdtemp(path))
        return path;
    error_format(error, STATUS_FAILED, "cannot make a folder in %s: %s. Check its permissions and free space.",
                 parent ? parent : temporary_root(), strerror(errno));
    free(path);
    return NULL;
}

int file_create_private(const char *path, struct error *error)
{
    char *folder = mem_strndup(path, (size_t)(file_base_name(path) - path));
    bool ready = !*folder || file_make_directories(folder, 0700, error);
    int fd = ready ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600) : -1;
    if (ready && fd < 0)
        error_format(error, STATUS_FAILED, "cannot write %s: %s. Check the directory's permissions and free space.",
                     path, strerror(errno));
    free(folder);
    return fd;
}

static int remove_one(const char *path, const struct stat *found, int kind, struct FTW *place)
{
    (void)found, (void)kind, (void)place;
    return remove(path);
}

bool file_remove_tree(const char *path)
{
    return !path || nftw(path, remove_one, 4, FTW_DEPTH | FTW_PHYS) == 0;
}

void file_set_async(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
}

char *file_expand_home(const char *path)
{
    const char *home = getenv("HOME");
    return home && text_starts(path, "~/") ? mem_printf("%s%s", home, path + 1) : mem_printf("%s", path);
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *own_path(const char *variable, const char *under_home, const char *name)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && *base)
        return mem_printf("%s/rftop/%s", base, name);
    if (!home || !*home) {
        const struct passwd *user = getpwuid(getuid());
        home = user ? user->pw_dir : ".";
    }
    return mem_printf("%s/%s/rftop/%s", home, under_home, name);
}

char *file_config_path(const char *name)
{
    return own_path("XDG_CONFIG_HOME", ".config", name);
}

char *file_state_path(const char *name)
{
    return own_path("XDG_STATE_HOME", ".local/state", name);
}
