/* Strings and borrowed slices of them, UTF-8, and making untrusted bytes safe to show. */
#ifndef RFTOP_BASE_TEXT_H
#define RFTOP_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/buf.h"

/* Borrowed bytes with no NUL after them. `data` is NULL for "absent". */
struct slice {
    const char *data;
    size_t length;
};

struct slice slice_of(const char *text); /* NULL gives an absent slice */
struct slice slice_trim(struct slice slice);
bool slice_is(struct slice slice, const char *text);
/* Removes and returns the first run of non-blank bytes; an empty slice when there are no more. */
struct slice slice_next_word(struct slice *rest);
/* The whole slice as a finite decimal number, or NAN. */
double slice_number(struct slice slice);

static inline struct slice slice_after(struct slice slice, size_t skipped)
{
    skipped = MIN_OF(skipped, slice.length);
    return skipped ? (struct slice){slice.data + skipped, slice.length - skipped} : slice;
}

static inline bool slice_starts(struct slice slice, const char *prefix)
{
    size_t length = strlen(prefix);
    return slice.data && slice.length >= length && memcmp(slice.data, prefix, length) == 0;
}

bool text_equal(const char *a, const char *b); /* either may be NULL */
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* The word in a NULL-terminated list that is fewest edits away from `word`; NULL only for an empty list. */
const char *text_nearest(const char *word, const char *const *candidates);

#define UTF8_INVALID 0xFFFDU
/* Decodes one character and returns its length, at least 1. A malformed byte gives UTF8_INVALID. */
size_t utf8_decode(const char *text, size_t length, uint32_t *character);
void utf8_encode(struct buf *out, uint32_t character);

/* Appends one line of valid UTF-8 that a terminal can only display: escape sequences are dropped, a tab or line
 * break becomes a space, and other control, direction-changing and malformed characters become "?". */
void text_add_safe(struct buf *out, const char *text, size_t length);
/* The same into an array, cut between characters to fit. NULL gives "". */
void text_copy_safe(char *out, size_t size, const char *text);
/* As text_add_safe, for text of several lines, whose line breaks are kept. */
void text_add_safe_lines(struct buf *out, const char *text, size_t length);
/* The length of the escape sequence that starts at text[0], which is ESC. */
size_t text_escape_length(const char *text, size_t length);

#endif
