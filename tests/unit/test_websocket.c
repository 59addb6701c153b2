#include "unit.h"

#include <stdlib.h>

#include "net/upgrade.h"
#include "net/websocket.h"

#define BYTES(literal) ((struct slice){literal, sizeof(literal) - 1})

/* The key and its proof are the example in RFC 6455. */
static const struct upgrade_key sample_key = {"dGhlIHNhbXBsZSBub25jZQ=="};
#define ACCEPTED                                                                                 \
    "HTTP/1.1 101 Switching Protocols\r\nsec-websocket-accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n" \
    "Sec-WebSocket-Protocol: v4.channel.k8s.io\r\n\r\n"

static void transcribe(struct websocket_reader *reader, struct slice piece, struct buf *out)
{
    static const char *const marks[] = {"", "<message>", "<ping>", "<pong>", "<close>", "<broken>"};
    for (struct websocket_event event; (event = websocket_read(reader, &piece)).kind != WEBSOCKET_MORE;) {
        if (event.kind != WEBSOCKET_DATA || event.first)
            buf_add_text(out, marks[event.kind]);
        buf_add(out, event.payload.data, event.payload.length);
        if (event.kind == WEBSOCKET_BROKEN)
            return;
    }
    assert_int_equal(piece.length, 0);
}

static void expect_when_cut(struct slice wire, size_t first, size_t second, struct slice expected)
{
    struct websocket_reader reader = {0};
    struct buf got = {0};
    transcribe(&reader, (struct slice){wire.data, first}, &got);
    transcribe(&reader, (struct slice){wire.data + first, second - first}, &got);
    transcribe(&reader, slice_after(wire, second), &got);
    assert_int_equal(got.length, expected.length);
    assert_memory_equal(got.data, expected.data, expected.length);
    buf_free(&got);
}

TEST(frames_read_the_same_wherever_they_are_cut)
{
    struct slice wire = BYTES("\x82\x01\x01"                 /* only a channel's number */
                              "\x02\x00"                     /* a message that starts with an empty frame */
                              "\x00\x04\x01p\0q"             /* ... goes on with a NUL */
                              "\x89\x02hi"                   /* ... is interrupted */
                              "\x00\x7e\x00\x03\x82\x00\x88" /* ... holds what looks like frames */
                              "\x8a\x00"
                              "\x80\x7f\0\0\0\0\0\0\0\x02yz" /* ... and ends with a 64-bit length */
                              "\x82\x00"
                              "\x81\x02\x03{"
                              "\x88\x02\x03\xe8");
    struct slice expected =
        BYTES("<message>\x01<message>\x01p\0q<ping>hi\x82\x00\x88<pong>yz<message>\x03{<close>\x03\xe8");
    for (size_t first = 0; first <= wire.length; first++)
        for (size_t second = first; second <= wire.length; second++)
            expect_when_cut(wire, first, second, expected);
}

TEST(a_huge_frame_is_handed_on_as_it_comes)
{
    expect_when_cut(BYTES("\x82\x7f\0\0\x01\0\0\0\0\0xyz"), 4, 11, BYTES("<message>xyz"));
}

