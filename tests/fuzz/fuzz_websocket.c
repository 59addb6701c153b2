/* Any bytes, as the reply to an upgrade and as frames. Whole or a byte at a time, frames must read the same. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "net/upgrade.h"
#include "net/websocket.h"

/* Writes each message and control frame after a mark. */
static void transcribe(struct slice input, size_t step, struct buf *out)
{
    struct websocket_reader reader = {0};
    for (size_t at = 0; at < input.length; at += step) {
        struct slice piece = {input.data + at, MIN_OF(step, input.length - at)};
        for (struct websocket_event event; (event = websocket_read(&reader, &piece)).kind != WEBSOCKET_MORE;) {
            if (event.kind != WEBSOCKET_DATA || event.first)
                buf_printf(out, "<%d>", event.kind);
            buf_add(out, event.payload.data, event.payload.length);
            if (event.kind == WEBSOCKET_BROKEN)
                return;
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct upgrade_key key = {"dGhlIHNhbXBsZSBub25jZQ=="};
    struct slice input = {(const char *)data, size};
    struct upgrade_reply reply = upgrade_read_reply(input, size % 2, &key);
    if (reply.state == UPGRADE_ACCEPTED || reply.state == UPGRADE_REFUSED)
        input = reply.rest;

    struct buf whole = {0}, bytewise = {0};
    transcribe(input, input.length, &whole);
    transcribe(input, 1, &bytewise);
    if (whole.length != bytewise.length || memcmp(buf_text(&whole), buf_text(&bytewise), whole.length) != 0)
        abort();
    buf_free(&whole);
    buf_free(&bytewise);
    return 0;
}
