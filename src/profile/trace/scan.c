#include "profile/trace/scan.h"

#include "base/mem.h"

#include <math.h>
#include <string.h>

/* The window is followed by this many NULs, so that no loop needs a bound and strings can be read by the word. */
enum { PADDING = 16 };

/* Inlined, these keep the cursor in a register. */
#define HOT static inline __attribute__((always_inline))

enum { BLANK = 1, STRUCTURE = 2, ENDS_WORD = 4 };
static const unsigned char classes[256] = {
    [' '] = BLANK | ENDS_WORD,
    ['\t'] = BLANK | ENDS_WORD,
    ['\r'] = BLANK | ENDS_WORD,
    ['\n'] = BLANK | ENDS_WORD,
    [','] = ENDS_WORD,
    ['\0'] = STRUCTURE | ENDS_WORD,
    ['"'] = STRUCTURE | ENDS_WORD,
    ['{'] = STRUCTURE | ENDS_WORD,
    ['}'] = STRUCTURE | ENDS_WORD,
    ['['] = STRUCTURE | ENDS_WORD,
    [']'] = STRUCTURE | ENDS_WORD,
};

static inline bool is(char byte, unsigned class)
{
    return classes[(unsigned char)byte] & class;
}

static inline const char *past_blanks(const char *at)
{
    while (is(*at, BLANK))
        at++;
    return at;
}

/* The next quote, backslash or NUL. */
static inline const char *string_stop(const char *at)
{
    const uint64_t ones = 0x0101010101010101U;
    for (uint64_t word;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = LOW_FIRST(word);
        uint64_t quotes = word ^ ones * '"', slashes = word ^ ones * '\\';
        uint64_t zeros = ((quotes - ones) | (slashes - ones) | (word - ones)) & ~word & ones << 7;
        if (zeros)
            return at + __builtin_ctzll(zeros) / 8;
    }
}

/* From inside a string to its closing quote; failing that, to a NUL or the backslash before one. */
static inline const char *string_end(const char *at)
{
    for (at = string_stop(at); *at == '\\' && at[1];)
        at = string_stop(at + 2);
    return at;
}

static bool skipping(const struct scan_skip *skip)
{
    return skip->depth || skip->quoted;
}

/* Goes on through a string, object or array until it ends or the bytes do. */
static const char *skip_on(struct scan_skip *skip, const char *at)
{
    size_t depth = skip->depth;
    bool quoted = skip->quoted;
    while (depth || quoted) {
        if (quoted) {
            at = string_end(at);
            if (*at != '"')
                break;
            quoted = false;
        } else {
            while (!is(*at, STRUCTURE))
                at++;
            if (!*at)
                break;
            quoted = *at == '"';
            if (!quoted)
                depth = *at == '{' || *at == '[' ? depth + 1 : depth - 1;
        }
        at++;
    }
    *skip = (struct scan_skip){depth, quoted};
    return at;
}

static bool skip_begin(struct scan_skip *skip, char first)
{
    *skip = (struct scan_skip){first == '{' || first == '[', first == '"'};
    return skipping(skip);
}

/* Each `take` moves the cursor past something whole. If it cannot, it leaves the cursor where it had to stop. */
HOT bool take_value(const char **cursor)
{
    const char *start = *cursor, *at = start;
    struct scan_skip skip;
    if (*at == '"') {
        at = string_end(at + 1);
        *cursor = at + (*at != '\0');
        return *at == '"';
    }
    if (skip_begin(&skip, *at)) {
        at = skip_on(&skip, at + 1);
        *cursor = at + (skipping(&skip) && *at);
        return !skipping(&skip);
    }
    while (!is(*at, ENDS_WORD))
        at++;
    *cursor = at;
    return at > start && *at;
}

/* A member's name, its colon and the blanks after that. */
HOT bool take_key(const char **cursor, struct slice *key)
{
    const char *start = *cursor;
    if (*start != '"' || !take_value(cursor))
        return false;
    *key = (struct slice){start + 1, (size_t)(*cursor - start - 2)};
    *cursor = past_blanks(*cursor);
    if (**cursor != ':')
        return false;
    *cursor = past_blanks(*cursor + 1);
    return true;
}

#define KEY_IS(key, text) ((key).length == sizeof(text) - 1 && memcmp((key).data, text, sizeof(text) - 1) == 0)

static inline struct slice *member_for(struct scan_event *event, struct slice key)
{
    return KEY_IS(key, "ph")     ? &event->ph
           : KEY_IS(key, "ts")   ? &event->ts
           : KEY_IS(key, "pid")  ? &event->pid
           : KEY_IS(key, "tid")  ? &event->tid
           : KEY_IS(key, "dur")  ? &event->dur
           : KEY_IS(key, "name") ? &event->name
           : KEY_IS(key, "args") ? &event->args
                                 : NULL;
}

