/* Whether two passes' medians differ by more than noise. The blocks of one prompt share its noise, so it is whole
 * prompts that are resampled. */
#include <math.h>

#include "analysis/diff.h"
#include "analysis/order.h"
#include "analysis/sample.h"
#include "analysis/stats.h"

#define RESAMPLES 400
#define SEED 20260101
/* A larger pass is thinned evenly, which can only widen the interval. */
#define MOST_PROMPTS 64
#define MOST_PER_PROMPT 48
#define PRINTED_STEP_FPS 0.01

const char *const verdict_names[] = {NULL, "faster", "slower", "within-noise"};

/* The steady fps of each prompt, compile blocks aside: a resample that drew prompt 0 thrice would be all compiler. */
struct prompts {
    size_t count, starts[MOST_PROMPTS + 1];
    double fps[MOST_PROMPTS * MOST_PER_PROMPT];
};

static void take_prompt(struct prompts *prompts, const struct pass *pass, const struct block *blocks, size_t count,
                        double threshold)
{
    size_t start = prompts->starts[prompts->count], end = start;
    for (size_t at = 0; at < count; at += (count - 1) / MOST_PER_PROMPT + 1)
        if (block_is_steady(pass, &blocks[at]) && isfinite(decimal_value(blocks[at].fps)) &&
            !(block_measure(&blocks[at], MEASURE_TOTAL_MS) > threshold))
            prompts->fps[end++] = decimal_value(blocks[at].fps);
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

static double resampled_median(const struct prompts *prompts, uint64_t *seed, double *values)
{
    size_t count = 0;
    for (size_t drawn = 0; drawn < prompts->count; drawn++) {
        size_t prompt = sample_draw(seed, prompts->count);
        for (size_t at = prompts->starts[prompt]; at < prompts->starts[prompt + 1]; at++)
            values[count++] = prompts->fps[at];
    }
    return sample_median(values, count);
}

static double median_variance(const struct prompts *prompts)
{
    double *values = mem_array(COUNT_OF(prompts->fps), sizeof *values), mean = 0, squares = 0;
    uint64_t seed = SEED;
    for (int round = 1; round <= RESAMPLES; round++) {
        double median = resampled_median(prompts, &seed, values), step = median - mean;
        mean += step / round;
        squares += step * (median - mean);
    }
    free(values);
    /* Resampling n things understates their variance by (n - 1) / n. Printing hides differences below its step. */
    double count = (double)prompts->count;
    return squares / (RESAMPLES - 1) * count / (count - 1) + PRINTED_STEP_FPS * PRINTED_STEP_FPS / 12;
}

struct estimate {
    double fps, variance; /* of the median's logarithm; NAN if it cannot be told */
    size_t prompts, resampled;
};

static struct estimate estimate(const struct pass *pass)
{
    if (!pass)
        return (struct estimate){NAN, NAN, 0, 0};
    struct pass_stats counts = pass_counts(pass);
    struct estimate estimate = {pass_median_fps(pass), NAN, counts.prompts, 0};
    struct prompts *prompts = mem_alloc(sizeof *prompts);
    take_prompts(prompts, pass, counts.prompts);
    estimate.resampled = prompts->count;
    if (prompts->count >= 2 && estimate.fps > 0 && counts.steady_compile_blocks * 2 < counts.steady_blocks)
        estimate.variance = median_variance(prompts) / (estimate.fps * estimate.fps);
    free(prompts);
    return estimate;
}

/* Student's t at 97.5%. Beyond the table, the first terms of its expansion are within 0.3%. */
static double t_quantile(size_t freedom)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447};
    double inverse = 1 / (double)freedom;
    return freedom - 1 < COUNT_OF(table) ? table[freedom - 1] : 1.96 + 2.372 * inverse + 2.823 * inverse * inverse;
}

struct fps_change diff_fps(const struct pass *base, const struct pass *new)
{
    struct estimate before = estimate(base), after = estimate(new);
    struct fps_change change = {
        before.fps,    after.fps,      percent_change(before.fps, after.fps), NAN, NAN, before.prompts,
        after.prompts, VERDICT_UNKNOWN};
    if (base && new && base->info.latent_fps != new->info.latent_fps)
        change.change_percent = NAN;
    if (isnan(change.change_percent) || !isfinite(before.variance + after.variance))
        return change;
    /* The resamples' own percentiles would call noise a change too often with so few prompts; t allows for that. */
    double margin = t_quantile(MIN_OF(before.resampled, after.resampled) - 1) * sqrt(before.variance + after.variance);
    change.low_percent = percent_change(before.fps, after.fps * exp(-margin));
    change.high_percent = percent_change(before.fps, after.fps * exp(margin));
    change.verdict = change.low_percent > 0    ? VERDICT_FASTER
                     : change.high_percent < 0 ? VERDICT_SLOWER
                                               : VERDICT_WITHIN_NOISE;
    return change;
}
