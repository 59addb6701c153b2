#include "unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "session/session.h"
#include "source/pod/pod_merge.h"
#include "store/pod_lines.h"

#define START (1772600400 * SECOND)
#define RECORDS 400

struct record {
    nanos stamp;
    unsigned text;
};

/* A client, and the reply that it is in the middle of. */
struct client {
    struct pod_merge merge;
    struct pod_lines lines;
    struct buf reply;
};

static unsigned draw(unsigned *seed, unsigned below)
{
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 8) % below;
}

static void render(const struct record *records, size_t count, nanos since, struct buf *out)
{
    for (size_t at = 0; at < count; at++)
        if (records[at].stamp >= since / SECOND * SECOND)
            buf_printf(out, "%s text %u\n", timestamp_format(records[at].stamp).text, records[at].text);
}

static void reconnect(struct client *client, const struct record *records, size_t count)
{
    pod_lines_free(&client->lines);
    buf_truncate(&client->reply, 0);
    render(records, count, pod_merge_begin(&client->merge), &client->reply);
}

static enum merge_result receive(struct client *client, size_t length)
{
    struct buf lines = {0};
    length = MIN_OF(length, client->reply.length);
    pod_lines_feed(&client->lines, (struct slice){buf_text(&client->reply), length}, &lines);
    buf_drop_front(&client->reply, length);
    enum merge_result result = pod_merge_take(&client->merge, (struct slice){buf_text(&lines), lines.length});
    if (result != MERGE_OK)
        buf_truncate(&client->reply, 0);
    buf_free(&lines);
    return result;
}

static struct client *open_two(void)
{
    struct client *clients = mem_array(2, sizeof *clients);
    char path[] = "/tmp/rftop-test.XXXXXX";
    clients[0].merge.stream = stream_new(mkstemp(path));
    clients[1].merge.stream = stream_new(open(path, O_RDWR));
    unlink(path);
    return clients;
}

static void close_two(struct client *clients)
{
    for (int at = 0; at < 2; at++) {
        stream_free(clients[at].merge.stream);
        pod_merge_free(&clients[at].merge);
        pod_lines_free(&clients[at].lines);
        buf_free(&clients[at].reply);
    }
    free(clients);
}

static char *stored(const struct client *client)
{
    size_t size = (size_t)stream_size(client->merge.stream), got = 0;
    char *text = mem_alloc(size + 1);
    while (got < size)
        got += stream_read(client->merge.stream, got, text + got, size - got);
    return text;
}

/* Ties, repeats, stamps out of order by up to a second, and long silences. */
static void make_records(struct record *records, unsigned *seed)
{
    static const nanos steps[] = {0, 0, 1, 1000, 40 * MILLISECOND, 300 * MILLISECOND, 0, 7 * SECOND};
    nanos now = START;
    for (size_t at = 0; at < RECORDS; at++) {
        now += steps[draw(seed, COUNT_OF(steps))];
        nanos early = draw(seed, 8) ? 0 : (nanos)draw(seed, 3) * SECOND / 2;
        records[at] = (struct record){now - early, draw(seed, 3)};
    }
}

TEST(any_cuts_and_chunks_of_two_clients_store_the_log_itself)
{
    for (unsigned round = 1; round <= 150; round++) {
        unsigned seed = round;
        struct record records[RECORDS];
        struct client *clients = open_two();
        struct buf expected = {0};
        make_records(records, &seed);
        for (size_t written = 0; written < RECORDS; written += draw(&seed, 3)) {
            struct client *client = &clients[draw(&seed, 2)];
            if (!client->reply.length || !draw(&seed, 6))
                reconnect(client, records, written);
            receive(client, draw(&seed, 900));
        }
        render(records, RECORDS, 0, &expected);
        for (int at = 0; at < 2; at++) {
            do
                reconnect(&clients[at], records, RECORDS);
            while (receive(&clients[at], SIZE_MAX) != MERGE_OK);
            char *text = stored(&clients[at]);
            if (strcmp(text, expected.data) != 0)
                fail_msg("seed %u: %zu bytes, not %zu", round, strlen(text), expected.length);
            free(text);
        }
        buf_free(&expected);
        close_two(clients);
    }
}

TEST(a_rotation_is_marked_only_if_it_took_the_last_stored_line)
{
    struct record records[20];
    for (unsigned at = 0; at < COUNT_OF(records); at++)
        records[at] = (struct record){START + at / 4, at};
    for (size_t first = 0; first < COUNT_OF(records); first++) {
        struct client *client = open_two();
        reconnect(client, records, 10);
        receive(client, SIZE_MAX);
        reconnect(client, records + first, COUNT_OF(records) - first);
        receive(client, SIZE_MAX);
        char *text = stored(client);
        size_t lines = 0;
        for (const char *at = text; (at = strstr(at, " text ")); at++)
            lines++;
        assert_int_equal(strstr(text, SESSION_GAP_MARKER) != NULL, first >= 10);
        assert_int_equal(lines, 10 + COUNT_OF(records) - MAX_OF(first, 10));
        free(text);
        close_two(client);
    }
}

TEST(a_clock_that_is_set_back_loses_and_repeats_nothing)
{
    struct record records[3000];
    struct client *client = open_two();
    struct buf expected = {0};
    for (unsigned at = 0; at < COUNT_OF(records); at++)
        records[at] = (struct record){START + at * SECOND - (at < 500 ? 0 : 2 * HOUR), at};
    for (size_t count = 1000; count <= COUNT_OF(records); count += 1000) {
        do
            reconnect(client, records, count);
        while (receive(client, SIZE_MAX) != MERGE_OK);
    }
    char *text = stored(client);
    render(records, COUNT_OF(records), 0, &expected);
    assert_string_equal(text, expected.data);
    free(text);
    buf_free(&expected);
    close_two(client);
}

TEST(an_endless_line_is_cut_and_marked)
{
    static char piece[1 << 16];
    struct pod_lines lines = {0};
    struct buf out = {0};
    memset(piece, 'x', sizeof piece);
    pod_lines_feed(&lines, slice_of("2026-03-04T06:00:00.5+01:00 "), &out);
    for (int count = 0; count < 100; count++)
        pod_lines_feed(&lines, (struct slice){piece, sizeof piece}, &out);
    assert_true(lines.partial.capacity <= 4 * POD_MAX_LINE);
    pod_lines_feed(&lines, slice_of("\n"), &out);
    assert_in_range(out.length, POD_MAX_LINE, POD_MAX_LINE + 100);
    assert_true(text_ends(out.data, "was left out]\n"));
    pod_lines_free(&lines);
    buf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cuts_and_chunks_of_two_clients_store_the_log_itself),
        cmocka_unit_test(a_rotation_is_marked_only_if_it_took_the_last_stored_line),
        cmocka_unit_test(a_clock_that_is_set_back_loses_and_repeats_nothing),
        cmocka_unit_test(an_endless_line_is_cut_and_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