static bool take_event(const char **cursor, struct scan_event *event)
{
    const char *at = past_blanks(*cursor + 1);
    struct slice key;
    bool whole = true;
    *event = (struct scan_event){0};
    while (*at != '}' && (whole = take_key(&at, &key))) {
        const char *value = at;
        whole = take_value(&at);
        if (!whole)
            break;
        struct slice *member = member_for(event, key);
        if (member)
            *member = (struct slice){value, (size_t)(at - value)};
        at = past_blanks(at);
        if (*at == ',')
            at = past_blanks(at + 1);
    }
    *cursor = at + whole;
    return whole;
}

static bool take_opening(struct scan *scan, const char **cursor)
{
    if (**cursor != '{' && **cursor != '[')
        return false;
    scan->in_object = *(*cursor)++ == '{';
    scan->found_events = !scan->in_object;
    scan->state = scan->in_object ? SCAN_MEMBERS : SCAN_EVENTS;
    return true;
}

/* The file's other members can be of any size, so only their first byte is taken here. */
static bool take_member(struct scan *scan, const char **cursor)
{
    struct slice key;
    if (**cursor == '}') {
        scan->state = SCAN_FINISHED;
        return true;
    }
    if (!take_key(cursor, &key))
        return false;
    if (KEY_IS(key, "traceEvents") && **cursor == '[') {
        scan->state = SCAN_EVENTS;
        scan->found_events = true;
    } else if (!skip_begin(&scan->skip, **cursor)) {
        return take_value(cursor);
    }
    ++*cursor;
    return true;
}

static bool take_element(struct scan *scan, const char **cursor, scan_callback *callback, void *context)
{
    struct scan_event event = {0};
    if (**cursor == ']') {
        scan->state = scan->in_object ? SCAN_MEMBERS : SCAN_FINISHED;
        ++*cursor;
        return true;
    }
    if (!(**cursor == '{' ? take_event(cursor, &event) : take_value(cursor)))
        return false;
    callback(context, &event);
    return true;
}

static bool take_next(struct scan *scan, const char **cursor, scan_callback *callback, void *context)
{
    if (skipping(&scan->skip)) {
        const char *start = *cursor;
        *cursor = skip_on(&scan->skip, start);
        if (*cursor > start)
            return true;
        *cursor += *start == '\\';
        return false;
    }
    const char *start = *cursor;
    while (is(**cursor, BLANK) || **cursor == ',')
        ++*cursor;
    if (*cursor > start)
        return true;
    return scan->state == SCAN_EVENTS    ? take_element(scan, cursor, callback, context)
           : scan->state == SCAN_MEMBERS ? take_member(scan, cursor)
                                         : take_opening(scan, cursor);
}

void scan_window(struct scan *scan, scan_callback *callback, void *context)
{
    memset(buf_reserve(&scan->window, PADDING), 0, PADDING);
    const char *start = scan->window.data, *end = start + scan->window.length, *at = start;
    while (at < end && scan->state < SCAN_FINISHED) {
        const char *next = at;
        if (take_next(scan, &next, callback, context)) {
            at = next;
        } else if (next >= end && (size_t)(end - at) <= SCAN_MAX_EVENT) {
            break; /* tried again when there is more */
        } else if (next >= end && scan->state == SCAN_EVENTS && skip_begin(&scan->skip, *at)) {
            scan->oversized++;
            at++;
        } else {
            scan->state = SCAN_DAMAGED;
            at = next;
        }
    }
    scan->offset += (size_t)(at - start);
    buf_drop_front(&scan->window, (size_t)(at - start));
}

bool scan_is_whole(const struct scan *scan)
{
    return scan->state == SCAN_FINISHED ||
           (scan->state == SCAN_EVENTS && !scan->in_object && !scan->window.length && !skipping(&scan->skip));
}

bool scan_nanoseconds(struct slice value, int64_t *nanoseconds)
{
    /* Small enough that a start plus a duration, and the distance between two starts, fit. */
    const int64_t most_us = 4000000000000000;
    if (value.length > 2 && value.data[0] == '"')
        value = (struct slice){value.data + 1, value.length - 2};
    if (!value.length)
        return false;

    /* By digits where it can be: a double has no room for fractions of a microsecond since 1970. */
    const char *at = value.data, *end = at + value.length;
    int64_t whole = 0, tenths_ns = 0;
    for (; at < end && *at >= '0' && *at <= '9' && whole < most_us; at++)
        whole = whole * 10 + (*at - '0');
    if (at < end && *at == '.') {
        at++;
        for (int64_t worth = 1000; at < end && *at >= '0' && *at <= '9'; at++, worth /= 10)
            tenths_ns += (*at - '0') * worth;
    }
    if (at == end && whole < most_us) {
        *nanoseconds = whole * 1000 + (tenths_ns + 5) / 10;
        return true;
    }
    double general = slice_number(value);
    if (!(fabs(general) < (double)most_us))
        return false;
    *nanoseconds = llround(general * 1000);
    return true;
}
