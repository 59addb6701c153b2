/* A growable run of bytes, always followed by a NUL. A zeroed one is empty; the holder calls buf_free. */
#ifndef RFTOP_BASE_BUF_H
#define RFTOP_BASE_BUF_H

#include "base/mem.h"

struct buf {
    char *data; /* NULL until something is added: read text through buf_text */
    size_t length, capacity;
};

/* Makes room for `extra` bytes and returns where they go. Follow with buf_commit for those written. */
NEVER_NULL char *buf_reserve(struct buf *buf, size_t extra);
void buf_commit(struct buf *buf, size_t written);

void buf_add(struct buf *buf, const void *data, size_t length);
void buf_add_text(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_drop_front(struct buf *buf, size_t length);
void buf_truncate(struct buf *buf, size_t length);
NEVER_NULL const char *buf_text(const struct buf *buf);
/* Hands the bytes to the caller, to free(), and leaves the buffer empty. */
NEVER_NULL char *buf_take(struct buf *buf);
void buf_free(struct buf *buf);

#endif
