/* Does for a stretch of a log all the work that needs no knowledge of the run: it finds the lines, takes off their
 * prefixes and tries the rules. A scanner changes nothing but itself and its output, so each thread may have one. */
#ifndef RFTOP_PARSE_SCANNER_H
#define RFTOP_PARSE_SCANNER_H

#include "parse/rules.h"

/* One line, and before it the chatter: lines that no rule takes, and whose stamps do not go back, up to and including
 * this line's. Offsets are in the scanned text. */
struct scanned_line {
    uint32_t chatter_start, chatter_lines;
    uint32_t start, length; /* as stored, without its newline */
    bool compiling;         /* some of the chatter says that the compiler is at work, which is seldom news */
    struct rule_match match;
    struct line line; /* its time is always set, and the rest if a rule has matched */
};

/* Lines that are left out, such as a collector's JSON records, must be taken in as usual. */
typedef VEC(struct scanned_line) scanned_lines;

struct scanner;

/* Borrows the rules. Call it on the thread that owns them. */
NEVER_NULL struct scanner *scanner_new(const struct rules *rules);
void scanner_free(struct scanner *scanner);
/* The text is whole lines. `plain` is as for unwrap. */
void scanner_scan(struct scanner *scanner, struct slice text, bool plain, scanned_lines *lines);

#endif