TEST(malformed_frames_break_the_stream_for_good)
{
    const struct {
        struct slice wire;
        const char *why;
    } cases[] = {
        {BYTES("\xc2\x00"), "extension"},
        {BYTES("\x82\x80"), "masked"},
        {BYTES("\x83\x00"), "unknown kind"},
        {BYTES("\x8b\x00"), "unknown kind"},
        {BYTES("\x09\x00"), "split or too long"},
        {BYTES("\x89\x7e\x00\x7e"), "split or too long"},
        {BYTES("\x80\x00"), "continues no"},
        {BYTES("\x02\x00\x82\x00"), "inside another"},
        {BYTES("\x82\x7f\x80\0\0\0\0\0\0\0"), "negative"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct websocket_reader reader = {0};
        struct slice wire = cases[i].wire, good = BYTES("\x82\x01x");
        assert_contains(websocket_read(&reader, &wire).payload.data, cases[i].why);
        assert_int_equal(websocket_read(&reader, &good).kind, WEBSOCKET_BROKEN);
    }
}

TEST(sent_frames_are_masked_and_use_the_shortest_length)
{
    const struct {
        size_t size;
        struct slice header;
    } cases[] = {{0, BYTES("\x82\x80")},
                 {125, BYTES("\x82\xfd")},
                 {126, BYTES("\x82\xfe\x00\x7e")},
                 {65535, BYTES("\x82\xfe\xff\xff")},
                 {65536, BYTES("\x82\xff\0\0\0\0\0\x01\0\0")}};
    char *payload = memset(mem_alloc(65536), 'x', 65536);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf out = {0};
        websocket_add_frame(&out, WEBSOCKET_OP_BINARY, (struct slice){payload, cases[i].size});
        assert_int_equal(out.length, cases[i].header.length + 4 + cases[i].size);
        assert_memory_equal(out.data, cases[i].header.data, cases[i].header.length);
        const char *key = out.data + cases[i].header.length;
        for (size_t at = 0; at < cases[i].size; at++)
            assert_int_equal(key[4 + at] ^ key[at % 4], 'x');
        buf_free(&out);
    }
    free(payload);
}

static struct upgrade_reply read_when_whole(const char *text, size_t spare)
{
    size_t length = strlen(text);
    for (size_t cut = 0; cut < length - spare; cut++)
        assert_int_equal(upgrade_read_reply((struct slice){text, cut}, false, &sample_key).state, UPGRADE_INCOMPLETE);
    return upgrade_read_reply(slice_of(text), false, &sample_key);
}

TEST(frames_may_arrive_with_the_headers)
{
    struct upgrade_reply reply = read_when_whole(ACCEPTED "\x82\x01\x01", 3);
    assert_int_equal(reply.state, UPGRADE_ACCEPTED);
    assert_true(slice_is(reply.protocol, "v4.channel.k8s.io"));
    assert_true(slice_is(reply.rest, "\x82\x01\x01"));
}

TEST(a_refusal_waits_for_its_body)
{
    struct upgrade_reply reply = read_when_whole("HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\nno", 0);
    assert_int_equal(reply.state, UPGRADE_REFUSED);
    assert_int_equal(reply.status, 403);
    assert_true(slice_is(reply.rest, "no"));

    reply = read_when_whole("HTTP/1.1 400 Bad\r\nTransfer-Encoding: chunked\r\n\r\nB\r\nnot running\r\n0\r\n\r\n", 7);
    assert_true(slice_is(reply.rest, "not running"));

    reply = upgrade_read_reply(slice_of("HTTP/1.0 502 Bad Gateway\r\n\r\ngone"), true, &sample_key);
    assert_int_equal(reply.state, UPGRADE_REFUSED);
    assert_true(slice_is(reply.rest, "gone"));
}

TEST(other_replies_are_invalid)
{
    struct upgrade_key other = upgrade_new_key();
    assert_int_equal(upgrade_read_reply(slice_of(ACCEPTED), false, &other).state, UPGRADE_INVALID);
    assert_int_equal(upgrade_read_reply(slice_of("SSH-2.0\r\n\r\n"), false, &other).state, UPGRADE_INVALID);
    assert_int_equal(upgrade_read_reply(slice_of("HTTP/1.1 101 Sw"), true, &other).state, UPGRADE_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_read_the_same_wherever_they_are_cut),
        cmocka_unit_test(a_huge_frame_is_handed_on_as_it_comes),
        cmocka_unit_test(malformed_frames_break_the_stream_for_good),
        cmocka_unit_test(sent_frames_are_masked_and_use_the_shortest_length),
        cmocka_unit_test(frames_may_arrive_with_the_headers),
        cmocka_unit_test(a_refusal_waits_for_its_body),
        cmocka_unit_test(other_replies_are_invalid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
