/* Numbers, stamps, safe text and the keyword scan, each against a slower way to the same answer. */
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/vec.h"
#include "parse/keywords.h"
#include "tests/unit/unit.h"

static unsigned below(uint64_t *seed, unsigned limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33U) % limit;
}

TEST(numbers_are_read_as_strtod_reads_them)
{
    static const char *const refused[] = {"", ".", "-", "1.2.3", "1e", "nan", "inf", "0x10", "1 ", "1e999"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[48];
        unsigned whole = below(&seed, 1U << below(&seed, 31)), digits = 1 + below(&seed, 12);
        snprintf(text, sizeof text, "%u.%0*u", whole, (int)digits, below(&seed, 1U << below(&seed, 31)));
        assert_near(slice_number(slice_of(text)), strtod(text, NULL), 0);
    }
    assert_near(slice_number(slice_of("-2.5e3")), -2500, 0);
    for (size_t at = 0; at < COUNT_OF(refused); at++)
        if (!isnan(slice_number(slice_of(refused[at]))))
            fail_msg("\"%s\" was taken for a number", refused[at]);
}

TEST(stamps_in_any_zone_agree_with_gmtime)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[64];
        struct tm parts;
        nanos parsed = 0;
        time_t utc = 100000 + 3 * (time_t)below(&seed, 2000000000);
        int zone = 15 * ((int)below(&seed, 97) - 48);
        unsigned fraction = below(&seed, 1000000);
        time_t local = utc + (time_t)zone * 60;
        size_t length = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&local, &parts));
        length += (size_t)snprintf(text + length, sizeof text - length, ".%06u%c%02d:%02d", fraction,
                                   zone < 0 ? '-' : '+', abs(zone) / 60, abs(zone) % 60);
        assert_int_equal(timestamp_parse(text, length, &parsed), length);
        assert_int_equal(parsed, utc * SECOND + (nanos)fraction * 1000);
    }
}

TEST(what_is_not_a_stamp_is_refused)
{
    static const char *const refused[] = {"2026-13-01T00:00:00Z", "2026-01-32T00:00:00Z", "2026-01-01T25:00:00Z",
                                          "2026-01-01T00:00:00",  "9999-01-01T00:00:00Z", "2026-01-01T00:0a:00Z"};
    nanos parsed;
    for (size_t at = 0; at < COUNT_OF(refused); at++)
        if (timestamp_parse(refused[at], strlen(refused[at]), &parsed))
            fail_msg("\"%s\" was taken for a stamp", refused[at]);
}

TEST(safe_text_can_only_be_displayed)
{
    static const char *const cases[][2] = {
        {"a\033[31mb\033[0m", "ab"},
        {"a\033]0;title\007b", "ab"},
        {"a\033]52;c;eA==\033\\b", "ab"},
        {"a\xC2\x9B"
         "2Jb",
         "a?2Jb"},
        {"a\x9B\xFF"
         "b",
         "a??b"},
        {"a\tb\007\177", "a b??"},
        {"\xE2\x80\xAE"
         "x\xE2\x80\xAC",
         "?x?"},
        {"═ 8×", "═ 8×"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        struct buf out = {0};
        text_add_safe(&out, cases[at][0], strlen(cases[at][0]));
        assert_string_equal(buf_text(&out), cases[at][1]);
        buf_free(&out);
    }
}

static void fill(char *text, unsigned length, uint64_t *seed)
{
    for (unsigned at = 0; at < length; at++)
        text[at] = "ab"[below(seed, 2)];
    text[length] = '\0';
}

TEST(the_keyword_scan_finds_what_strstr_finds)
{
    enum { WORDS = 40 };
    uint64_t seed = 1;
    for (int round = 0; round < 50; round++) {
        char words[WORDS][16], line[100];
        struct keywords *keywords = keywords_new();
        for (unsigned number = 0; number < WORDS; number++) {
            fill(words[number], 1 + below(&seed, 13), &seed);
            keywords_add(keywords, words[number], number % 4 == 0, number);
        }
        for (int turn = 0; turn < 200; turn++) {
            uint64_t found = 0, expected = 0;
            fill(line, below(&seed, sizeof line), &seed);
            for (unsigned number = 0; number < WORDS; number++)
                expected |= (uint64_t)(number % 4 ? !!strstr(line, words[number]) : text_starts(line, words[number]))
                            << number;
            assert_int_equal(keywords_scan(keywords, slice_of(line), &found), expected != 0);
            assert_int_equal(found, expected);
        }
        keywords_free(keywords);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(stamps_in_any_zone_agree_with_gmtime),
        cmocka_unit_test(what_is_not_a_stamp_is_refused),
        cmocka_unit_test(safe_text_can_only_be_displayed),
        cmocka_unit_test(the_keyword_scan_finds_what_strstr_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
