/* Seeded properties of reading a log: chunking, seeking, and finding lines again. */
#include "analysis/sample.h"
#include "parse/unwrap.h"
#include "source/demo/demo.h"
#include "tests/unit/support/reading.h"
#include "tests/unit/unit.h"

static size_t below(uint64_t *seed, size_t limit)
{
    return (size_t)(sample_bits(seed) >> 33U) % limit;
}

/* Lines from all through the demo's log, in order, with mishaps among them. */
static strings make_lines(uint64_t seed, size_t one_in)
{
    static const char *const mishaps[] = {
        "[rank5]: RuntimeError: Failed to allocate tensor on device",
        "failed (exitcode: -9) local_rank: 2 (pid: 77) of binary: python",
        "[rftop] possible gap: the log was rotated",
        "--- CLEAN steady-state fps ---",
        "=== [9] something new ===",
        " 10%|#| 1/9\r 20%|##| 2/9\r  T5:  25.4 ms",
        "\033[1m  Run dir: /var/mdl/runs/1\033[0m\r",
        "stdout P   block  1: DiT  1100.0 ms  VAE",
        "│ commit : 0123456789abcdef",
        "",
    };
    demo_lines demo = demo_generate();
    strings lines = {0};
    vec_each (line, &demo) {
        const char *stamp = mem_strdup(timestamp_format(1700000000 * SECOND + line->time).text);
        if (!strstr(line->text, "prompt") && !strstr(line->text, "block") ? below(&seed, 4) : !below(&seed, one_in))
            vec_push(&lines, mem_printf("%s %s\n", stamp, line->text));
        if (!below(&seed, 150))
            vec_push(&lines, mem_printf("%s %s\n", stamp, mishaps[below(&seed, COUNT_OF(mishaps))]));
        free((char *)stamp);
    }
    demo_lines_free(&demo);
    return lines;
}

static char *read_in_chunks(struct reading *reading, const struct buf *log, uint64_t *seed, size_t largest)
{
    reading_restart(reading);
    for (size_t at = 0, length; at < log->length; at += length) {
        length = largest ? 1 + below(seed, largest) : log->length;
        length = MIN_OF(length, log->length - at);
        reading_add(reading, (struct slice){log->data + at, length});
    }
    reading_end(reading);
    return reading_describe(reading, reading->session->run);
}

TEST(any_chunking_gives_the_same_run)
{
    static const size_t largest[] = {2, 40, 700, 70000};
    struct reading reading;
    reading_open(&reading);
    for (uint64_t round = 1, seed = 1; round <= 5; round++) {
        strings lines = make_lines(round, 8);
        struct buf log = {0};
        vec_each (line, &lines)
            buf_add_text(&log, *line);
        char *whole = read_in_chunks(&reading, &log, &seed, 0);
        assert_contains(whole, "steady blocks");
        for (size_t at = 0; at < COUNT_OF(largest); at++) {
            char *chunked = read_in_chunks(&reading, &log, &seed, largest[at]);
            assert_string_equal(chunked, whole);
            free(chunked);
        }
        free(whole);
        buf_free(&log);
        strings_free(&lines);
    }
    reading_close(&reading);
}

TEST(a_seek_to_any_line_equals_a_fresh_parse_up_to_it)
{
    struct reading whole, fresh;
    reading_open(&whole);
    reading_open(&fresh);
    for (uint64_t round = 1; round <= 3; round++) {
        strings lines = make_lines(round, 16);
        reading_restart(&whole);
        reading_restart(&fresh);
        vec_each (line, &lines)
            reading_add(&whole, slice_of(*line));
        assert_int_equal(whole.session->run->now, lines.count);
        for (size_t at = 0; at < lines.count; at++) {
            reading_add(&fresh, slice_of(lines.items[at]));
            struct run *then = run_as_of(whole.session->run, (moment)at + 1);
            char *sought = reading_describe(&whole, then), *parsed = reading_describe(&fresh, fresh.session->run);
            assert_string_equal(sought, parsed);
            free(sought);
            free(parsed);
            run_free(then);
        }
        strings_free(&lines);
    }
    reading_close(&whole);
    reading_close(&fresh);
}

TEST(any_line_is_found_again_in_any_order)
{
    enum { LINES = 3000, LONG_ONE = 1500 };
    struct reading reading;
    struct buf log = {0}, shown = {0};
    uint64_t seed = 1;
    reading_open(&reading);
    for (int line = 1; line <= LINES; line++)
        buf_printf(&log, "line %d.%*s\n", line, line == LONG_ONE ? 3 * (int)LINE_MAX_BYTES : (int)below(&seed, 900),
                   "");
    free(read_in_chunks(&reading, &log, &seed, 100000));
    assert_int_equal(reading.session->run->now, LINES);
    for (uint32_t turn = 0; turn < 2 * LINES; turn++) {
        char expected[32];
        uint32_t line = turn < LINES ? turn + 1 : (uint32_t)below(&seed, LINES) + 1;
        snprintf(expected, sizeof expected, "line %u.", line);
        assert_true(session_line(reading.session, (struct place){0, line}, &shown, NULL));
        assert_true(text_starts(buf_text(&shown), expected));
        assert_int_equal(text_ends(buf_text(&shown), "left out]"), line == LONG_ONE);
    }
    assert_false(session_line(reading.session, (struct place){0, LINES + 1}, &shown, NULL));
    buf_free(&log);
    buf_free(&shown);
    reading_close(&reading);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_chunking_gives_the_same_run),
        cmocka_unit_test(a_seek_to_any_line_equals_a_fresh_parse_up_to_it),
        cmocka_unit_test(any_line_is_found_again_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
