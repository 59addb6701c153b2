#include "analysis/sequential.h"

#include <math.h>

#include "analysis/metrics.h"
#include "analysis/order.h"
#include "analysis/sample.h"
#include "analysis/stats.h"

#define LEAST_SAMPLES 3
#define POINTS_PER_SAMPLE 10 /* neighbouring steps share their noise */
/* A few samples can agree to the last printed digit by luck. */
#define LEAST_SAMPLE_DEVIATION 0.002

static double prompt_median(const struct pass *pass, const struct block *blocks, size_t count, double compile_ms)
{
    VEC(double) fps = {0};
    for (const struct block *block = blocks; block < blocks + count; block++)
        if (block_is_steady(pass, block) && isfinite(block_measure(block, MEASURE_FPS)) &&
            !(block_measure(block, MEASURE_TOTAL_MS) > compile_ms))
            vec_push(&fps, block_measure(block, MEASURE_FPS));
    double median = sample_median(fps.items, fps.count);
    vec_free(&fps);
    return median;
}

static void sample_pass(struct samples *samples, const struct pass *pass)
{
    struct ordered_blocks blocks = ordered_blocks(pass_lead_series(pass));
    double compile_ms = pass_compile_threshold_ms(pass);
    text_copy_safe(samples->of, sizeof samples->of, pass_label(pass).text);
    for (size_t at = 0, end; at < blocks.count && samples->count < SEQUENTIAL_MOST_SAMPLES; at = end) {
        end = ordered_prompt_end(&blocks, at);
        if (at && (end < blocks.count || pass->info.ended || pass->info.summarized))
            samples->values[samples->count++] = prompt_median(pass, blocks.items + at, end - at, compile_ms);
    }
    ordered_blocks_free(&blocks);
}

static void sample_metric(struct samples *samples, const struct metric *metric)
{
    text_copy_safe(samples->of, sizeof samples->of, metric->name);
    for (size_t first = POINTS_PER_SAMPLE;
         first + POINTS_PER_SAMPLE <= metric->points.count && samples->count < SEQUENTIAL_MOST_SAMPLES;
         first += POINTS_PER_SAMPLE) {
        double values[POINTS_PER_SAMPLE];
        size_t count = 0;
        for (size_t at = first; at < first + POINTS_PER_SAMPLE; at++)
            if (isfinite(metric_value(metric, at, METRIC_PER_REPORT)))
                values[count++] = metric_value(metric, at, METRIC_PER_REPORT);
        samples->values[samples->count++] = sample_median(values, count);
    }
}

struct samples samples_of(const struct run *run, const struct summary *summary)
{
    struct samples samples = {0};
    const struct metric *metric = metrics_find(run, NULL, summary->objective.name);
    if (summary->pass != NO_PASS && objective_is_of_blocks(&summary->objective))
        sample_pass(&samples, &run->passes.items[summary->pass]);
    else if (metric)
        sample_metric(&samples, metric);
    return samples;
}

/* From the logarithm of how many times worse it is, to a percentage of the reference. */
static double percent_worse(enum better better, double loss)
{
    return 100 * (better == BETTER_HIGHER ? -expm1(-loss) : expm1(loss));
}

struct sequential_verdict sequential_judge(const struct sequential_rule *rule, const struct samples *reference,
                                           const struct samples *run)
{
    struct sequential_verdict verdict = {.worse_percent = NAN, .least_percent = NAN};
    double mean = 0, squares = 0, sign = rule->better == BETTER_HIGHER ? 1 : -1;
    for (size_t at = 0; at < MIN_OF(reference->count, run->count) && text_equal(reference->of, run->of); at++) {
        if (!(reference->values[at] > 0 && run->values[at] > 0))
            continue;
        double loss = sign * log(reference->values[at] / run->values[at]), step = loss - mean;
        mean += step / (double)++verdict.samples;
        squares += step * (loss - mean);
    }
    if (verdict.samples < LEAST_SAMPLES)
        return verdict;

    /* Only one tail can stop a run, so the limits of a two-sided chance give half of it to each kind of noise. */
    double count = (double)verdict.samples, look = count - LEAST_SAMPLES + 1;
    double deviation = fmax(sqrt(squares / (count - 1)), LEAST_SAMPLE_DEVIATION);
    double within =
        student_limit(SEQUENTIAL_FALSE_STOPS / (look * (look + 1)), verdict.samples - 1) * deviation / sqrt(count);
    double between = student_limit(SEQUENTIAL_FALSE_STOPS / (double)MAX_OF(rule->rivals, 1), SIZE_MAX) * sqrt(2) *
                     fmax(rule->run_deviation, SEQUENTIAL_LEAST_RUN_DEVIATION);
    verdict.worse_percent = percent_worse(rule->better, mean);
    verdict.least_percent = percent_worse(rule->better, mean - hypot(within, between));
    verdict.stop = verdict.least_percent > rule->percent;
    return verdict;
}
