#include "source/tap/tap_files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "source/tap/tap_wire.h"
#include "store/pod_lines.h"

#define INDEX "index.json"
#define MAX_NAME 80
#define CUT_MARK " [rftop: the rest of this line was left out]"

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
static struct tap_file *add_file(struct tap_files *files, const char *path, int tee)
{
    struct tap_file file = {.name = safe_name(path), .path = mem_strdup(path), .tee = tee, .first_tee = tee};
    file.stored_as = mem_strdup(file.name);
    for (int number = 2; is_stored_as(files, file.stored_as); number++) {
        free(file.stored_as);
        file.stored_as = mem_printf("%d.%s", number, file.name);
    }
    vec_push(&files->list, file);
    return vec_last(&files->list);
}

static int open_stored(const char *folder, const struct tap_file *file, int flags)
{
    char *path = mem_printf("%s/%s", folder, file->stored_as);
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    free(path);
    return fd;
}

/* A failure shows where it matters, as a stream that cannot be written; the next change tries again. */
static void save_index(const struct tap_files *files)
{
    if (!files->folder)
        return;
    cJSON *index = cJSON_CreateArray();
    vec_each (file, &files->list) {
        cJSON *entry = json_append_object(index);
        json_add_text(entry, "path", file->path);
        json_add_number(entry, "tee", file->tee);
        cJSON_AddBoolToObject(entry, "finished", file->finished);
    }
    char *path = mem_printf("%s/" INDEX, files->folder), *text = cJSON_Print(index);
    struct error ignored = {0};
    if (text)
        file_write(path, text, strlen(text), 0600, &ignored);
    free(text);
    free(path);
    cJSON_Delete(index);
}

/* Counts the whole lines that `fd` holds, appends them to `copy` unless that is NULL, and returns their size. */
static off_t count_stored(struct tap_file *file, int fd, struct stream *copy)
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

/* A takeover needs the lines again, even if the session does not. */
static int spool(const struct tap_files *files)
{
    return files->awaited ? file_temporary() : session_spool(files->session);
}

static void load_file(struct tap_files *files, struct tap_file *file, const char *folder, bool to_continue)
{
    int fd = open_stored(folder, file, files->folder ? O_RDWR | O_CREAT : O_RDONLY);
    /* A writer that was killed may have left half a line. */
    if (fd >= 0 && (!to_continue || (files->folder && ftruncate(fd, count_stored(file, fd, NULL)) == 0))) {
        file->stream = session_add_stream(files->session, file->name, fd);
        return;
    }
    file->stream = session_add_stream(files->session, file->name, spool(files));
    file->lines = 0;
    if (fd >= 0 && lseek(fd, 0, SEEK_SET) == 0)
        count_stored(file, fd, file->stream);
    if (fd >= 0)
        close(fd);
}

static void take_lock(struct tap_files *files, const char *folder)
{
    struct error ignored = {0};
    if (file_make_directories(folder, 0700, &ignored))
        files->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (files->lock >= 0 && flock(files->lock, LOCK_EX | LOCK_NB) == 0)
        files->folder = mem_strdup(folder);
    else if (files->lock >= 0 && errno == EWOULDBLOCK)
        files->awaited = mem_strdup(folder);
}

static cJSON *load_index(const char *folder)
{
    char *path = mem_printf("%s/" INDEX, folder);
    cJSON *index = json_load(path, &(struct error){0});
    free(path);
    return index;
}

static struct tap_file *load_entry(struct tap_files *files, const cJSON *entry, const char *folder, bool to_continue)
{
    struct tap_file *file = add_file(files, json_text_or(entry, "path", ""), json_int_or(entry, "tee", 0));
    file->finished = json_true(entry, "finished");
    load_file(files, file, folder, to_continue);
    return file;
}

void tap_files_load(struct tap_files *files, struct session *session, const char *directory, bool to_continue)
{
    *files = (struct tap_files){.session = session, .lock = -1};
    if (!directory)
        return;
    char *folder = mem_printf("%s/passes", directory);
    if (to_continue)
        take_lock(files, folder);
    cJSON *index = load_index(folder), *entry;
    cJSON_ArrayForEach (entry, index) {
        if (files->list.count == TAP_MAX_FILES)
            break;
        load_entry(files, entry, folder, to_continue)->stream->ended = !to_continue;
    }
    if (files->list.count)
        session_wake(session);
    cJSON_Delete(index);
    free(folder);
}

static void update_copy(struct tap_file *file)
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

/* Moves a file that was kept aside to the end of the list, and so to the stored name that goes with that place. */
static void adopt(struct tap_files *files, struct tap_file *own, bool is_stored)
{
    struct tap_file *file = add_file(files, own->path, own->tee), named = *file, stored = {0};
    *file = *own;
    file->stored_as = named.stored_as;
    free(named.name);
    free(named.path);
    free(own->stored_as);
    own->path = NULL;
    int fd = open_stored(files->folder, file, O_RDWR | O_CREAT);
    if (fd >= 0 && file->stream->fd >= 0 && ftruncate(fd, is_stored ? count_stored(&stored, fd, NULL) : 0) == 0)
        file->copy = stream_new(fd);
    else if (fd >= 0)
        close(fd);
    file->copy_lead = stored.lines;
    update_copy(file);
}

