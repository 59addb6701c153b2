#include "session/line_reader.h"

#include <string.h>

#include "parse/unwrap.h"

bool line_reader_starved(const struct line_reader *line_reader)
{
    return line_reader->window_offset + line_reader->window.text.length >= stream_size(line_reader->stream);
}

uint64_t line_reader_offset(const struct line_reader *line_reader)
{
    return line_reader->window_offset + line_reader->at;
}

static bool take_chunk(struct line_reader *line_reader)
{
    uint64_t offset = line_reader_offset(line_reader), end;
    if (!line_reader->ahead && !line_reader->skipping) {
        int fd = stream_file_at(line_reader->stream, offset, &end);
        line_reader->ahead = fd < 0 ? NULL : read_ahead_start(fd, offset, end, line_reader->rules);
    }
    if (!line_reader->ahead || !read_ahead_next(line_reader->ahead, &line_reader->window, line_reader->scanning)) {
        read_ahead_stop(line_reader->ahead);
        line_reader->ahead = NULL;
        line_reader->rules = NULL;
        return false;
    }
    line_reader->window_offset = offset;
    line_reader->at = line_reader->searched = line_reader->scanned_passed = 0;
    return true;
}

static bool refill(struct line_reader *line_reader)
{
    struct buf *window = &line_reader->window.text;
    if (line_reader->rules && take_chunk(line_reader))
        return true;
    if (line_reader_starved(line_reader))
        return false;
    line_reader->window.finds.text = (struct slice){0};
    line_reader->window.scanned.count = 0;
    buf_drop_front(window, line_reader->at);
    line_reader->window_offset += line_reader->at;
    line_reader->at = 0;
    char *into = buf_reserve(window, line_reader->read_size);
    buf_commit(window, stream_read(line_reader->stream, line_reader->window_offset + window->length, into,
                                   line_reader->read_size));
    /* Asked once of the whole window, this spares each line its own searches. */
    line_reader->window.plain = unwrap_is_plain((struct slice){window->data, window->length});
    return true;
}

static bool skip_rest_of_line(struct line_reader *line_reader)
{
    if (line_reader->at == line_reader->window.text.length && !refill(line_reader))
        return false;
    const char *end = memchr(line_reader->window.text.data + line_reader->at, '\n',
                             line_reader->window.text.length - line_reader->at);
    line_reader->at = end ? (size_t)(end - line_reader->window.text.data) + 1 : line_reader->window.text.length;
    line_reader->skipping = !end;
    return !line_reader->skipping;
}

static bool give(struct line_reader *line_reader, struct raw_line *raw, size_t length, size_t ending, bool cut)
{
    *raw = (struct raw_line){{line_reader->window.text.data + line_reader->at, length},
                             line_reader_offset(line_reader),
                             line_reader->window.plain,
                             cut};
    line_reader->next = line_reader->at + length + ending;
    line_reader->next_skipping = cut;
    return true;
}

/* Hours of a progress bar, or a file whose lines end in carriage returns, are split at one of those. */
static bool give_long_line(struct line_reader *line_reader, struct raw_line *raw)
{
    for (size_t length = LINE_MAX_BYTES; length > 0; length--)
        if (line_reader->window.text.data[line_reader->at + length] == '\r')
            return give(line_reader, raw, length, 1, false);
    return give(line_reader, raw, LINE_MAX_BYTES, 0, true);
}

bool line_reader_peek(struct line_reader *line_reader, struct raw_line *raw)
{
    if (line_reader->skipping && !skip_rest_of_line(line_reader))
        return false;
    do {
        size_t span = MIN_OF(line_reader->window.text.length - line_reader->at, LINE_MAX_BYTES + 1);
        if (span > line_reader->searched) {
            const char *start = line_reader->window.text.data + line_reader->at;
            const char *end = memchr(start + line_reader->searched, '\n', span - line_reader->searched);
            if (end)
                return give(line_reader, raw, (size_t)(end - start), 1, false);
            line_reader->searched = span;
        }
        if (span > LINE_MAX_BYTES)
            return give_long_line(line_reader, raw);
    } while (refill(line_reader));
    return line_reader->stream->ended && line_reader->searched &&
           give(line_reader, raw, line_reader->searched, 0, false);
}

void line_reader_seek(struct line_reader *line_reader, uint64_t offset)
{
    if (offset < line_reader->window_offset || offset > line_reader->window_offset + line_reader->window.text.length) {
        buf_truncate(&line_reader->window.text, 0);
        line_reader->window.scanned.count = 0;
        line_reader->window_offset = offset;
    }
    line_reader->at = (size_t)(offset - line_reader->window_offset);
    line_reader->searched = 0;
    line_reader->skipping = false;
}

void line_reader_free(struct line_reader *line_reader)
{
    read_ahead_stop(line_reader->ahead);
    chunk_free(&line_reader->window);
}
