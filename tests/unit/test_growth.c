/* Warnings of growth, on generated curves: leaks must be told of in time, and nothing else at any time. */
#include "unit.h"

#include "analysis/growth.h"
#include "analysis/sample.h"

#define START (1000 * MINUTE)
#define LIMIT 1e11
#define SEEDS 60
#define LOOKS 400 /* at each curve, spread over its length */

enum shape { PLATEAU, SAWTOOTH, LEVELLING, STEP, WANDER, LEAK, LEAK_IN_STEPS, LEAK_UNDER_SAWTOOTH };

/* It loads for a while, and then works. Levels are fractions of the limit, and times are seconds. */
struct story {
    enum shape shape;
    uint64_t random;
    double loading, loaded, length, period, tooth, noise, drift;
};

static double between(struct story *story, double low, double high)
{
    return low + (high - low) * (double)(sample_bits(&story->random) >> 11U) / 0x1p53;
}

static struct story story_of(enum shape shape, uint64_t seed)
{
    struct story story = {shape, seed * 8 + shape};
    story.loading = exp(between(&story, log(20), log(1500)));
    story.loaded = between(&story, 0.1, 0.8);
    story.length = exp(between(&story, log(300), log(86400)));
    story.period = exp(between(&story, log(8), log(fmin(story.length / 20, 1500))));
    story.tooth = between(&story, 0.05, 0.35) * (1 - story.loaded);
    story.noise = between(&story, 0, 0.004);
    return story;
}

static double level_at(struct story *story, double second)
{
    double worked = second - story->loading, room = 1 - story->loaded, teeth = worked / story->period;
    double tooth = story->tooth * (teeth - floor(teeth));
    if (worked < 0)
        return story->loaded * second / story->loading;
    story->drift = 0.98 * story->drift + between(story, -0.01, 0.01) * room;
    const double extra[] = {[PLATEAU] = 0,
                            [SAWTOOTH] = tooth,
                            [LEVELLING] = story->tooth * (1 - exp(-teeth)),
                            [STEP] = worked > story->length / 2 ? room * 0.7 : 0,
                            [WANDER] = story->drift,
                            [LEAK] = room * worked / story->length,
                            [LEAK_IN_STEPS] = room * floor(teeth) * story->period / story->length,
                            [LEAK_UNDER_SAWTOOTH] = tooth + (room - story->tooth) * worked / story->length};
    return story->loaded + extra[story->shape];
}

/* The second of the work at which it first warns, or NAN. */
static double first_warning(struct story story, struct growth *growth)
{
    struct resource_history history;
    struct curve *curve = &history.curves[RESOURCE_MEMORY];
    int end = (int)(story.loading + story.length), every = MAX_OF(end / 3 / LOOKS, 1);
    double warned = NAN;
    resource_history_start(&history, 0);
    for (int sample = 0; sample * 3 < end && isnan(warned); sample++) {
        double second = sample * 3.0, level = level_at(&story, second) + between(&story, 0, story.noise);
        struct growth_setting setting = {LIMIT, second > story.loading ? START + (nanos)(story.loading * 1e9) : 0};
        curve_add(curve, (moment)sample, START + sample * 3 * SECOND, level * LIMIT);
        if ((sample % every == 0 || second < story.loading + 120) && growth_find(curve, setting, growth))
            warned = second - story.loading;
    }
    assert_true(curve->points.count <= RESOURCE_MAX_POINTS);
    resource_history_free(&history);
    return warned;
}

TEST(loading_a_sawtooth_a_step_and_a_plateau_never_warn)
{
    struct growth growth;
    for (enum shape shape = PLATEAU; shape < LEAK; shape++)
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct story story = story_of(shape, seed);
            double warned = first_warning(story, &growth);
            if (!isnan(warned))
                fail_msg("shape %d, seed %d: warned %.0f s into %.0f s of work, with a period of %.0f s", shape,
                         (int)seed, warned, story.length, story.period);
        }
}

TEST(a_leak_is_told_of_with_a_third_of_its_time_left_and_says_how_much)
{
    struct growth growth = {0};
    for (enum shape shape = LEAK; shape <= LEAK_UNDER_SAWTOOTH; shape++)
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct story story = story_of(shape, seed);
            double left = story.length - first_warning(story, &growth);
            double error = shape == LEAK_UNDER_SAWTOOTH ? 0.8 : 0.35; /* samples miss the tips of short teeth */
            if (!(left > story.length / 3 && fabs(growth.seconds_left / left - 1) < error))
                fail_msg("shape %d, seed %d: %.0f s left of %.0f s, and it said %.0f s", shape, (int)seed, left,
                         story.length, growth.seconds_left);
        }
}

TEST(without_a_limit_nothing_runs_out)
{
    struct curve curve = {0};
    struct growth growth;
    for (int sample = 0; sample < 100; sample++)
        curve_add(&curve, (moment)sample, START + sample * SECOND, sample);
    assert_false(growth_find(&curve, (struct growth_setting){NAN, START}, &growth));
    assert_true(growth_find(&curve, (struct growth_setting){199, START}, &growth));
    assert_near(growth.seconds_left, 100, 1e-6);
    vec_free(&curve.points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_a_sawtooth_a_step_and_a_plateau_never_warn),
        cmocka_unit_test(a_leak_is_told_of_with_a_third_of_its_time_left_and_says_how_much),
        cmocka_unit_test(without_a_limit_nothing_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
