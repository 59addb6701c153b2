#include "store/recording_archive.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/unpacker.h"
#include "store/recording.h"

#define DEEPEST 4 /* a container's pass file */
#define LONGEST_PATH 1024
/* How far into a tar of other things, such as a run's results, a recording is looked for. */
#define MOST_FOREIGN_BYTES ((int64_t)4 << 20)
#define MOST_FOREIGN_FILES 200

/* `path` is below the recording's folder. */
static bool travels(const char *path)
{
    int depth = 1;
    for (const char *at = path; *at; at++) {
        bool starts = at == path || at[-1] == '/';
        if (!isascii(*at) || !(isalnum(*at) || *at == '_' || (!starts && strchr("./-", *at))))
            return false;
        depth += *at == '/';
    }
    return *path && depth <= DEEPEST && strlen(path) < LONGEST_PATH && !text_ends(path, "/") &&
           !text_starts(path, RECORDING_SUMMARY) && !text_starts(path, RECORDING_MARKS "/") &&
           !text_equal(file_base_name(path), RECORDING_LOCK);
}

static void list_below(const char *directory, const char *prefix, int depth, strings *paths)
{
    strings names = {0};
    char *folder = mem_printf("%s/%s", directory, prefix);
    file_list(folder, &names, &(struct error){0});
    vec_each (name, &names) {
        struct stat found;
        char *path = mem_printf("%s%s%s", prefix, *prefix ? "/" : "", *name);
        char *whole = mem_printf("%s/%s", directory, path);
        bool exists = lstat(whole, &found) == 0;
        if (exists && S_ISREG(found.st_mode) && travels(path))
            strings_add(paths, path);
        else if (exists && S_ISDIR(found.st_mode) && depth < DEEPEST)
            list_below(directory, path, depth + 1, paths);
        free(whole);
        free(path);
    }
    free(folder);
    strings_free(&names);
}

void recording_travelling_files(const char *directory, strings *paths)
{
    list_below(directory, "", 1, paths);
}

/* ---- Reading ---- */

/* NULL for anything but a plain file that begins as a tar or a compressed file does. */
static struct unpacker *open_tar(const char *path, int64_t *size, struct error *error)
{
    char head[512];
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) /* opening a named pipe would disturb its writer */
        return NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : pread(fd, head, sizeof head, 0);
    if (got <= 0 || !unpacker_is_packed((struct slice){head, (size_t)got})) {
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    *size = file.st_size;
    struct unpacker *input = unpacker_new(fd, error);
    if (input)
        libarchive.read_support_format_tar(input->archive);
    if (input && unpacker_start(input) == ARCHIVE_OK)
        return input;
    unpacker_free(input);
    return NULL;
}

/* Gives the next entry's path, or "" if it is no plain file. NULL at the end, or with `failed` at damage. */
static const char *next_file(struct unpacker *input, int64_t *size, bool *failed)
{
    struct archive_entry *entry;
    int result = libarchive.read_next_header(input->archive, &entry);
    *failed = result != ARCHIVE_OK && result != ARCHIVE_WARN && result != ARCHIVE_EOF;
    if (*failed || result == ARCHIVE_EOF || libarchive.format(input->archive) == ARCHIVE_FORMAT_RAW)
        return NULL;
    const char *path = libarchive.entry_pathname(entry);
    *size = MIN_OF(MAX_OF(libarchive.entry_size(entry), 0), ARCHIVE_MAX_BYTES + 1);
    return path && libarchive.entry_filetype(entry) == AE_IFREG && !libarchive.entry_hardlink(entry) ? path : "";
}

static bool may_be_large(const char *path)
{
    return text_ends(path, RECORDING_LOG) || text_ends(path, "telemetry.txt") || strstr(path, "passes/") ||
           strstr(path, RECORDING_CONTAINERS "/") || strstr(path, RECORDING_RUN_DIRECTORY "/");
}

static int64_t most_unpacked(int64_t packed)
{
    int64_t by_ratio = MIN_OF(packed, ARCHIVE_MAX_BYTES) * ARCHIVE_MAX_RATIO;
    return MIN_OF(MAX_OF(by_ratio, ARCHIVE_ANY_RATIO_BYTES), ARCHIVE_MAX_BYTES);
}

/* What the recording's paths start with, for the caller to free; NULL if it holds none. */
static char *find_prefix(const char *path)
{
    int64_t packed = 0, size, bytes = 0, foreign_bytes = 0;
    struct unpacker *input = open_tar(path, &packed, &(struct error){0});
    const char *name;
    char *prefix = NULL;
    bool failed;
    for (int files = 0, foreign = 0; input && !prefix && (name = next_file(input, &size, &failed));) {
        if (text_equal(file_base_name(name), RECORDING_FACTS))
            prefix = mem_strndup(name, strlen(name) - strlen(RECORDING_FACTS));
        foreign_bytes += may_be_large(name) ? 0 : size;
        foreign += *name && !may_be_large(name);
        bytes += size;
        if (foreign_bytes > MOST_FOREIGN_BYTES || foreign > MOST_FOREIGN_FILES || ++files > ARCHIVE_MAX_FILES ||
            bytes > most_unpacked(packed))
            break;
    }
    unpacker_free(input);
    return prefix;
}

