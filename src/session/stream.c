#include "session/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

struct stream *stream_new(int fd)
{
    struct stream *stream = mem_alloc(sizeof *stream);
    stream->fd = fd;
    stream_refresh(stream);
    return stream;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    if (stream->fd >= 0)
        close(stream->fd);
    if (stream->head_size)
        close(stream->head_fd);
    buf_free(&stream->unsaved);
    free(stream);
}

void stream_set_head(struct stream *stream, int fd, uint64_t size)
{
    stream->head_fd = fd;
    stream->head_size = size;
}

static bool store(struct stream *stream, const void *data, size_t length)
{
    if (lseek(stream->fd, (off_t)stream->stored, SEEK_SET) >= 0 && file_write_all(stream->fd, data, length)) {
        stream->stored += length;
        stream->write_error = 0;
        return true;
    }
    stream->write_error = errno;
    int undone = ftruncate(stream->fd, (off_t)stream->stored); /* if this fails too, the next write covers the part */
    (void)undone;
    return false;
}

bool stream_append(struct stream *stream, const void *data, size_t length)
{
    if (stream->fd >= 0 && stream->unsaved.length && store(stream, stream->unsaved.data, stream->unsaved.length))
        buf_free(&stream->unsaved);
    if (stream->fd >= 0 && !stream->unsaved.length && store(stream, data, length))
        return true;
    buf_add(&stream->unsaved, data, length);
    return false;
}

bool stream_refresh(struct stream *stream)
{
    struct stat file;
    if (stream->fd < 0 || stream->unsaved.length || fstat(stream->fd, &file) != 0 ||
        (uint64_t)file.st_size <= stream->stored)
        return false;
    stream->stored = (uint64_t)file.st_size;
    return true;
}

uint64_t stream_size(const struct stream *stream)
{
    return stream->head_size + stream->stored + stream->unsaved.length;
}

static size_t read_file(int fd, uint64_t size, uint64_t offset, char *into, size_t length)
{
    length = (size_t)MIN_OF(length, size - offset);
    ssize_t got = pread(fd, into, length, (off_t)offset);
    if (got > 0)
        return (size_t)got;
    memset(into, 0, length);
    return length;
}

size_t stream_read(const struct stream *stream, uint64_t offset, char *into, size_t length)
{
    if (offset >= stream_size(stream))
        return 0;
    if (offset < stream->head_size)
        return read_file(stream->head_fd, stream->head_size, offset, into, length);
    offset -= stream->head_size;
    if (offset < stream->stored)
        return read_file(stream->fd, stream->stored, offset, into, length);
    offset -= stream->stored;
    length = (size_t)MIN_OF(length, stream->unsaved.length - offset);
    memcpy(into, stream->unsaved.data + offset, length);
    return length;
}

int stream_file_at(const struct stream *stream, uint64_t offset, uint64_t *end)
{
    *end = stream->head_size ? stream->head_size : stream->stored;
    return offset >= *end ? -1 : stream->head_size ? stream->head_fd : stream->fd;
}

void stream_release(struct stream *stream, uint64_t offset)
{
    if (stream->fd >= 0 || offset <= stream->head_size + stream->stored)
        return;
    buf_drop_front(&stream->unsaved, (size_t)(offset - stream->head_size - stream->stored));
    stream->stored = offset - stream->head_size;
}
