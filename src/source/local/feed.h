/* Turns the bytes of a saved log, in any encoding, into a stream's lines. A JSON document that stands for a log
 * (document.h) is gathered whole and converted. */
#ifndef RFTOP_SOURCE_LOCAL_FEED_H
#define RFTOP_SOURCE_LOCAL_FEED_H

#include "base/encoding.h"
#include "base/error.h"
#include "session/stream.h"

#define FEED_CHUNK ((size_t)128 << 10) /* how much a source should give at one turn of the loop */

enum feed_content { FEED_UNKNOWN, FEED_LINES, FEED_DOCUMENT };

/* Set `stream` in a zeroed one. */
struct feed {
    struct stream *stream;
    struct decoder decoder;
    enum feed_content content;
    bool returns_end_lines; /* as they do in a file with no newline near its start, until one comes */
    struct buf held;
};

/* Whether a file that begins like this can be read as it lies, with no feed. */
bool feed_is_needless(struct slice head);
bool feed_add(struct feed *feed, const char *data, size_t length, struct error *error);
bool feed_finish(struct feed *feed, struct error *error);
void feed_free(struct feed *feed);

#endif
