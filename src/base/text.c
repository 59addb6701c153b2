#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

struct slice slice_of(const char *text)
{
    return (struct slice){text, text ? strlen(text) : 0};
}

struct slice slice_trim(struct slice slice)
{
    while (slice.length && is_blank(slice.data[0])) {
        slice.data++;
        slice.length--;
    }
    while (slice.length && is_blank(slice.data[slice.length - 1]))
        slice.length--;
    return slice;
}

bool slice_is(struct slice slice, const char *text)
{
    return slice.length == strlen(text) && slice_starts(slice, text);
}

struct slice slice_next_word(struct slice *rest)
{
    struct slice word = slice_trim(*rest);
    size_t length = 0;
    while (length < word.length && !is_blank(word.data[length]))
        length++;
    *rest = slice_after(word, length);
    word.length = length;
    return word;
}

static double general_number(struct slice slice)
{
    char text[64], *end = NULL;
    if (slice.length >= sizeof text)
        return NAN;
    memcpy(text, slice.data, slice.length);
    text[slice.length] = '\0';
    double value = strtod(text, &end);
    return strspn(text, "0123456789+-.eE") == slice.length && end == text + slice.length && isfinite(value) ? value
                                                                                                            : NAN;
}

double slice_number(struct slice slice)
{
    /* Up to 15 digits and their power of ten are exact doubles, so one division rounds as strtod would. */
    uint64_t digits = 0, scale = 0;
    if (!slice.length)
        return NAN;
    if (slice.length > 15 || slice.data[0] == '.')
        return general_number(slice);
    for (size_t at = 0; at < slice.length; at++) {
        char byte = slice.data[at];
        if (byte >= '0' && byte <= '9') {
            digits = digits * 10 + (uint64_t)(byte - '0');
            scale *= 10;
        } else if (byte == '.' && !scale) {
            scale = 1;
        } else {
            return general_number(slice);
        }
    }
    return scale > 1 ? (double)digits / (double)scale : (double)digits;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    size_t row[LONGEST + 1], a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
    for (size_t j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t changed = diagonal + (a[i - 1] != b[j - 1]), added = MIN_OF(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN_OF(changed, added);
        }
    }
    return row[b_length];
}

const char *text_nearest(const char *word, const char *const *candidates)
{
    const char *best = NULL;
    size_t least = SIZE_MAX;
    for (; *candidates; candidates++) {
        size_t distance = edit_distance(word, *candidates);
        if (distance < least) {
            least = distance;
            best = *candidates;
        }
    }
    return best;
}

size_t utf8_decode(const char *text, size_t length, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text[0];
    *character = lead < 0x80 ? lead : UTF8_INVALID;
    size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || size > length)
        return 1;
    uint32_t value = lead & (0xFFU >> (size + 1));
    for (size_t at = 1; at < size; at++) {
        if (((unsigned char)text[at] & 0xC0U) != 0x80)
            return 1;
        value = value << 6 | ((unsigned char)text[at] & 0x3FU);
    }
    if (value < smallest[size] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 1;
    *character = value;
    return size;
}

void utf8_encode(struct buf *out, uint32_t character)
{
    static const uint32_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned extra = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    char *to = buf_reserve(out, 4);
    to[0] = (char)(leads[extra] | character >> (6 * extra));
    for (unsigned at = 1; at <= extra; at++)
        to[at] = (char)(0x80U | (character >> (6 * (extra - at)) & 0x3FU));
    buf_commit(out, extra + 1);
}

size_t text_escape_length(const char *text, size_t length)
{
    size_t at = 1;
    if (length < 2)
        return 1;
    if (text[1] && strchr("]PX^_k", text[1])) { /* a string: a title, a link or the like */
        for (at = 2; at < length && text[at] != '\n'; at++) {
            if (text[at] == '\a')
                return at + 1;
            if (text[at] == '\033')
                return at + 1 < length && text[at + 1] == '\\' ? at + 2 : at;
        }
        return 2; /* never closed: what follows is shown, not hidden */
    }
    char last_inner = '/';
    if (text[1] == '[') {
        last_inner = '?';
        at++;
    }
    while (at < length && text[at] >= ' ' && text[at] <= last_inner)
        at++;
    return at < length && text[at] > ' ' && text[at] <= '~' ? at + 1 : at;
}

static bool is_unsafe(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) ||
           c == 0x200E || c == 0x200F || c == 0x061C || c == UTF8_INVALID;
}

static void add_safe(struct buf *out, const char *text, size_t length, char line_break)
{
    char *start = buf_reserve(out, length), *to = start;
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t character;
        size = utf8_decode(text + at, length - at, &character);
        if (character == '\033') {
            size = text_escape_length(text + at, length - at);
        } else if (character == '\n') {
            *to++ = line_break;
        } else if (character == '\t' || character == '\r') {
            *to++ = ' ';
        } else if (is_unsafe(character)) {
            *to++ = '?';
        } else {
            memcpy(to, text + at, size);
            to += size;
        }
    }
    buf_commit(out, (size_t)(to - start));
}

void text_add_safe(struct buf *out, const char *text, size_t length)
{
    add_safe(out, text, length, ' ');
}

void text_add_safe_lines(struct buf *out, const char *text, size_t length)
{
    add_safe(out, text, length, '\n');
}

void text_copy_safe(char *out, size_t size, const char *text)
{
    struct buf safe = {0};
    text_add_safe(&safe, text ? text : "", text ? strlen(text) : 0);
    const char *bytes = buf_text(&safe);
    size_t length = MIN_OF(safe.length, size - 1);
    while (length && (bytes[length] & 0xC0) == 0x80)
        length--;
    memcpy(out, bytes, length);
    out[length] = '\0';
    buf_free(&safe);
}
