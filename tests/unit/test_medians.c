/* Seeded properties of how a block's numbers are kept: decimals, and their running medians. */
#include "analysis/sample.h"
#include "analysis/stats.h"
#include "tests/unit/support/reading.h"
#include "tests/unit/unit.h"
#include "tui/views/excerpt.h"

static double kept(double value)
{
    return decimal_value(decimal_of(value));
}

TEST(eight_digits_come_back_as_printed_and_in_order)
{
    double before = 0;
    for (uint64_t round = 0, seed = 1; round < 200000; round++) {
        char text[32];
        size_t digits = sample_draw(&seed, 100000000) >> sample_draw(&seed, 27);
        snprintf(text, sizeof text, "%zue%d", digits, (int)sample_draw(&seed, 22) - 8);
        double value = strtod(text, NULL);
        assert_near(kept(value), value, 0);
        assert_int_equal(decimal_of(value).code < decimal_of(before).code, value < before);
        before = value;
    }
}

TEST(longer_numbers_are_rounded_and_senseless_ones_unknown)
{
    assert_near(kept(1234.56789012), 1234.5679, 0);
    assert_near(kept(9999.99999), 10000, 0);
    assert_near(kept(1.0 / 300), 0.00333333, 0);
    assert_near(kept(1e-9), 0, 0);
    assert_true(isnan(kept(NAN)) && isnan(kept(INFINITY)) && isnan(kept(1e22)) && isnan(kept(-0.1)));
}

TEST(the_running_median_equals_a_sort)
{
    for (uint64_t round = 1, seed = 1; round <= 30; round++) {
        struct running_median median = {0};
        double values[400];
        assert_true(isnan(middle_value(running_median_middle(&median))));
        for (size_t count = 1; count <= COUNT_OF(values); count++) {
            /* Early rounds are full of ties, and two in three rise or fall. */
            double trend = ((double)(round % 3) - 1) * (double)count;
            values[count - 1] = 400 + (double)sample_draw(&seed, round * round) / 8 + trend;
            running_median_add(&median, decimal_of(values[count - 1]));
            running_median_add(&median, decimal_of(NAN));
            assert_near(middle_value(running_median_middle(&median)), sample_median(values, count), 0);
        }
        running_median_free(&median);
    }
}

static const struct pass *read_pass(struct reading *reading, size_t blocks)
{
    struct buf log = {0};
    uint64_t seed = 1;
    for (size_t at = 0; at < blocks; at++) /* two to a line, so that they share a moment */
        buf_printf(&log, "  block %zu: DiT %.1f ms  VAE %.1f ms  12 frames  %.2f fps%c", at % 7,
                   1100 + (double)sample_draw(&seed, 900) / 10, 330 + (double)sample_draw(&seed, 90) / 10,
                   8 + (double)sample_draw(&seed, 50) / 100, at % 2 ? '\n' : '\r');
    reading_open(reading);
    reading_restart(reading);
    reading_add(reading, (struct slice){log.data, log.length});
    reading_end(reading);
    buf_free(&log);
    assert_int_equal(pass_lead_series(reading->session->run->passes.items)->blocks.count, blocks);
    return reading->session->run->passes.items;
}

TEST(the_median_at_any_block_is_exactly_that_of_the_blocks_so_far)
{
    struct reading reading = {0};
    const struct pass *pass = read_pass(&reading, 600);
    const struct series *whole = pass_lead_series(pass);
    struct series part = *whole;
    assert_true(isnan(series_median_at(whole, whole->blocks.items, MEASURE_FPS)));
    for (part.blocks.count = 2; part.blocks.count <= whole->blocks.count; part.blocks.count++)
        for (enum measure measure = MEASURE_DIT_MS; measure <= MEASURE_FPS; measure++)
            assert_near(series_median_at(whole, vec_last(&part.blocks), measure), series_median(pass, &part, measure),
                        0);
    reading_close(&reading);
}

TEST(a_long_pass_keeps_few_medians_and_its_excerpt_finds_them)
{
    struct reading reading = {0};
    const struct series *whole = pass_lead_series(read_pass(&reading, 30000));
    struct excerpt excerpt = excerpt_of(reading.session->run);
    const struct series *cut = pass_lead_series(excerpt.run.passes.items);
    assert_true(cut->blocks.count < whole->blocks.count);
    assert_true(whole->medians[MEASURE_DIT_MS].count < whole->blocks.count / 4);
    vec_each (block, &cut->blocks)
        assert_near(series_median_at(cut, block, MEASURE_DIT_MS), series_median_at(whole, block, MEASURE_DIT_MS), 0);
    excerpt_free(&excerpt);
    reading_close(&reading);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_digits_come_back_as_printed_and_in_order),
        cmocka_unit_test(longer_numbers_are_rounded_and_senseless_ones_unknown),
        cmocka_unit_test(the_running_median_equals_a_sort),
        cmocka_unit_test(the_median_at_any_block_is_exactly_that_of_the_blocks_so_far),
        cmocka_unit_test(a_long_pass_keeps_few_medians_and_its_excerpt_finds_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
