#include <stdio.h>

#include "analysis/sample.h"
#include "parse/xla_value.h"
#include "unit.h"

static double number_of(const char *text)
{
    return xla_value_parse(slice_of(text)).number;
}

/* As torch-xla prints a time. Returns whether some unit was an exact half, and so may have gone either way. */
static bool print_time(struct buf *out, int64_t nanoseconds)
{
    static const int64_t sizes[] = {86400000000000, 3600000000000, 60000000000, 1000000000, 1000000};
    static const char *const suffixes[] = {"d", "h", "m", "s", "ms"};
    bool halves = false;
    for (size_t unit = 0; unit < COUNT_OF(sizes); unit++) {
        if (out->length || nanoseconds >= sizes[unit])
            buf_printf(out, "%0*.0f%s", unit == 4 ? 3 : 2, (double)nanoseconds / (double)sizes[unit], suffixes[unit]);
        nanoseconds %= sizes[unit];
        halves |= out->length && nanoseconds * 2 == sizes[unit];
    }
    buf_printf(out, "%07.3fus", (double)nanoseconds / 1000);
    return halves;
}

TEST(times_round_trip)
{
    uint64_t random = 1;
    int checked = 0;
    for (int trial = 0; trial < 100000; trial++) {
        struct buf text = {0};
        int64_t nanoseconds = (int64_t)(sample_bits(&random) >> (12 + trial % 50)); /* every scale, up to 52 days */
        if (trial % 3 == 0) /* just either side of a half or a whole */
            nanoseconds += 500000000 - nanoseconds % 500000000 + (trial % 2 ? 1 : -1);
        if (!print_time(&text, nanoseconds)) {
            if (number_of(text.data) != (double)nanoseconds / 1e9)
                fail_msg("%s gives %.9f s, not %lld ns", text.data, number_of(text.data), (long long)nanoseconds);
            checked++;
        }
        buf_free(&text);
    }
    assert_true(checked > 99900);
}

TEST(times_from_real_reports)
{
    assert_near(number_of("02m54s275ms454.577us"), 114.275454577, 1e-12);
    assert_near(number_of("08m60s889ms521.214us"), 479.888521214, 1e-12);
    assert_near(number_of("02m57s694ms418.595us"), 116.694418595, 1e-12);
    assert_near(number_of("02h42m54s489ms109.977us"), 6114.489109977, 1e-12);
    assert_near(number_of("05s331ms054.366us"), 5.331054366, 1e-12);
    assert_near(number_of("000.948us"), 948e-9, 1e-18);
    assert_string_equal(xla_value_parse(slice_of("000.948us")).unit, "s");
}

TEST(halves_and_times_that_were_not_rounded)
{
    assert_near(number_of("02s500ms000.000us"), 2.5, 0);
    assert_near(number_of("60s500ms000.000us"), 59.5, 0);
    assert_near(number_of("01s700ms000.000us"), 1.7, 0);
    assert_near(number_of("03m00s700ms000.000us"), 180.7, 0);
}

TEST(bytes_and_plain_numbers)
{
    assert_near(number_of("1.50KB"), 1536, 0);
    assert_near(number_of("2.00GB"), 2147483648.0, 0);
    assert_string_equal(xla_value_parse(slice_of("4.00B")).unit, "bytes");
    assert_near(number_of("12547.00"), 12547, 0);
    assert_near(number_of("-1.25"), -1.25, 0);
}

TEST(pieces_of_values_are_not_values)
{
    static const char *const texts[] = {"",   "nanB", "002",   "02m54s", "02m54s275ms45", "02m54s275ms454.57",
                                        "us", "1.5M", "1.50M", "12.",    "x1.00",         "02m275ms454.577us"};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        if (!isnan(number_of(texts[at])))
            fail_msg("\"%s\" gives %g", texts[at], number_of(texts[at]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_round_trip),
        cmocka_unit_test(times_from_real_reports),
        cmocka_unit_test(halves_and_times_that_were_not_rounded),
        cmocka_unit_test(bytes_and_plain_numbers),
        cmocka_unit_test(pieces_of_values_are_not_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
