/* The stopping rule on generated noise. Each case prints its figures, which rftop-sweep(1) quotes. */
#include "analysis/sequential.h"

#include "analysis/sample.h"
#include "support/passes.h"
#include "unit.h"

#define TRIALS 2000

struct world {
    const char *what;
    double prompt_noise, run_noise; /* standard deviations, as shares */
    size_t samples, rivals;
    double outliers; /* the share of prompts that a neighbour slows by a tenth */
};

static const struct world worlds[] = {
    {"quiet", 0.005, 0, 15, 1},
    {"runs differ by 1%", 0.01, 0.01, 15, 1},
    {"the best of 20 equals", 0.01, 0.01, 15, 20},
    {"noisy prompts", 0.05, 0.01, 15, 5},
    {"outliers", 0.01, 0.01, 15, 5, 0.1},
    {"100 looks", 0.03, 0.01, 100, 1},
};

static double uniform(uint64_t *seed)
{
    return ((double)(sample_bits(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(4 * acos(0) * uniform(seed));
}

/* Returns the mean. */
static double generate(const struct world *world, double level, uint64_t *seed, struct samples *samples)
{
    double sum = 0;
    level *= exp(world->run_noise * normal(seed));
    for (samples->count = 0; samples->count < world->samples; samples->count++) {
        double value = level * exp(world->prompt_noise * normal(seed));
        sum += samples->values[samples->count] = uniform(seed) < world->outliers ? value * 0.9 : value;
    }
    return sum / (double)samples->count;
}

/* After how many samples a run at this share of the best's true level is stopped; INFINITY if it never is. */
static double trial(const struct world *world, double share, double percent, uint64_t *seed)
{
    struct sequential_rule rule = {BETTER_HIGHER, percent, 0, world->rivals};
    struct samples best = {0}, run = {0};
    double highest = 0;
    for (size_t rival = 0; rival < world->rivals; rival++) {
        double mean = generate(world, 14, seed, &run);
        if (mean > highest)
            best = run;
        highest = fmax(highest, mean);
    }
    generate(world, 14 * share, seed, &run);
    for (run.count = 1; run.count <= world->samples; run.count++)
        if (sequential_judge(&rule, &best, &run).stop)
            return (double)run.count;
    return INFINITY;
}

/* With --stop-below 0, which is the hardest case: any certain loss stops it. */
TEST(a_run_as_good_as_the_best_is_stopped_at_most_once_in_100)
{
    for (const struct world *world = worlds; world < worlds + COUNT_OF(worlds); world++) {
        uint64_t seed = 1;
        int stops = 0;
        for (int round = 0; round < TRIALS; round++)
            stops += isfinite(trial(world, 1, 0, &seed));
        print_message("%s: %d false stops in %d\n", world->what, stops, TRIALS);
        assert_in_range(stops, 0, TRIALS / 100);
    }
}

TEST(a_run_that_is_20_percent_worse_is_stopped_soon)
{
    for (const struct world *world = worlds; world < worlds + COUNT_OF(worlds); world++) {
        double needed[TRIALS];
        uint64_t seed = 2;
        int stops = 0;
        for (int round = 0; round < TRIALS; round++)
            stops += isfinite(needed[round] = trial(world, 0.8, 10, &seed));
        double median = sample_median(needed, TRIALS);
        print_message("%s: --stop-below 10 stops %d in %d, half of them by sample %g\n", world->what, stops, TRIALS,
                      median);
        if (world->prompt_noise <= 0.01 && world->outliers == 0)
            assert_true(median <= 4 && stops >= TRIALS * 99 / 100);
    }
}

TEST(lower_may_be_better_and_other_passes_are_not_compared)
{
    struct samples quick = {"step time", 5, {1, 1.01, 1, 0.99, 1}}, slow = {"step time", 5, {1.3, 1.3, NAN, 1.3, 1.3}};
    struct sequential_rule rule = {BETTER_LOWER, 10};
    struct sequential_verdict verdict = sequential_judge(&rule, &quick, &slow);
    assert_true(verdict.stop && verdict.samples == 4);
    assert_near(verdict.worse_percent, 30, 0.1);
    assert_false(sequential_judge(&rule, &slow, &quick).stop);
    strcpy(slow.of, "baseline clean");
    assert_false(sequential_judge(&rule, &quick, &slow).stop);
}

TEST(samples_leave_out_the_first_prompt_and_the_unfinished_one)
{
    struct run *run = run_new();
    struct pass *pass = passes_add(run, PASS_CLEAN);
    struct summary summary = {.objective = {"fps", "fps", .value = 8}};
    for (int prompt = 0; prompt < 4; prompt++)
        for (int index = 0; index < 3; index++)
            passes_add_block(pass, 0, prompt, index, index ? 800 + 500 * prompt : 3800, 200);
    struct samples samples = samples_of(run, &summary);
    assert_int_equal(samples.count, 2);
    assert_near(samples.values[0], 8, 0);
    assert_near(samples.values[1], 6, 0);
    run_free(run);
}

TEST(another_objective_is_sampled_from_its_metric)
{
    struct run *run = run_new();
    struct metric *metric = vec_add(&run->metrics);
    struct summary summary = {.objective = {"seconds a step", "s", BETTER_LOWER}, .pass = NO_PASS};
    *metric = (struct metric){.rank = NO_RANK, .name = "seconds a step", .unit = "s", .group = "training"};
    for (int step = 0; step < 35; step++)
        vec_push(&metric->points, (struct point){.value = step, .step = step});
    struct samples samples = samples_of(run, &summary);
    assert_int_equal(samples.count, 2);
    assert_near(samples.values[0], 14.5, 0);
    assert_near(samples.values[1], 24.5, 0);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_as_good_as_the_best_is_stopped_at_most_once_in_100),
        cmocka_unit_test(a_run_that_is_20_percent_worse_is_stopped_soon),
        cmocka_unit_test(lower_may_be_better_and_other_passes_are_not_compared),
        cmocka_unit_test(samples_leave_out_the_first_prompt_and_the_unfinished_one),
        cmocka_unit_test(another_objective_is_sampled_from_its_metric),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
