#include "net/websocket.h"

#include <openssl/rand.h>
#include <string.h>

enum { FINAL = 0x80, RESERVED = 0x70, OPCODE = 0x0F, MASKED = 0x80, LENGTH = 0x7F, LENGTH_16 = 126, LENGTH_64 = 127 };

static size_t header_size(const struct websocket_reader *reader)
{
    if (reader->header_length < 2)
        return 2;
    unsigned length = reader->header[1] & LENGTH;
    return length == LENGTH_64 ? 10 : length == LENGTH_16 ? 4 : 2;
}

static unsigned opcode_of(const struct websocket_reader *reader)
{
    return reader->header[0] & OPCODE;
}

static bool is_control(const struct websocket_reader *reader)
{
    return opcode_of(reader) >= WEBSOCKET_OP_CLOSE;
}

static const char *header_mistake(const struct websocket_reader *reader)
{
    unsigned opcode = opcode_of(reader);
    if (reader->header[0] & RESERVED)
        return "a frame uses an extension that was not agreed";
    if (reader->header[1] & MASKED)
        return "the server masked a frame";
    if (opcode > WEBSOCKET_OP_PONG || (opcode > WEBSOCKET_OP_BINARY && opcode < WEBSOCKET_OP_CLOSE))
        return "a frame is of an unknown kind";
    if (reader->remaining >> 63)
        return "a frame has a negative length";
    if (is_control(reader))
        return reader->header[0] & FINAL && reader->remaining <= WEBSOCKET_MAX_CONTROL
                   ? NULL
                   : "a control frame is split or too long";
    if (reader->in_message != (opcode == WEBSOCKET_OP_CONTINUATION))
        return reader->in_message ? "a message began inside another" : "a frame continues no message";
    return NULL;
}

/* Returns whether the header is whole. */
static bool read_header(struct websocket_reader *reader, struct slice *input)
{
    while (reader->header_length < header_size(reader)) {
        if (!input->length)
            return false;
        reader->header[reader->header_length++] = (unsigned char)input->data[0];
        *input = slice_after(*input, 1);
    }
    reader->remaining = reader->header_length == 2 ? reader->header[1] & LENGTH : 0;
    for (size_t i = 2; i < reader->header_length; i++)
        reader->remaining = reader->remaining << 8 | reader->header[i];
    reader->broken = header_mistake(reader);
    reader->in_frame = true;
    reader->header_length = reader->control_length = 0;
    if (!is_control(reader)) {
        reader->message_started &= reader->in_message;
        reader->in_message = !(reader->header[0] & FINAL);
    }
    return true;
}

static struct slice take_payload(struct websocket_reader *reader, struct slice *input)
{
    struct slice piece = {input->data, (size_t)MIN_OF(reader->remaining, input->length)};
    if (piece.length)
        *input = slice_after(*input, piece.length);
    reader->remaining -= piece.length;
    reader->in_frame = reader->remaining > 0;
    return piece;
}

static struct websocket_event read_control(struct websocket_reader *reader, struct slice piece)
{
    static const enum websocket_event_kind kinds[] = {WEBSOCKET_CLOSE, WEBSOCKET_PING, WEBSOCKET_PONG};
    if (piece.length)
        memcpy(reader->control + reader->control_length, piece.data, piece.length);
    reader->control_length += piece.length;
    if (reader->in_frame)
        return (struct websocket_event){WEBSOCKET_MORE};
    return (struct websocket_event){.kind = kinds[opcode_of(reader) - WEBSOCKET_OP_CLOSE],
                                    .payload = {reader->control, reader->control_length}};
}

struct websocket_event websocket_read(struct websocket_reader *reader, struct slice *input)
{
    for (;;) {
        if (!reader->broken && !reader->in_frame && !read_header(reader, input))
            return (struct websocket_event){WEBSOCKET_MORE};
        if (reader->broken)
            return (struct websocket_event){.kind = WEBSOCKET_BROKEN, .payload = slice_of(reader->broken)};
        struct slice piece = take_payload(reader, input);
        if (is_control(reader))
            return read_control(reader, piece);
        if (piece.length) {
            struct websocket_event event = {WEBSOCKET_DATA, !reader->message_started, piece};
            reader->message_started = true;
            return event;
        }
        if (reader->in_frame)
            return (struct websocket_event){WEBSOCKET_MORE};
    }
}

void websocket_add_frame(struct buf *out, enum websocket_opcode opcode, struct slice payload)
{
    int length_bytes = payload.length < LENGTH_16 ? 0 : payload.length <= UINT16_MAX ? 2 : 8;
    size_t short_length = length_bytes == 8 ? LENGTH_64 : length_bytes == 2 ? LENGTH_16 : payload.length;
    buf_add_char(out, (char)(FINAL | opcode));
    buf_add_char(out, (char)(MASKED | short_length));
    while (length_bytes--)
        buf_add_char(out, (char)((uint64_t)payload.length >> (8 * length_bytes) & 0xFF));

    unsigned char key[4] = {0};
    RAND_bytes(key, sizeof key); /* the frame is valid with any key, so a failure costs nothing */
    buf_add(out, key, sizeof key);
    char *masked = buf_reserve(out, payload.length);
    for (size_t i = 0; i < payload.length; i++)
        masked[i] = (char)(payload.data[i] ^ key[i % sizeof key]);
    buf_commit(out, payload.length);
}
