#include "analysis/sample.h"
#include "analysis/stats.h"
#include "support/passes.h"
#include "unit.h"

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(selection_agrees_with_a_sort)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        double values[200], sorted[200], fraction = (double)sample_draw(&seed, 21) / 20;
        size_t count = 1 + sample_draw(&seed, 200), kinds = 1 + sample_draw(&seed, round % 2 ? 5 : 1000);
        for (size_t at = 0; at < count; at++)
            values[at] = sorted[at] = (double)sample_draw(&seed, kinds) - 2;
        qsort(sorted, count, sizeof *sorted, compare_values);
        double place = fraction * (double)(count - 1), low = sorted[(size_t)floor(place)];
        assert_near(sample_quantile(values, count, fraction),
                    low + (sorted[(size_t)ceil(place)] - low) * (place - floor(place)), 1e-9);
        assert_near(sample_median(values, count), (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, 0);
    }
    assert_true(isnan(sample_median(NULL, 0)));
}

/* Block 0 at 3 fps, then 10, 8 and 6. */
static void add_prompt(struct pass *pass, int prompt, double factor)
{
    static const double dit_ms[] = {3800, 1000, 1300, 1800};
    for (int index = 0; index < 4; index++)
        passes_add_block(pass, 0, prompt, index, dit_ms[index] * factor, 200 * factor);
}

TEST(figures_leave_out_block_0_and_no_other)
{
    struct run *run = run_new();
    struct pass *pass = passes_add(run, PASS_CLEAN);
    add_prompt(pass, 0, 1);
    add_prompt(pass, 1, 2);
    struct pass_stats stats = pass_stats(pass);
    assert_int_equal(stats.blocks, 8);
    assert_int_equal(stats.steady_blocks, 6);
    assert_near(stats.median_fps, 5.5, 1e-9);
    assert_near(stats.min_fps, 3, 0);
    assert_near(stats.max_fps, 10, 0);
    assert_near(stats.p5_fps, 3.25, 1e-9);
    assert_near(stats.p95_fps, 9.5, 1e-9);
    assert_near(stats.median_dit_ms, 1900, 1e-9);
    assert_near(stats.median_dit_fps, (12 / 1.8 + 6) / 2, 1e-9);
    assert_near(stats.drift_percent, -50, 1e-9);
    assert_true(isnan(stats.median_t5_ms));
    run_free(run);
}

TEST(compile_blocks_count_in_the_median_but_not_in_drift_or_by_index)
{
    struct run *run = run_new();
    struct pass *pass = passes_add(run, PASS_CLEAN);
    passes_add_block(pass, 0, 0, 0, 90800, 200);
    passes_add_block(pass, 0, 0, 1, 60800, 200);
    assert_int_equal(pass_counts(pass).compile_blocks, 2); /* with no usual block to compare with */
    for (int prompt = 0; prompt < 3; prompt++)
        for (int index = prompt ? 0 : 2; index < 4; index++)
            passes_add_block(pass, 0, prompt, index, index ? 800 : 3800, 200);
    struct pass_stats stats = pass_stats(pass);
    assert_int_equal(stats.compile_blocks, 2);
    assert_int_equal(stats.steady_compile_blocks, 1);
    assert_near(stats.compile_seconds, 150, 1e-6);
    assert_near(stats.min_fps, 0.2, 1e-9);
    assert_near(stats.drift_percent, 0, 1e-9);
    index_table table = pass_index_stats(pass);
    assert_int_equal(table.count, 4);
    assert_int_equal(table.items[1].blocks, 2);
    assert_int_equal(table.items[2].blocks, 3);
    assert_near(table.items[0].median_fps, 3, 0);
    assert_near(table.items[1].median_fps, 12, 0);
    vec_free(&table);
    run_free(run);
}

TEST(holes_are_missing_and_what_is_yet_to_come_is_not)
{
    struct run *run = run_new();
    struct pass *pass = passes_add(run, PASS_CLEAN);
    add_prompt(pass, 0, 1);
    passes_add_block(pass, 0, 1, 0, 3800, 200);
    assert_int_equal(pass_counts(pass).missing_blocks, 0);
    passes_add_block(pass, 0, 1, 3, 1800, 200);
    assert_int_equal(pass_counts(pass).missing_blocks, 2);
    add_prompt(pass, 3, 1);
    assert_int_equal(pass_counts(pass).missing_blocks, 6);
    add_prompt(pass, 2, 1); /* filled late, from a pass file */
    assert_int_equal(pass_counts(pass).missing_blocks, 2);
    assert_int_equal(pass_counts(pass).prompts, 4);
    run_free(run);
}

static void add_timed(struct run *run, enum pass_kind kind, const char *side, double factor)
{
    struct pass *pass = passes_add(run, kind);
    pass->info.side = side;
    add_prompt(pass, 0, factor);
}

TEST(the_headline_is_the_main_clean_pass)
{
    struct run *run = run_new();
    passes_add(run, PASS_WARMUP);
    assert_int_equal(run_headline_pass(run), NO_PASS);
    assert_true(isnan(run_headline_fps(run)));
    add_timed(run, PASS_PROFILED, NULL, 1.25);
    assert_int_equal(run_headline_pass(run), 1);
    assert_true(isnan(run_profiler_overhead(run)));
    add_timed(run, PASS_CLEAN, "baseline", 2);
    assert_int_equal(run_headline_pass(run), 2);
    add_timed(run, PASS_CLEAN, NULL, 1);
    add_timed(run, PASS_CLEAN, "sweep", 4);
    assert_int_equal(run_headline_pass(run), 3);
    assert_near(run_headline_fps(run), 8, 0);
    assert_near(run_profiler_overhead(run), 25, 1e-9);
    run_free(run);
}

TEST(another_topology_does_not_stand_in_for_a_main_pass_with_no_blocks)
{
    struct run *run = run_new();
    add_timed(run, PASS_CLEAN, "baseline", 1);
    passes_add(run, PASS_CLEAN);
    assert_int_equal(run_headline_pass(run), 1);
    assert_true(isnan(run_headline_fps(run)));
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selection_agrees_with_a_sort),
        cmocka_unit_test(figures_leave_out_block_0_and_no_other),
        cmocka_unit_test(compile_blocks_count_in_the_median_but_not_in_drift_or_by_index),
        cmocka_unit_test(holes_are_missing_and_what_is_yet_to_come_is_not),
        cmocka_unit_test(the_headline_is_the_main_clean_pass),
        cmocka_unit_test(another_topology_does_not_stand_in_for_a_main_pass_with_no_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
