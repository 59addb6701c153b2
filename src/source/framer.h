/* Cuts a stream into lines. Where a line ends depends only on where it starts, never on how the bytes arrived, so a
 * second framer set down at any line's offset sees the same lines. */
#ifndef RFTOP_SOURCE_FRAMER_H
#define RFTOP_SOURCE_FRAMER_H

#include "base/text.h"
#include "source/stream.h"

/* Borrows from the framer until it is next used. */
struct frame {
    struct slice text; /* without its line end */
    uint64_t offset;
    bool plain; /* as unwrap takes it */
    bool cut;   /* it went on past LINE_MAX_BYTES, and the rest is skipped */
};

/* Set `stream` and `read_size` in a zeroed one. */
struct framer {
    const struct stream *stream;
    size_t read_size;
    struct buf window;
    uint64_t window_offset;
    size_t at;       /* where the next line starts in the window */
    size_t searched; /* how much from there is known to hold no newline */
    size_t next;     /* where the line after the one just peeked at starts */
    bool plain, skipping, next_skipping;
};

/* The next line, if all of it is there. Skipping the rest of a very long line may take several calls: framer_starved
 * tells that apart from having nothing to read. */
bool framer_peek(struct framer *framer, struct frame *frame);
/* Steps past the line just peeked at. */
static inline void framer_advance(struct framer *framer)
{
    framer->at = framer->next;
    framer->searched = 0;
    framer->skipping = framer->next_skipping;
}

void framer_seek(struct framer *framer, uint64_t offset);
/* The offset of the first byte that has not been stepped past. */
uint64_t framer_offset(const struct framer *framer);
/* Whether the framer has seen all that the stream holds. */
bool framer_starved(const struct framer *framer);
void framer_free(struct framer *framer);

#endif
