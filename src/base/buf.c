#include "base/buf.h"

#include <stdlib.h>
#include <string.h>

char *buf_reserve(struct buf *buf, size_t extra)
{
    size_t needed = buf->length + extra + 1;
    if (!buf->data || needed > buf->capacity) {
        buf->capacity = MAX_OF(needed, buf->capacity + buf->capacity / 2 + 32);
        buf->data = mem_resize(buf->data, buf->capacity, 1);
        buf->data[buf->length] = '\0';
    }
    return buf->data + buf->length;
}

void buf_commit(struct buf *buf, size_t written)
{
    buf->length += written;
    buf->data[buf->length] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t length)
{
    char *end = buf_reserve(buf, length);
    if (length)
        memcpy(end, data, length);
    buf_commit(buf, length);
}

void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char byte)
{
    buf_add(buf, &byte, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    buf_add_text(buf, text);
    free(text);
}

void buf_drop_front(struct buf *buf, size_t length)
{
    length = MIN_OF(length, buf->length);
    if (!length)
        return;
    memmove(buf->data, buf->data + length, buf->length - length);
    buf_truncate(buf, buf->length - length);
}

void buf_truncate(struct buf *buf, size_t length)
{
    if (length < buf->length) {
        buf->length = length;
        buf->data[length] = '\0';
    }
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
    char *data = buf->data ? buf->data : mem_alloc(1);
    *buf = (struct buf){0};
    return data;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
