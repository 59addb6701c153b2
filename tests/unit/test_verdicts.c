/* The two judgements of chance, the diff's verdict and the straggler flag, tried on many generated passes. */
#include <stdio.h>

#include "analysis/diff.h"
#include "analysis/ranks.h"
#include "support/passes.h"
#include "unit.h"

static struct judged_change compare(struct pass_recipe base, struct pass_recipe new, uint64_t *seed)
{
    struct run *run = run_new();
    passes_generate(run, base, seed);
    passes_generate(run, new, seed);
    struct judged_change change =
        noise_judge_passes(&run->passes.items[0], &run->passes.items[1], (struct run_noise){0});
    run_free(run);
    return change;
}

TEST(noise_is_called_a_change_at_most_1_time_in_20)
{
    enum { PAIRS = 200 };
    static const struct pass_recipe noises[] = {
        {.block_noise = 0.01},
        {.block_noise = 0.005, .prompt_noise = 0.03}, /* resampling blocks would call most of these a change */
        {.block_noise = 0.02, .prompt_noise = 0.01, .spikes = 0.1, .compiles = true},
        {.block_noise = 0.0005}, /* less than the printed fps can show */
    };
    static const int prompts[][2] = {{16, 16}, {16, 3}, {5, 5}, {2, 2}};
    uint64_t seed = 1;
    int in_all = 0;
    for (size_t noise = 0; noise < COUNT_OF(noises); noise++) {
        for (size_t size = 0; size < COUNT_OF(prompts); size++) {
            struct pass_recipe base = noises[noise], new = base;
            int called = 0;
            base.blocks = new.blocks = 7;
            base.prompts = prompts[size][0];
            new.prompts = prompts[size][1];
            for (int pair = 0; pair < PAIRS; pair++) {
                enum verdict verdict = compare(base, new, &seed).verdict;
                assert_int_not_equal(verdict, VERDICT_UNKNOWN);
                called += verdict != VERDICT_WITHIN_NOISE;
            }
            printf("noise %zu, %d and %d prompts: %d of %d called a change\n", noise, base.prompts, new.prompts, called,
                   PAIRS);
            assert_in_range(called, 0, 16); /* a true 1 in 20 stays below this 49 times in 50 */
            in_all += called;
        }
    }
    assert_in_range(in_all, 1, PAIRS * COUNT_OF(noises) * COUNT_OF(prompts) / 20);
}

TEST(a_real_change_is_found_and_lies_in_the_interval)
{
    struct pass_recipe base = {
        .prompts = 16, .blocks = 7, .block_noise = 0.01, .prompt_noise = 0.005, .compiles = true};
    struct pass_recipe slow = base;
    uint64_t seed = 2;
    int found = 0, covered = 0;
    slow.slowdown = 0.03;
    for (int pair = 0; pair < 100; pair++) {
        struct judged_change change = compare(base, slow, &seed);
        double truth = (1 / 1.03 - 1) * 100;
        found += change.verdict == VERDICT_SLOWER;
        covered += change.low_percent <= truth && truth <= change.high_percent;
    }
    assert_in_range(found, 95, 100);
    assert_in_range(covered, 92, 100);
    assert_int_equal(compare(slow, base, &seed).verdict, VERDICT_FASTER);
}

TEST(the_same_passes_give_the_same_interval)
{
    struct pass_recipe recipe = {.prompts = 300, .blocks = 100, .block_noise = 0.02}; /* large enough to be thinned */
    uint64_t seed = 3, again = 3;
    struct judged_change first = compare(recipe, recipe, &seed), second = compare(recipe, recipe, &again);
    assert_true(first.low_percent < first.change_percent && first.change_percent < first.high_percent);
    assert_near(first.low_percent, second.low_percent, 0);
    assert_int_equal(first.new_prompts, 300);
}

