#include "base/encoding.h"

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

static uint32_t held_unit(const struct decoder *decoder, size_t at)
{
    uint32_t first = (unsigned char)decoder->held[at], second = (unsigned char)decoder->held[at + 1];
    return decoder->encoding == ENCODING_UTF16_LE ? second << 8 | first : first << 8 | second;
}

static void feed_utf16(struct decoder *decoder, char byte, struct buf *out)
{
    decoder->held[decoder->held_length++] = byte;
    if (decoder->held_length % 2)
        return;
    uint32_t unit = held_unit(decoder, decoder->held_length - 2);
    if (decoder->held_length == 4) {
        if ((unit & 0xFC00U) == 0xDC00)
            unit = 0x10000 + ((held_unit(decoder, 0) & 0x3FFU) << 10 | (unit & 0x3FFU));
        else
            utf8_encode(out, UTF8_INVALID);
        memcpy(decoder->held, decoder->held + 2, 2);
    }
    decoder->held_length = unit >> 10 == 0xD800 >> 10 ? 2 : 0;
    if (!decoder->held_length)
        utf8_encode(out, unit >> 10 == 0xDC00 >> 10 ? UTF8_INVALID : unit);
}

static void convert(struct decoder *decoder, const char *data, size_t length, struct buf *out)
{
    if (decoder->encoding == ENCODING_UTF8)
        buf_add(out, data, length);
    else
        for (size_t at = 0; at < length; at++)
            feed_utf16(decoder, data[at], out);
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
