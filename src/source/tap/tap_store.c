#include "source/tap/tap_store.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "source/tap/tap_wire.h"

#define INDEX "index.json"
#define MAX_NAME 80

/* A container's file name as one that is safe to store and to show. */
static char *safe_name(const char *path)
{
    const char *base = file_base_name(path);
    char *name = *base ? mem_strndup(base, MIN_OF(strlen(base), MAX_NAME)) : mem_strdup("_");
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) || *at & 0x80)
            *at = at > name && (*at == '.' || *at == '-') ? *at : '_';
    return name;
}

static bool is_stored_as(const struct tap_files *files, const char *name)
{
    vec_each (file, &files->list)
        if (text_equal(file->stored_as, name))
            return true;
    return text_equal(name, INDEX);
}

/* Stored names follow from the paths and their order, so that the index is never trusted with a path of ours. */
struct tap_file *tap_store_add(struct tap_files *files, const char *path, int key)
{
    struct tap_file file = {.name = safe_name(path),
                            .path = mem_strdup(path),
                            .key = key,
                            .first_key = key,
                            .owner = {.writer = WRITER_OTHER, .rank = NO_RANK}};
    file.stored_as = mem_strdup(file.name);
    for (int number = 2; is_stored_as(files, file.stored_as); number++) {
        free(file.stored_as);
        file.stored_as = mem_printf("%d.%s", number, file.name);
    }
    vec_push(&files->list, file);
    return vec_last(&files->list);
}

int tap_store_open(const struct tap_files *files, const struct tap_file *file, int flags)
{
    char *path = mem_printf("%s/%s", files->folder, file->stored_as);
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    free(path);
    return fd;
}

void tap_store_add_stream(struct tap_files *files, struct tap_file *file, int fd)
{
    struct stream_identity identity = files->identity;
    identity.role = STREAM_PASS_FILE;
    identity.name = file->name;
    /* A takeover needs the lines again, and so may a search for their launch, even if the session does not. */
    if (fd < 0)
        fd = file_temporary();
    file->stream = session_add_stream(files->session, &identity, fd);
    fold_set_owner(files->session->fold, file->stream->number, &file->owner);
}

off_t tap_store_count(struct tap_file *file, int fd, struct stream *copy)
{
    struct buf held = {0};
    off_t whole = 0;
    for (ssize_t got; (got = read(fd, buf_reserve(&held, TAP_MAX_LINE), TAP_MAX_LINE)) > 0;) {
        buf_commit(&held, (size_t)got);
        struct slice rest = {held.data, held.length};
        for (const char *end; (end = memchr(rest.data, '\n', rest.length));) {
            struct slice line = {rest.data, (size_t)(end - rest.data)};
            const char *space = memchr(line.data, ' ', line.length);
            file->last_hash = map_hash(slice_after(line, space ? (size_t)(space + 1 - line.data) : 0));
            file->lines++;
            rest = slice_after(rest, line.length + 1);
        }
        size_t used = held.length - rest.length;
        if (copy)
            stream_append(copy, held.data, used);
        whole += (off_t)used;
        buf_drop_front(&held, used);
    }
    buf_free(&held);
    return whole;
}

void tap_store_update_copy(struct tap_file *file)
{
    char bytes[16384];
    for (size_t got; file->copy && (got = stream_read(file->stream, file->copied, bytes, sizeof bytes));) {
        size_t skipped = 0;
        while (file->copy_lead && skipped < got)
            file->copy_lead -= bytes[skipped++] == '\n';
        stream_append(file->copy, bytes + skipped, got - skipped);
        file->copied += got;
    }
}

/* ---- The index ---- */

static void add_owner(cJSON *entry, const struct file_owner *owner)
{
    if (owner->writer == WRITER_OTHER)
        json_add_text(entry, "writer", "other");
    if (owner->writer != WRITER_RANKS)
        return;
    json_add_text(entry, "writer", "ranks");
    json_add_number(entry, "launcher", owner->launcher);
    json_add_number(entry, "rank", owner->rank);
    cJSON_AddBoolToObject(entry, "shared", owner->shared);
    json_add_text(entry, "started", timestamp_format(owner->started).text);
    json_add_text(entry, "seen", timestamp_format(owner->seen).text);
    json_add_number(entry, "first_line", owner->first_line);
    json_add_number(entry, "last_line", owner->last_line);
}

