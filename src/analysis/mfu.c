#include "analysis/mfu.h"

#include <math.h>

#include "analysis/sample.h"
#include "analysis/stats.h"

static const struct mfu unknown = {false, NAN, NAN, NAN, NAN, NAN, false, NAN, NAN, NAN, NAN};

/* With no blocks to go by, a prompt that took this many times the quickest is taken to have compiled. */
#define COMPILE_FACTOR 2

static int compare_prompts(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

/* The medians over the prompts that did not wait for the compiler. A first prompt counts only if its blocks show that
 * it did not. */
static void measure_steady(const struct pass *pass, struct mfu *mfu)
{
    const struct series *series = pass_lead_series(pass);
    double threshold = pass_compile_threshold_ms(pass), quickest = NAN;
    bool first_has_blocks = series->blocks.count && series->blocks.items[0].prompt == 0;
    VEC(int32_t) compiled = {0};
    VEC(double) tflops = {0}, percents = {0};
    vec_each (block, &series->blocks)
        if (block_measure(block, MEASURE_TOTAL_MS) > threshold)
            vec_push(&compiled, block->prompt);
    if (!first_has_blocks)
        vec_push(&compiled, 0);
    if (compiled.count)
        qsort(compiled.items, compiled.count, sizeof *compiled.items, compare_prompts);
    vec_each (stage, &pass->stages[STAGE_VIDEO])
        quickest = fmin(quickest, stage->ms);
    vec_each (stage, &pass->stages[STAGE_VIDEO]) {
        if ((!series->blocks.count && stage->ms > quickest * COMPILE_FACTOR) ||
            (compiled.count &&
             bsearch(&stage->prompt, compiled.items, compiled.count, sizeof *compiled.items, compare_prompts)))
            continue;
        if (isfinite(stage->tflops))
            vec_push(&tflops, stage->tflops);
        if (isfinite(stage->mfu_percent))
            vec_push(&percents, stage->mfu_percent);
    }
    mfu->steady_tflops = sample_median(tflops.items, tflops.count);
    mfu->steady_percent = sample_median(percents.items, percents.count);
    vec_free(&compiled);
    vec_free(&tflops);
    vec_free(&percents);
}

struct mfu pass_mfu(const struct run *run, const struct pass *pass, double core_peak_tflops)
{
    struct mfu mfu = unknown;
    int cores = pass_rank_count(run, pass);
    mfu.peak_tflops = pass->info.peak_tflops;
    mfu.avg_tflops = mfu.highest_tflops = pass->info.avg_tflops;
    mfu.avg_percent = pass->info.avg_percent;
    if (pass->stages[STAGE_VIDEO].count)
        measure_steady(pass, &mfu);
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        vec_each (stage, &pass->stages[kind])
            if (stage->tflops > mfu.highest_tflops || isnan(mfu.highest_tflops))
                mfu.highest_tflops = stage->tflops;
    mfu.known = isfinite(mfu.peak_tflops) || isfinite(mfu.avg_percent) || isfinite(mfu.highest_tflops);
    if (mfu.known && cores && core_peak_tflops > 0) {
        mfu.given_peak_tflops = core_peak_tflops * cores;
        mfu.given_avg_percent = mfu.avg_tflops / mfu.given_peak_tflops * 100;
        mfu.given_steady_percent = mfu.steady_tflops / mfu.given_peak_tflops * 100;
    }
    return mfu;
}

struct mfu run_mfu(const struct run *run, double core_peak_tflops)
{
    int headline = run_headline_pass(run);
    return headline == NO_PASS ? unknown : pass_mfu(run, &run->passes.items[headline], core_peak_tflops);
}
