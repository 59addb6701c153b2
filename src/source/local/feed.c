#include "source/local/feed.h"

#include "base/json.h"
#include "source/local/document.h"

#define FIRST_LINE_BYTES 4000

static bool has_no_newline(struct slice head)
{
    return !memchr(head.data, '\n', MIN_OF(head.length, FIRST_LINE_BYTES));
}

static bool has_only_returns(struct slice head)
{
    return has_no_newline(head) && memchr(head.data, '\r', MIN_OF(head.length, FIRST_LINE_BYTES));
}

static void end_lines(struct feed *feed)
{
    for (size_t at = 0; feed->returns_end_lines && at < feed->held.length; at++) {
        feed->returns_end_lines = feed->held.data[at] != '\n';
        if (feed->held.data[at] == '\r')
            feed->held.data[at] = '\n';
    }
}

bool feed_is_needless(struct slice head)
{
    size_t mark;
    return encoding_detect(head.data, head.length, &mark) == ENCODING_UTF8 && !has_only_returns(head) &&
           document_sniff(slice_after(head, mark), false) == DOCUMENT_NONE;
}

static bool pass_on(struct feed *feed, bool at_end, struct error *error)
{
    struct slice held = {buf_text(&feed->held), feed->held.length};
    if (feed->content == FEED_UNKNOWN) {
        enum document_kind kind = document_sniff(held, at_end);
        if (kind == DOCUMENT_TRACE)
            return error_set(error, STATUS_USAGE, "this is a Chrome trace, not a log. Open it with `rftop trace`.");
        if (kind == DOCUMENT_UNREAD)
            return error_set(error, STATUS_USAGE,
                             "this is %s, which rftop does not read. Save the log as plain text, as `kubectl logs` or "
                             "`aws logs tail --format short` prints it.",
                             document_unread_name(held));
        if (kind == DOCUMENT_NONE && !at_end && held.length < FIRST_LINE_BYTES && has_no_newline(held))
            return true;
        feed->returns_end_lines = kind == DOCUMENT_NONE && has_only_returns(held);
        if (kind != DOCUMENT_UNDECIDED)
            feed->content = kind == DOCUMENT_NONE ? FEED_LINES : FEED_DOCUMENT;
    }
    if (feed->content == FEED_LINES) {
        end_lines(feed);
        stream_append(feed->stream, held.data, held.length);
        buf_truncate(&feed->held, 0);
    }
    if (feed->content != FEED_DOCUMENT || (!at_end && held.length <= JSON_MAX_BYTES))
        return true;
    struct buf lines = {0};
    bool converted = document_to_lines(held, &lines, error);
    stream_append(feed->stream, buf_text(&lines), lines.length);
    buf_free(&lines);
    buf_free(&feed->held);
    feed->content = FEED_LINES;
    return converted;
}

bool feed_add(struct feed *feed, const char *data, size_t length, struct error *error)
{
    decoder_feed(&feed->decoder, data, length, &feed->held);
    return pass_on(feed, false, error);
}

bool feed_finish(struct feed *feed, struct error *error)
{
    decoder_finish(&feed->decoder, &feed->held);
    return pass_on(feed, true, error);
}

void feed_free(struct feed *feed)
{
    buf_free(&feed->held);
}