TEST(one_prompt_or_another_measure_gives_no_verdict)
{
    struct pass_recipe many = {.prompts = 8, .blocks = 7, .block_noise = 0.01}, one = {.prompts = 1, .blocks = 7};
    uint64_t seed = 4;
    struct judged_change change = compare(many, one, &seed);
    assert_int_equal(change.verdict, VERDICT_UNKNOWN);
    assert_true(isfinite(change.change_percent) && isnan(change.low_percent));

    struct run *run = run_new();
    passes_generate(run, many, &seed);
    passes_generate(run, many, &seed)->info.latent_fps = true;
    assert_int_equal(noise_judge_passes(&run->passes.items[0], &run->passes.items[1], (struct run_noise){0}).verdict,
                     VERDICT_UNKNOWN);
    assert_true(isnan(noise_judge_passes(NULL, &run->passes.items[0], (struct run_noise){0}).change_percent));
    run_free(run);
}

/* A bit for each rank that is flagged. */
static uint64_t stragglers(struct pass_recipe recipe, uint64_t *seed)
{
    struct run *run = run_new();
    rank_table table = pass_rank_stats(passes_generate(run, recipe, seed));
    uint64_t flagged = 0;
    vec_each (row, &table)
        flagged |= (uint64_t)row->straggler << row->rank;
    vec_free(&table);
    run_free(run);
    return flagged;
}

TEST(noise_makes_no_straggler)
{
    static const int ranks[] = {2, 8, 64}, prompts[] = {1, 2, 16};
    uint64_t seed = 5;
    int passes = 0, flagged = 0;
    for (size_t width = 0; width < COUNT_OF(ranks); width++)
        for (size_t length = 0; length < COUNT_OF(prompts); length++)
            for (int round = 0; round < 40; round++, passes++)
                flagged += stragglers((struct pass_recipe){ranks[width], prompts[length], 7, .block_noise = 0.05,
                                                           .rank_noise = round % 2 ? 0.01 : 0.08, .compiles = true},
                                      &seed) != 0;
    printf("%d of %d passes had a rank flagged\n", flagged, passes);
    assert_in_range(flagged, 0, passes / 100);
}

TEST(the_slow_rank_alone_is_flagged)
{
    static const int ranks[] = {2, 8, 16, 32, 64};
    uint64_t seed = 6;
    for (size_t width = 0; width < COUNT_OF(ranks); width++) {
        for (int slow = 0; slow < ranks[width]; slow += ranks[width] - 1) {
            struct pass_recipe recipe = {
                ranks[width],     3, 7, .block_noise = 0.05, .rank_noise = 0.01, .compiles = true, .slow_rank = slow,
                .slow_share = 0.1};
            assert_int_equal(stragglers(recipe, &seed), (uint64_t)1 << slow);
        }
    }
}

TEST(a_rank_that_is_only_a_little_slower_is_not)
{
    uint64_t seed = 7;
    assert_int_equal(stragglers((struct pass_recipe){8, 16, 7, .slow_rank = 3, .slow_share = 0.01}, &seed), 0);
}

TEST(skew_is_measured_against_the_same_blocks)
{
    struct run *run = run_new();
    struct pass *pass = passes_add(run, PASS_CLEAN);
    for (int index = 0; index < 20; index++)
        for (int rank = index < 5 ? 0 : 1; rank < 4; rank++) /* rank 0's later lines are still in grep's buffer */
            passes_add_block(pass, rank, 0, index, (1000 + 100 * index) * (rank == 2 ? 1.2 : 1), 300);
    rank_table table = pass_rank_stats(pass);
    assert_near(table.items[0].skew_percent, 0, 1e-9);
    assert_near(table.items[2].skew_percent, 20, 1e-9);
    assert_near(table.items[2].skew_ms, 400, 1e-9);
    assert_true(table.items[2].straggler && !table.items[1].straggler);
    vec_free(&table);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_called_a_change_at_most_1_time_in_20),
        cmocka_unit_test(a_real_change_is_found_and_lies_in_the_interval),
        cmocka_unit_test(the_same_passes_give_the_same_interval),
        cmocka_unit_test(one_prompt_or_another_measure_gives_no_verdict),
        cmocka_unit_test(noise_makes_no_straggler),
        cmocka_unit_test(the_slow_rank_alone_is_flagged),
        cmocka_unit_test(a_rank_that_is_only_a_little_slower_is_not),
        cmocka_unit_test(skew_is_measured_against_the_same_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
