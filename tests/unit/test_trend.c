/* The trend and the noise of repeats, on seeded series of generated runs. */
#include <math.h>

#include "analysis/sample.h"
#include "analysis/trend.h"
#include "unit.h"

#define MOST_RUNS 60
#define SERIES 400

static double normal(uint64_t *seed)
{
    double sum = -6;
    for (int at = 0; at < 12; at++)
        sum += (double)sample_draw(seed, 1000000) / 1e6;
    return sum;
}

/* Runs of one set-up with 1% of noise, which from `step_at` on are `factor` times as fast. */
static struct trend generated_trend(uint64_t *seed, size_t count, size_t step_at, double factor, enum better better)
{
    static struct summary runs[MOST_RUNS];
    const struct summary *newest_first[MOST_RUNS];
    for (size_t at = 0; at < count; at++) {
        double value = 8 * exp(normal(seed) / 100) * (at >= step_at ? factor : 1);
        runs[at] = (struct summary){
            {"fps", "fps", better, 2, value}, .outcome = OUTCOME_SUCCEEDED, .setup.has_manifest = true};
        newest_first[count - 1 - at] = &runs[at];
    }
    return trend_of(newest_first, count);
}

TEST(students_t_agrees_with_the_tables)
{
    assert_near(student_limit(0.05, 1), 12.706, 0.001);
    assert_near(student_limit(0.05, 2), 4.303, 0.001);
    assert_near(student_limit(0.05, 5), 2.571, 0.001);
    assert_near(student_limit(0.01, 30), 2.750, 0.001);
    assert_near(student_limit(0.001, 7), 5.408, 0.001);
}

TEST(noise_alone_seldom_marks_a_change_however_long_the_series)
{
    static const size_t lengths[] = {5, 20, MOST_RUNS};
    uint64_t seed = 1;
    for (size_t length = 0; length < COUNT_OF(lengths); length++) {
        int alarms = 0;
        for (int series = 0; series < SERIES; series++) {
            struct trend trend = generated_trend(&seed, lengths[length], SIZE_MAX, 1, BETTER_HIGHER);
            alarms += trend.changed != TREND_NONE;
            trend_free(&trend);
        }
        print_message("%zu runs: %d false alarms in %d\n", lengths[length], alarms, SERIES);
        assert_in_range(alarms, 1, SERIES * 8 / 100);
    }
}

TEST(a_step_within_one_set_up_is_found_where_it_is)
{
    uint64_t seed = 2;
    int found = 0;
    for (int series = 0; series < SERIES; series++) {
        struct trend trend = generated_trend(&seed, 20, 12, 1.1, BETTER_LOWER);
        found += trend.changed == 12 && trend.change.verdict == VERDICT_SLOWER && trend.best < 12;
        trend_free(&trend);
    }
    print_message("found in %d of %d\n", found, SERIES);
    assert_in_range(found, SERIES * 95 / 100, SERIES);
}

TEST(two_runs_with_no_prompts_cannot_be_judged)
{
    struct trend trend = generated_trend(&(uint64_t){3}, 2, 1, 2, BETTER_HIGHER);
    assert_int_equal(trend.changed, TREND_NONE);
    assert_int_equal(trend.unjudged, 1);
    trend_free(&trend);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_t_agrees_with_the_tables),
        cmocka_unit_test(noise_alone_seldom_marks_a_change_however_long_the_series),
        cmocka_unit_test(a_step_within_one_set_up_is_found_where_it_is),
        cmocka_unit_test(two_runs_with_no_prompts_cannot_be_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