bool recording_archive_is_at(const char *path)
{
    char *prefix = find_prefix(path);
    free(prefix);
    return prefix != NULL;
}

/* Damage is left for the caller to find, as the next header cannot be read. */
static bool unpack_file(struct unpacker *input, const char *folder, const char *path, struct error *error)
{
    char chunk[64 << 10], *whole = mem_printf("%s/%s", folder, path);
    int fd = file_create_private(whole, error);
    bool written = fd >= 0;
    for (la_ssize_t got; written && (got = libarchive.read_data(input->archive, chunk, sizeof chunk)) > 0;)
        written = file_write_all(fd, chunk, (size_t)got) ||
                  error_set(error, STATUS_FAILED, "cannot write in %s: %s. Free some space.", folder, strerror(errno));
    if (fd >= 0)
        close(fd);
    free(whole);
    return written;
}

static bool unpack_files(struct unpacker *input, const char *prefix, int64_t limit, const char *folder,
                         struct error *error)
{
    int64_t size, bytes = 0;
    bool failed = false;
    const char *name;
    for (int files = 1; (name = next_file(input, &size, &failed)); files++) {
        bool ours = text_starts(name, prefix) && travels(name + strlen(prefix));
        if ((bytes += size) > limit || files > ARCHIVE_MAX_FILES)
            return error_set(error, STATUS_USAGE,
                             "it unpacks to more than %d files or %lld MiB. If you trust it, unpack it with tar, and "
                             "open the folder.",
                             ARCHIVE_MAX_FILES, (long long)(limit >> 20));
        if (text_equal(file_base_name(name), RECORDING_FACTS) &&
            !(ours && text_equal(name + strlen(prefix), RECORDING_FACTS)))
            return error_set(error, STATUS_USAGE,
                             "it holds several recordings. Unpack it with tar, and open or import their folders.");
        if (ours && !unpack_file(input, folder, name + strlen(prefix), error))
            return false;
    }
    const char *damage = unpacker_trouble(input, failed);
    return !damage || error_set(error, STATUS_USAGE, "cannot unpack it: %s. Fetch the file again.", damage);
}

bool recording_archive_unpack(const char *path, const char *folder, struct error *error)
{
    int64_t packed = 0;
    char *prefix = find_prefix(path);
    struct unpacker *input = prefix ? open_tar(path, &packed, error) : NULL;
    bool unpacked = input
                        ? unpack_files(input, prefix, most_unpacked(packed), folder, error)
                        : error_set(error, STATUS_USAGE, "it holds no recording. `rftop export` makes one that does.");
    unpacker_free(input);
    free(prefix);
    return unpacked || error_wrap(error, "%s", path);
}

/* ---- Writing ---- */

static bool write_file(struct archive *archive, const char *directory, const char *name, const char *path)
{
    char chunk[64 << 10], *whole = mem_printf("%s/%s", directory, path), *named = mem_printf("%s/%s", name, path);
    struct archive_entry *entry = libarchive.entry_new();
    struct stat file;
    int fd = open(whole, O_RDONLY | O_CLOEXEC);
    bool written = fd >= 0 && fstat(fd, &file) == 0;
    if (written) {
        libarchive.entry_set_pathname(entry, named);
        libarchive.entry_set_mode(entry, AE_IFREG | 0600);
        libarchive.entry_set_size(entry, file.st_size);
        libarchive.entry_set_mtime(entry, file.st_mtime, 0);
        written = libarchive.write_header(archive, entry) == ARCHIVE_OK;
    }
    for (ssize_t got; written && (got = read(fd, chunk, sizeof chunk)) != 0;)
        written = got > 0 && libarchive.write_data(archive, chunk, (size_t)got) == got;
    if (fd >= 0)
        close(fd);
    libarchive.entry_free(entry);
    free(named);
    free(whole);
    return written;
}

bool recording_archive_write(const char *directory, const char *name, int fd, struct error *error)
{
    struct archive *archive = libarchive_writer(error);
    strings paths = {0};
    if (!archive)
        return false;
    recording_travelling_files(directory, &paths);
    /* The facts go first, so that a reader knows at once what the file is. */
    bool written =
        libarchive.write_open_fd(archive, fd) == ARCHIVE_OK && write_file(archive, directory, name, RECORDING_FACTS);
    vec_each (path, &paths)
        written = written && (text_equal(*path, RECORDING_FACTS) || write_file(archive, directory, name, *path));
    if (!written || libarchive.write_close(archive) != ARCHIVE_OK)
        written = error_set(error, STATUS_FAILED, "%s. Check the free space.", strerror(errno));
    libarchive.write_free(archive);
    strings_free(&paths);
    return written;
}
