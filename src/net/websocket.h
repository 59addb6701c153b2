/* A client's side of WebSocket framing (RFC 6455), with no I/O. The reader takes bytes in pieces of any size and hands
 * payloads back in place, so its memory does not depend on the size of a message. */
#ifndef RFTOP_NET_WEBSOCKET_H
#define RFTOP_NET_WEBSOCKET_H

#include "base/text.h"

#define WEBSOCKET_MAX_CONTROL 125

enum websocket_opcode {
    WEBSOCKET_OP_CONTINUATION = 0,
    WEBSOCKET_OP_TEXT = 1,
    WEBSOCKET_OP_BINARY = 2,
    WEBSOCKET_OP_CLOSE = 8,
    WEBSOCKET_OP_PING = 9,
    WEBSOCKET_OP_PONG = 10,
};

enum websocket_event_kind {
    WEBSOCKET_MORE, /* the input is used up */
    WEBSOCKET_DATA, /* a piece of a message, never empty */
    WEBSOCKET_PING,
    WEBSOCKET_PONG,
    WEBSOCKET_CLOSE,
    WEBSOCKET_BROKEN, /* for good; the payload says why */
};

struct websocket_event {
    enum websocket_event_kind kind;
    bool first;           /* the piece starts its message */
    struct slice payload; /* inside the input or the reader: valid until the next call */
};

/* A zeroed one is ready, and holds nothing to free. */
struct websocket_reader {
    unsigned char header[10];
    size_t header_length;
    uint64_t remaining; /* of the frame's payload */
    bool in_frame, in_message, message_started;
    char control[WEBSOCKET_MAX_CONTROL];
    size_t control_length;
    const char *broken;
};

/* Takes bytes off the front of `input` up to the next event. */
struct websocket_event websocket_read(struct websocket_reader *reader, struct slice *input);

/* Appends one whole frame, masked with a random key as a client's must be. */
void websocket_add_frame(struct buf *out, enum websocket_opcode opcode, struct slice payload);

#endif
