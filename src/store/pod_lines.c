#include "store/pod_lines.h"

#include <string.h>

#define RECORD_BYTES 16384 /* the runtime stores a longer line in pieces of this size */
#define MAX_COMPLAINT 500
#define CUT_MARK " [rftop: the rest of this line was left out]"

size_t pod_line_stamp(struct slice line, nanos *stamp)
{
    size_t length = timestamp_parse(line.data, line.length, stamp);
    return length && length < line.length && line.data[length] == ' ' ? length + 1 : 0;
}

/* Older kubelets stamp every piece. */
static struct slice join_pieces(struct slice text, struct buf *joined)
{
    nanos stamp;
    for (size_t skipped; text.length > RECORD_BYTES; text = slice_after(text, RECORD_BYTES + skipped)) {
        skipped = pod_line_stamp(slice_after(text, RECORD_BYTES), &stamp);
        buf_add(joined, text.data, RECORD_BYTES);
    }
    if (!joined->length)
        return text;
    buf_add(joined, text.data, text.length);
    return (struct slice){joined->data, joined->length};
}

static void add_line(struct pod_lines *lines, struct slice text, struct buf *out)
{
    struct buf joined = {0}, masked = {0};
    bool too_long = text.length > POD_MAX_LINE;
    text.length = MIN_OF(text.length, POD_MAX_LINE);
    text = redact_line(&lines->secrets, join_pieces(text, &joined), &masked);
    buf_add(out, lines->stamp.data, lines->stamp.length);
    buf_add(out, text.data, text.length);
    buf_add_text(out, too_long ? CUT_MARK "\n" : "\n");
    buf_free(&joined);
    buf_free(&masked);
}

/* With no stamp before them, they are the end of a long line whose start is older than what was asked for. */
static void release_unstamped(struct pod_lines *lines, struct buf *out)
{
    struct slice rest = {lines->unstamped.data, lines->stamp.length ? lines->unstamped.length : 0};
    for (const char *end; rest.length && (end = memchr(rest.data, '\n', rest.length));) {
        add_line(lines, (struct slice){rest.data, (size_t)(end - rest.data)}, out);
        rest = slice_after(rest, (size_t)(end - rest.data) + 1);
    }
    buf_free(&lines->unstamped);
}

static void take_line(struct pod_lines *lines, struct slice line, struct buf *out)
{
    nanos stamp;
    size_t prefix = pod_line_stamp(line, &stamp);
    if (prefix || lines->unstamped.length > POD_MAX_LINE)
        release_unstamped(lines, out);
    if (!prefix) {
        buf_add(&lines->unstamped, line.data, line.length);
        buf_add_char(&lines->unstamped, '\n');
        return;
    }
    buf_truncate(&lines->stamp, 0);
    buf_add(&lines->stamp, line.data, prefix);
    add_line(lines, slice_after(line, prefix), out);
}

void pod_lines_feed(struct pod_lines *lines, struct slice bytes, struct buf *out)
{
    const size_t most = POD_MAX_LINE + RECORD_BYTES; /* enough to tell, stamp aside, that it is too long */
    while (bytes.length) {
        const char *end = memchr(bytes.data, '\n', bytes.length);
        size_t length = end ? (size_t)(end - bytes.data) : bytes.length;
        buf_add(&lines->partial, bytes.data, MIN_OF(length, most - lines->partial.length));
        if (!end)
            return;
        take_line(lines, (struct slice){buf_text(&lines->partial), lines->partial.length}, out);
        buf_truncate(&lines->partial, 0);
        bytes = slice_after(bytes, length + 1);
    }
}

/* Where one of the kubelet's errors is glued to a line that it had begun; or NULL. */
static const char *find_complaint(struct slice text)
{
    static const char *const openings[] = {"unable to retrieve container logs for", "failed to create fsnotify watcher",
                                           "failed to try resolving symlinks",      "failed to open log file",
                                           "failed to get parse function",          "rpc error: code = "};
    const char *found = NULL;
    for (size_t at = 0; at < COUNT_OF(openings) && !found; at++)
        found = memmem(text.data, text.length, openings[at], strlen(openings[at]));
    return found;
}

void pod_lines_end(struct pod_lines *lines, struct buf *tail, struct buf *complaint)
{
    nanos stamp;
    struct slice rest = {buf_text(&lines->partial), lines->partial.length};
    size_t prefix = pod_line_stamp(rest, &stamp);
    const char *glued = find_complaint(rest);
    bool cut_in_stamp = !prefix && rest.length && strspn(rest.data, "0123456789-T:.Z+") == rest.length;
    if (prefix && !glued) {
        take_line(lines, rest, tail);
    } else if (!cut_in_stamp) {
        rest = slice_after(rest, glued ? (size_t)(glued - rest.data) : 0);
        buf_add(&lines->unstamped, rest.data, rest.length);
        rest = slice_trim((struct slice){buf_text(&lines->unstamped), lines->unstamped.length});
        redact_add_safe(complaint, rest);
        buf_truncate(complaint, MIN_OF(complaint->length, MAX_COMPLAINT));
    }
    pod_lines_free(lines);
}

void pod_lines_free(struct pod_lines *lines)
{
    buf_free(&lines->partial);
    buf_free(&lines->unstamped);
    buf_free(&lines->stamp);
    lines->secrets = (struct redact_state){0};
}
