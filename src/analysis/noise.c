#include "analysis/noise.h"

#include <math.h>

#include "analysis/order.h"
#include "analysis/sample.h"
#include "analysis/stats.h"

#define RESAMPLES 400
#define SEED 20260101
/* A larger pass is thinned evenly, which can only widen the interval. */
#define MOST_PROMPTS 64
#define MOST_PER_PROMPT 48
#define PRINTED_STEP_FPS 0.01
#define PRINTED_STEP_MS 0.1
/* One pair of repeats says so little of their spread that no change under 18 times it could be told. */
#define LEAST_RUN_FREEDOM 2
/* Repeats can agree to the last printed digit by luck. */
#define LEAST_RUN_DEVIATION 0.0005

const char *const verdict_names[] = {NULL, "faster", "slower", "within-noise"};
const char *const noise_basis_names[] = {NULL, "prompts", "runs"};

/* The values of a figure in each prompt, compile blocks aside: a resample that drew prompt 0 thrice would be all
 * compiler. */
struct prompts {
    struct block_figure figure;
    size_t count, starts[MOST_PROMPTS + 1];
    double values[MOST_PROMPTS * MOST_PER_PROMPT];
};

static void take_prompt(struct prompts *prompts, const struct pass *pass, const struct block *blocks, size_t count,
                        double threshold)
{
    size_t start = prompts->starts[prompts->count], end = start;
    struct block_figure figure = prompts->figure;
    size_t step = figure.index == EVERY_STEADY_BLOCK ? (count - 1) / MOST_PER_PROMPT + 1 : 1;
    for (size_t at = 0; at < count && end - start < MOST_PER_PROMPT; at += step) {
        const struct block *block = &blocks[at];
        double value = block_measure(block, figure.measure);
        if ((figure.index == EVERY_STEADY_BLOCK ? block_is_steady(pass, block) : (int)block->index == figure.index) &&
            isfinite(value) && !(block_measure(block, MEASURE_TOTAL_MS) > threshold))
            prompts->values[end++] = value;
    }
    if (end > start)
        prompts->starts[++prompts->count] = end;
}

static void take_prompts(struct prompts *prompts, const struct pass *pass, size_t in_all)
{
    struct ordered_blocks blocks = ordered_blocks(pass_lead_series(pass));
    double threshold = pass_compile_threshold_ms(pass);
    for (size_t at = 0, end, number = 0; at < blocks.count; at = end, number++) {
        end = ordered_prompt_end(&blocks, at);
        if (number % ((in_all - 1) / MOST_PROMPTS + 1) == 0)
            take_prompt(prompts, pass, blocks.items + at, end - at, threshold);
    }
    ordered_blocks_free(&blocks);
}

/* The blocks of one prompt share its noise, so it is whole prompts that are resampled. */
static double resampled_median(const struct prompts *prompts, uint64_t *seed, double *values)
{
    size_t count = 0;
    for (size_t drawn = 0; drawn < prompts->count; drawn++) {
        size_t prompt = sample_draw(seed, prompts->count);
        for (size_t at = prompts->starts[prompt]; at < prompts->starts[prompt + 1]; at++)
            values[count++] = prompts->values[at];
    }
    return sample_median(values, count);
}

static double median_variance(const struct prompts *prompts)
{
    double *values = mem_array(COUNT_OF(prompts->values), sizeof *values), mean = 0, squares = 0;
    uint64_t seed = SEED;
    for (int round = 1; round <= RESAMPLES; round++) {
        double median = resampled_median(prompts, &seed, values), step = median - mean;
        mean += step / round;
        squares += step * (median - mean);
    }
    free(values);
    /* Resampling n things understates their variance by (n - 1) / n. Printing hides differences below its step. */
    double count = (double)prompts->count;
    double printed = prompts->figure.measure == MEASURE_FPS ? PRINTED_STEP_FPS : PRINTED_STEP_MS;
    return squares / (RESAMPLES - 1) * count / (count - 1) + printed * printed / 12;
}