static nanos read_time(const cJSON *entry, const char *name)
{
    const char *text = json_text_or(entry, name, "");
    nanos time = 0;
    timestamp_parse(text, strlen(text), &time);
    return time;
}

/* An index of format 1 names no writers. */
static struct file_owner read_owner(const cJSON *entry)
{
    const char *writer = json_text(entry, "writer");
    int first_line = json_int_or(entry, "first_line", 0), rank = json_int_or(entry, "rank", NO_RANK);
    struct file_owner owner = {.writer = writer ? WRITER_OTHER : WRITER_UNKNOWN, .rank = NO_RANK};
    if (!text_equal(writer, "ranks") || first_line <= 0)
        return owner;
    return (struct file_owner){.writer = WRITER_RANKS,
                               .launcher = json_int_or(entry, "launcher", 0),
                               .rank = rank >= 0 && rank < RUN_MAX_RANKS ? rank : NO_RANK,
                               .shared = json_true(entry, "shared"),
                               .started = read_time(entry, "started"),
                               .seen = read_time(entry, "seen"),
                               .first_line = (uint32_t)first_line,
                               .last_line = (uint32_t)MAX_OF(json_int_or(entry, "last_line", 0), 0)};
}

/* A failure shows where it matters, as a stream that cannot be written; the next change tries again. */
void tap_store_save_index(const struct tap_files *files)
{
    if (files->state != TAKEOVER_WRITING)
        return;
    cJSON *index = cJSON_CreateArray();
    vec_each (file, &files->list) {
        cJSON *entry = json_append_object(index);
        json_add_text(entry, "path", file->path);
        json_add_number(entry, "tee", file->key);
        cJSON_AddBoolToObject(entry, "finished", file->finished);
        add_owner(entry, &file->owner);
    }
    char *path = mem_printf("%s/" INDEX, files->folder), *text = cJSON_Print(index);
    struct error ignored = {0};
    if (text)
        file_write(path, text, strlen(text), 0600, &ignored);
    free(text);
    free(path);
    cJSON_Delete(index);
}

cJSON *tap_store_load_index(const struct tap_files *files)
{
    char *path = mem_printf("%s/" INDEX, files->folder);
    cJSON *index = json_load(path, &(struct error){0});
    free(path);
    return index;
}

struct tap_file *tap_store_load_entry(struct tap_files *files, const cJSON *entry, bool to_continue)
{
    struct tap_file *file = tap_store_add(files, json_text_or(entry, "path", ""), json_int_or(entry, "tee", 0));
    bool writing = files->state == TAKEOVER_WRITING;
    file->finished = json_true(entry, "finished");
    file->owner = read_owner(entry);
    file->unwatched = true;
    int fd = tap_store_open(files, file, writing ? O_RDWR | O_CREAT : O_RDONLY);
    /* A writer that was killed may have left half a line. */
    if (fd >= 0 && (!to_continue || (writing && ftruncate(fd, tap_store_count(file, fd, NULL)) == 0))) {
        tap_store_add_stream(files, file, fd);
        return file;
    }
    tap_store_add_stream(files, file, -1);
    file->lines = 0;
    if (fd >= 0 && lseek(fd, 0, SEEK_SET) == 0)
        tap_store_count(file, fd, file->stream);
    if (fd >= 0)
        close(fd);
    return file;
}

void tap_files_free(struct tap_files *files)
{
    vec_each (file, &files->list) {
        free(file->name);
        free(file->stored_as);
        free(file->path);
        stream_free(file->copy);
        buf_free(&file->partial);
    }
    vec_free(&files->list);
    buf_free(&files->batch);
    buf_free(&files->scratch);
    free(files->folder);
    free(files->directory);
    stream_free(files->telemetry_copy);
    if (files->lock >= 0)
        close(files->lock);
}
