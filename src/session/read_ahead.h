/* Reads a long stretch of a file ahead of the fold, in chunks of whole lines, and scans them (parse/scanner.h). A
 * second thread does this, and the caller's joins in whenever it would have to wait. The second shares nothing but the
 * file and the rules, which it only reads, and it ends with the stretch. */
#ifndef RFTOP_SESSION_READ_AHEAD_H
#define RFTOP_SESSION_READ_AHEAD_H

#include "parse/scanner.h"

struct chunk {
    struct buf text;
    bool plain; /* unwrap_is_plain */
    struct keyword_finds finds;
    scanned_lines scanned;
};

struct read_ahead;

/* Borrows the descriptor and the rules. `from` is the start of a line. NULL if no thread can be had. */
struct read_ahead *read_ahead_start(int fd, uint64_t from, uint64_t to, const struct rules *rules);
/* Exchanges the caller's chunk, whose memory will be used again, for the next one. False, with the caller's left as it
 * was, at the end of the stretch, and at whatever is not whole lines: a very long line, or a file cut short. Without
 * `scanning`, chunks from now on get `finds` in place of `scanned`. */
bool read_ahead_next(struct read_ahead *ahead, struct chunk *chunk, bool scanning);
void read_ahead_stop(struct read_ahead *ahead);
void chunk_free(struct chunk *chunk);

#endif
