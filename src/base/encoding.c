#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

enum encoding encoding_detect(const char *data, size_t length, size_t *mark)
{
    struct slice head = {data, length};
    *mark = 2;
    if (slice_starts(head, "\xFF\xFE"))
        return ENCODING_UTF16_LE;
    if (slice_starts(head, "\xFE\xFF"))
        return ENCODING_UTF16_BE;
    *mark = slice_starts(head, "\xEF\xBB\xBF") ? 3 : 0;
    if (length >= 4 && data[0] && !data[1] && data[2] && !data[3])
        return ENCODING_UTF16_LE;
    if (length >= 4 && !data[0] && data[1] && !data[2] && data[3])
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

/* Leaves in `held` the start of a character that is cut off. Half a surrogate pair becomes U+FFFD. */
static void convert_utf16(struct decoder *decoder, const char *data, size_t length, struct buf *out)
{
    iconv_t converter = iconv_open("UTF-8", decoder->encoding == ENCODING_UTF16_LE ? "UTF-16LE" : "UTF-16BE");
    struct buf input = {0};
    if ((intptr_t)converter == -1) {
        buf_add(out, data, length); /* which is then reported as unrecognized, and not as empty */
        return;
    }
    buf_add(&input, decoder->held, decoder->held_length);
    buf_add(&input, data, length);
    char *from = input.data;
    size_t left = input.length;
    while (left) {
        size_t room = 2 * left; /* two bytes become three at most */
        char *start = buf_reserve(out, room), *to = start;
        bool malformed = iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ;
        buf_commit(out, (size_t)(to - start));
        if (!malformed)
            break;
        utf8_encode(out, UTF8_INVALID);
        from += 2;
        left -= 2;
    }
    decoder->held_length = MIN_OF(left, sizeof decoder->held);
    if (left)
        memcpy(decoder->held, from, decoder->held_length);
    iconv_close(converter);
    buf_free(&input);
}

static void convert(struct decoder *decoder, const char *data, size_t length, struct buf *out)
{
    if (decoder->encoding == ENCODING_UTF8)
        buf_add(out, data, length);
    else
        convert_utf16(decoder, data, length, out);
}

static void decide(struct decoder *decoder, struct buf *out)
{
    struct decoder head = *decoder;
    size_t mark;
    *decoder = (struct decoder){.decided = true, .encoding = encoding_detect(head.held, head.held_length, &mark)};
    convert(decoder, head.held + mark, head.held_length - mark, out);
}

void decoder_feed(struct decoder *decoder, const char *data, size_t length, struct buf *out)
{
    for (; !decoder->decided && length; data++, length--) {
        decoder->held[decoder->held_length++] = *data;
        if (decoder->held_length == sizeof decoder->held)
            decide(decoder, out);
    }
    convert(decoder, data, length, out);
}

void decoder_finish(struct decoder *decoder, struct buf *out)
{
    if (!decoder->decided)
        decide(decoder, out);
}
