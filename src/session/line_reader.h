/* Cuts a stream into lines. Where a line ends depends only on where it starts, never on how the bytes arrived, so a
 * second reader set down at any line's offset sees the same lines. */
#ifndef RFTOP_SESSION_LINE_READER_H
#define RFTOP_SESSION_LINE_READER_H

#include "session/read_ahead.h"
#include "session/stream.h"

/* Borrows from the reader until it is next used. */
struct raw_line {
    struct slice text; /* without its line end */
    uint64_t offset;
    bool plain; /* as unwrap takes it */
    bool cut;   /* it went on past LINE_MAX_BYTES, and the rest is skipped */
};

/* Set `stream` and `read_size` in a zeroed one. */
struct line_reader {
    const struct stream *stream;
    size_t read_size;
    struct chunk window;
    uint64_t window_offset;
    size_t at;       /* where the next line starts in the window */
    size_t searched; /* how much from there is known to hold no newline */
    size_t next;     /* where the line after the one just peeked at starts */
    bool skipping, next_skipping;
    /* Set by the holder to let a second thread read ahead with these; cleared when that has ended. */
    const struct rules *rules;
    struct read_ahead *ahead;
    bool scanning; /* set by the holder, for read_ahead_next */
    size_t scanned_passed;
};

/* The next line, if all of it is there. Skipping the rest of a very long line may take several calls:
 * line_reader_starved tells that apart from having nothing to read. */
bool line_reader_peek(struct line_reader *line_reader, struct raw_line *raw);
/* Steps past the line just peeked at. */
static inline void line_reader_advance(struct line_reader *line_reader)
{
    line_reader->at = line_reader->next;
    line_reader->searched = 0;
    line_reader->skipping = line_reader->next_skipping;
}

/* The scanned line whose chatter starts with the next line, or NULL. */
static inline const struct scanned_line *line_reader_scanned(struct line_reader *line_reader)
{
    for (; line_reader->scanned_passed < line_reader->window.scanned.count; line_reader->scanned_passed++) {
        const struct scanned_line *scanned = &line_reader->window.scanned.items[line_reader->scanned_passed];
        if (scanned->chatter_start >= line_reader->at)
            return scanned->chatter_start == line_reader->at ? scanned : NULL;
    }
    return NULL;
}

/* Steps past that line. */
static inline void line_reader_pass_scanned(struct line_reader *line_reader, const struct scanned_line *scanned)
{
    enum { AHEAD = 6 };
    line_reader->at = scanned->start + scanned->length + 1;
    line_reader->searched = 0;
    /* The text may be in the other core's cache, and waiting for it would take as long as all the rest. */
    if (++line_reader->scanned_passed + AHEAD < line_reader->window.scanned.count) {
        const char *text = line_reader->window.text.data + scanned[AHEAD].start;
        __builtin_prefetch(text + scanned[AHEAD].length / 2);
        __builtin_prefetch(text + scanned[AHEAD].length);
    }
}

void line_reader_seek(struct line_reader *line_reader, uint64_t offset);
/* The offset of the first byte that has not been stepped past. */
uint64_t line_reader_offset(const struct line_reader *line_reader);
/* Whether the reader has seen all that the stream holds. */
bool line_reader_starved(const struct line_reader *line_reader);
void line_reader_free(struct line_reader *line_reader);

#endif