static struct prompt_noise counted_noise(const struct pass *pass, const struct pass_stats *counts,
                                         struct block_figure figure)
{
    struct prompt_noise noise = {0};
    struct prompts *prompts = mem_alloc(sizeof *prompts);
    prompts->figure = figure;
    take_prompts(prompts, pass, counts->prompts);
    if (prompts->count >= 2 && counts->steady_compile_blocks * 2 < counts->steady_blocks) {
        double variance = median_variance(prompts);
        double median = sample_median(prompts->values, prompts->starts[prompts->count]);
        noise = median > 0 ? (struct prompt_noise){variance / (median * median), prompts->count} : noise;
    }
    free(prompts);
    return noise;
}

static const struct block_figure median_fps = {MEASURE_FPS, EVERY_STEADY_BLOCK};

struct prompt_noise prompt_noise_of_figure(const struct pass *pass, struct block_figure figure)
{
    struct pass_stats counts = pass_counts(pass);
    return counted_noise(pass, &counts, figure);
}

struct prompt_noise prompt_noise_of(const struct pass *pass)
{
    return prompt_noise_of_figure(pass, median_fps);
}

bool run_noise_known(struct run_noise noise)
{
    return noise.runs >= noise.setups + LEAST_RUN_FREEDOM;
}

double run_noise_percent(struct run_noise noise)
{
    return run_noise_known(noise) ? 100 * sqrt(noise.variance) : NAN;
}

struct judged_change noise_judge(struct measured base, struct measured new, enum better better,
                                 struct run_noise repeats, double chance)
{
    struct judged_change change = {
        base.value, new.value, percent_change(base.value, new.value), NAN, NAN, base.noise.prompts, new.noise.prompts};
    size_t prompts = MIN_OF(base.noise.prompts, new.noise.prompts);
    double margin = 0;
    if (!(base.value > 0 && new.value > 0))
        return change;
    /* The resamples' own percentiles would call noise a change too often with so few prompts; t allows for that. */
    if (prompts >= 2) {
        margin = student_limit(chance, prompts - 1) * sqrt(base.noise.variance + new.noise.variance);
        change.basis = NOISE_PROMPTS;
    }
    if (run_noise_known(repeats)) {
        double variance = MAX_OF(repeats.variance, LEAST_RUN_DEVIATION * LEAST_RUN_DEVIATION);
        double whole = student_limit(chance, repeats.runs - repeats.setups) *
                       sqrt(variance / (double)base.runs + variance / (double)new.runs);
        change.repeats = repeats;
        change.basis = whole > margin ? NOISE_RUNS : change.basis;
        margin = MAX_OF(margin, whole);
    }
    if (change.basis == NOISE_UNKNOWN)
        return change;
    change.low_percent = percent_change(base.value, new.value *exp(-margin));
    change.high_percent = percent_change(base.value, new.value *exp(margin));
    change.verdict = change.low_percent <= 0 && change.high_percent >= 0     ? VERDICT_WITHIN_NOISE
                     : (change.low_percent > 0) == (better == BETTER_HIGHER) ? VERDICT_FASTER
                                                                             : VERDICT_SLOWER;
    return change;
}

static struct measured measure(const struct pass *pass, size_t *prompts)
{
    if (!pass)
        return (struct measured){NAN};
    struct pass_stats counts = pass_counts(pass);
    double fps = pass_median_fps(pass);
    *prompts = counts.prompts;
    return (struct measured){fps, counted_noise(pass, &counts, median_fps), 1};
}

struct judged_change noise_judge_passes(const struct pass *base, const struct pass *new, struct run_noise repeats)
{
    size_t base_prompts = 0, new_prompts = 0;
    struct measured before = measure(base, &base_prompts), after = measure(new, &new_prompts);
    struct judged_change change = base && new && base->info.latent_fps != new->info.latent_fps
                                      ? (struct judged_change){before.value, after.value, NAN, NAN, NAN}
                                      : noise_judge(before, after, BETTER_HIGHER, repeats, NOISE_FALSE_ALARMS);
    change.base_prompts = base_prompts;
    change.new_prompts = new_prompts;
    return change;
}