static bool is_entry_of(const cJSON *entry, const struct tap_file *file)
{
    int tee = json_int_or(entry, "tee", 0);
    return file->path && text_equal(file->path, json_text_or(entry, "path", "")) &&
           (tee == file->tee || tee == file->first_tee);
}

/* Either process may have seen files that the other missed, so the index's order comes first. */
void tap_files_take_over(struct tap_files *files)
{
    if (!files->awaited || flock(files->lock, LOCK_EX | LOCK_NB) != 0)
        return;
    __typeof__(files->list) own = files->list;
    memset(&files->list, 0, sizeof files->list);
    files->folder = files->awaited;
    files->awaited = NULL;
    cJSON *index = load_index(files->folder), *entry;
    cJSON_ArrayForEach (entry, index) {
        size_t at = 0;
        if (files->list.count == TAP_MAX_FILES)
            break;
        while (at < own.count && !is_entry_of(entry, &own.items[at]))
            at++;
        if (at < own.count)
            adopt(files, &own.items[at], true);
        else
            load_entry(files, entry, files->folder, true);
    }
    vec_each (file, &own)
        if (file->path)
            adopt(files, file, false);
    save_index(files);
    session_wake(files->session);
    cJSON_Delete(index);
    vec_free(&own);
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
    free(files->awaited);
    if (files->lock >= 0)
        close(files->lock);
}

static struct tap_file *newest_at(struct tap_files *files, const char *path)
{
    struct tap_file *newest = NULL;
    vec_each (file, &files->list)
        if (text_equal(file->path, path))
            newest = file;
    return newest;
}

void tap_files_open(struct tap_files *files, int tee, struct slice how, struct slice path)
{
    char *text = mem_strndup(path.data, path.length);
    struct tap_file *file = newest_at(files, text);
    if (file && file->tee != tee && slice_is(how, "new")) { /* another tee has begun it afresh */
        file->finished = true;
        file->open = false;
        file = NULL;
    } else if (file && file->tee != tee && slice_is(how, "again")) {
        file = NULL;
    }
    if (!file && !slice_is(how, "again") && files->list.count < TAP_MAX_FILES) {
        file = add_file(files, text, tee);
        int fd = files->folder ? open_stored(files->folder, file, O_RDWR | O_CREAT | O_TRUNC) : -1;
        file->stream = session_add_stream(files->session, file->name, fd >= 0 ? fd : spool(files));
    }
    free(text);
    if (!file)
        return;
    file->tee = tee;
    file->finished = false;
    file->open = true;
    file->lines_seen = 0;
    buf_free(&file->partial);
    save_index(files);
}

struct tap_file *tap_files_find(struct tap_files *files, int tee)
{
    vec_each (file, &files->list)
        if (file->open && file->tee == tee)
            return file;
    return NULL;
}

static void end_line(struct tap_files *files, struct tap_file *file, nanos stamp)
{
    if (file->partial.length > TAP_MAX_LINE) {
        buf_truncate(&file->partial, TAP_MAX_LINE);
        buf_add_text(&file->partial, CUT_MARK);
    }
    struct slice line = pod_line_mask((struct slice){buf_text(&file->partial), file->partial.length}, &files->scratch);
    if (++file->lines_seen > file->lines) {
        buf_printf(&files->batch, "%s ", timestamp_format(stamp).text);
        buf_add(&files->batch, line.data, line.length);
        buf_add_char(&files->batch, '\n');
        file->lines++;
        file->last_hash = map_hash(line);
    } else if (file->lines_seen == file->lines && map_hash(line) != file->last_hash) {
        /* Something wrote over the file while the tap was away: what follows belongs to no pass that is known. */
        file->open = false;
        file->finished = true;
        save_index(files);
    }
    buf_truncate(&file->partial, 0);
}

void tap_files_add(struct tap_files *files, struct tap_file *file, struct slice text, bool ends_line, nanos stamp)
{
    /* The shell drops some NULs. Dropping all makes a line the same every time that it is sent. */
    for (size_t at = 0, length; file->open && at < text.length && file->partial.length <= TAP_MAX_LINE;
         at += length + 1) {
        length = strnlen(text.data + at, text.length - at);
        buf_add(&file->partial, text.data + at, length);
    }
    if (file->open && ends_line)
        end_line(files, file, stamp);
}

void tap_files_flush(struct tap_files *files, struct tap_file *file)
{
    if (!files->batch.length)
        return;
    stream_append(file->stream, files->batch.data, files->batch.length);
    update_copy(file);
    buf_free(&files->batch);
    session_wake(files->session);
}

void tap_files_finish(struct tap_files *files, struct tap_file *file, nanos stamp)
{
    if (file->partial.length)
        end_line(files, file, stamp);
    tap_files_flush(files, file);
    buf_free(&file->partial);
    file->open = false;
    file->finished = true;
    save_index(files);
}
