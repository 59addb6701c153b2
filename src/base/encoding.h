/* Turns text as editors and shells save it (UTF-8 with a byte-order mark, UTF-16) into plain UTF-8, piece by piece. */
#ifndef RFTOP_BASE_ENCODING_H
#define RFTOP_BASE_ENCODING_H

#include "base/text.h"

enum encoding { ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* A zeroed one is ready. */
struct decoder {
    bool decided;
    enum encoding encoding;
    char held[4]; /* the start of a mark or of a character */
    size_t held_length;
};

/* Judges by the first four bytes. `mark` gets the length of the byte-order mark, if any. */
enum encoding encoding_detect(const char *data, size_t length, size_t *mark);
void decoder_feed(struct decoder *decoder, const char *data, size_t length, struct buf *out);
void decoder_finish(struct decoder *decoder, struct buf *out);

#endif
