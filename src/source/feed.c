#include "source/feed.h"

#include "base/json.h"
#include "source/document.h"

bool feed_is_needless(struct slice head)
{
    size_t mark;
    return encoding_detect(head.data, head.length, &mark) == ENCODING_UTF8 &&
           document_sniff(slice_after(head, mark), false) == DOCUMENT_NONE;
}

static bool pass_on(struct feed *feed, bool at_end, struct error *error)
{
    struct slice held = {buf_text(&feed->held), feed->held.length};
    if (feed->content == FEED_UNKNOWN) {
        enum document_kind kind = document_sniff(held, at_end);
        if (kind == DOCUMENT_TRACE)
            return error_set(error, STATUS_USAGE, "this is a Chrome trace, not a log. Open it with `rftop trace`.");
        if (kind != DOCUMENT_UNDECIDED)
            feed->content = kind == DOCUMENT_NONE ? FEED_LINES : FEED_DOCUMENT;
    }
    if (feed->content == FEED_LINES) {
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
