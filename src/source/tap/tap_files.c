#include "source/tap/tap_files.h"

#include <fcntl.h>

#include "source/tap/tap_wire.h"

#define CUT_MARK " [rftop: the rest of this line was left out]"

static struct tap_file *newest_at(struct tap_files *files, const char *path)
{
    struct tap_file *newest = NULL;
    vec_each (file, &files->list)
        if (text_equal(file->path, path))
            newest = file;
    return newest;
}

void tap_files_open(struct tap_files *files, int key, struct slice how, struct slice path)
{
    char *text = mem_strndup(path.data, path.length);
    struct tap_file *file = newest_at(files, text);
    if (file && file->key != key && slice_is(how, "new")) { /* another process has begun it afresh */
        file->finished = true;
        file->open = false;
        file = NULL;
    } else if (file && file->key != key && slice_is(how, "again")) {
        file = NULL;
    }
    if (!file && !slice_is(how, "again") && files->list.count < TAP_MAX_FILES) {
        file = tap_store_add(files, text, key);
        int fd = files->state == TAKEOVER_WRITING ? tap_store_open(files, file, O_RDWR | O_CREAT | O_TRUNC) : -1;
        tap_store_add_stream(files, file, fd);
    }
    free(text);
    if (!file)
        return;
    file->key = key;
    file->finished = false;
    file->open = true;
    file->appended = slice_is(how, "append");
    file->lines_seen = 0;
    file->masking = (struct redact_state){0};
    buf_free(&file->partial);
    tap_store_save_index(files);
}

struct tap_file *tap_files_find(struct tap_files *files, int key)
{
    vec_each (file, &files->list)
        if (file->open && file->key == key)
            return file;
    return NULL;
}

static void end_line(struct tap_files *files, struct tap_file *file, nanos stamp)
{
    if (file->partial.length > TAP_MAX_LINE) {
        buf_truncate(&file->partial, TAP_MAX_LINE);
        buf_add_text(&file->partial, CUT_MARK);
    }
    struct slice line =
        redact_line(&file->masking, (struct slice){buf_text(&file->partial), file->partial.length}, &files->scratch);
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
        tap_store_save_index(files);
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
    tap_store_update_copy(file);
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
    tap_store_save_index(files);
}
