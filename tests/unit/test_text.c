/* Numbers, stamps and safe text, each against a slower way to the same answer. */
#include <stdio.h>
#include <time.h>

#include "analysis/sample.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/vec.h"
#include "tests/unit/unit.h"

TEST(numbers_are_read_as_strtod_reads_them)
{
    static const char *const refused[] = {"", ".", "-", "1.2.3", "1e", "nan", "inf", "0x10", "1 ", "1e999"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[48];
        unsigned whole = (unsigned)sample_draw(&seed, 1U << sample_draw(&seed, 31)),
                 digits = 1 + (unsigned)sample_draw(&seed, 12);
        snprintf(text, sizeof text, "%u.%0*u", whole, (int)digits,
                 (unsigned)sample_draw(&seed, 1U << sample_draw(&seed, 31)));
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
        time_t utc = 100000 + 3 * (time_t)sample_draw(&seed, 2000000000);
        int zone = 15 * ((int)sample_draw(&seed, 97) - 48);
        unsigned fraction = (unsigned)sample_draw(&seed, 1000000);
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

TEST(pythons_words_for_numbers_are_read_once_each)
{
    cJSON *list = json_parse_python(slice_of("[NaN,-Infinity,\"NaN\"]"), &(struct error){0});
    assert_true(isinf(list->child->valuedouble) && list->child->next->valuedouble == -INFINITY);
    assert_string_equal(list->child->next->next->valuestring, "NaN");
    cJSON_Delete(list);
    assert_null(json_parse_python(slice_of("[NaNaN]"), &(struct error){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(stamps_in_any_zone_agree_with_gmtime),
        cmocka_unit_test(what_is_not_a_stamp_is_refused),
        cmocka_unit_test(safe_text_can_only_be_displayed),
        cmocka_unit_test(pythons_words_for_numbers_are_read_once_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
