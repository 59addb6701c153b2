#include "source/framer.h"

#include <string.h>

#include "parse/unwrap.h"

bool framer_starved(const struct framer *framer)
{
    return framer->window_offset + framer->window.length >= stream_size(framer->stream);
}

uint64_t framer_offset(const struct framer *framer)
{
    return framer->window_offset + framer->at;
}

static bool refill(struct framer *framer)
{
    struct buf *window = &framer->window;
    if (framer_starved(framer))
        return false;
    buf_drop_front(window, framer->at);
    framer->window_offset += framer->at;
    framer->at = 0;
    char *into = buf_reserve(window, framer->read_size);
    buf_commit(window, stream_read(framer->stream, framer->window_offset + window->length, into, framer->read_size));
    /* Asked once of the whole window, this spares each line its own searches. */
    framer->plain = unwrap_is_plain((struct slice){window->data, window->length});
    return true;
}

static bool skip_rest_of_line(struct framer *framer)
{
    if (framer->at == framer->window.length && !refill(framer))
        return false;
    const char *end = memchr(framer->window.data + framer->at, '\n', framer->window.length - framer->at);
    framer->at = end ? (size_t)(end - framer->window.data) + 1 : framer->window.length;
    framer->skipping = !end;
    return !framer->skipping;
}

static bool give(struct framer *framer, struct frame *frame, size_t length, size_t ending, bool cut)
{
    *frame = (struct frame){{framer->window.data + framer->at, length}, framer_offset(framer), framer->plain, cut};
    framer->next = framer->at + length + ending;
    framer->next_skipping = cut;
    return true;
}

/* Hours of a progress bar, or a file whose lines end in carriage returns, are split at one of those. */
static bool give_long_line(struct framer *framer, struct frame *frame)
{
    for (size_t length = LINE_MAX_BYTES; length > 0; length--)
        if (framer->window.data[framer->at + length] == '\r')
            return give(framer, frame, length, 1, false);
    return give(framer, frame, LINE_MAX_BYTES, 0, true);
}

bool framer_peek(struct framer *framer, struct frame *frame)
{
    if (framer->skipping && !skip_rest_of_line(framer))
        return false;
    do {
        size_t span = MIN_OF(framer->window.length - framer->at, LINE_MAX_BYTES + 1);
        if (span > framer->searched) {
            const char *start = framer->window.data + framer->at;
            const char *end = memchr(start + framer->searched, '\n', span - framer->searched);
            if (end)
                return give(framer, frame, (size_t)(end - start), 1, false);
            framer->searched = span;
        }
        if (span > LINE_MAX_BYTES)
            return give_long_line(framer, frame);
    } while (refill(framer));
    return framer->stream->ended && framer->searched && give(framer, frame, framer->searched, 0, false);
}

void framer_seek(struct framer *framer, uint64_t offset)
{
    if (offset < framer->window_offset || offset > framer->window_offset + framer->window.length) {
        buf_truncate(&framer->window, 0);
        framer->window_offset = offset;
    }
    framer->at = (size_t)(offset - framer->window_offset);
    framer->searched = 0;
    framer->skipping = false;
}

void framer_free(struct framer *framer)
{
    buf_free(&framer->window);
}
