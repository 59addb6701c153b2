#include "analysis/mfu.h"

#include <math.h>

#include "analysis/sample.h"
#include "analysis/stats.h"

static const struct mfu unknown = {false, NAN, NAN, NAN, NAN, NAN, false, NAN, NAN, NAN, NAN};

static double video_median(const struct pass *pass, bool percent)
{
    double *values = mem_resize(NULL, pass->stages[STAGE_VIDEO].count + 1, sizeof *values);
    size_t count = 0;
    vec_each (stage, &pass->stages[STAGE_VIDEO]) {
        values[count] = percent ? stage->mfu_percent : stage->tflops;
        count += isfinite(values[count]) != 0;
    }
    double median = sample_median(values, count);
    free(values);
    return median;
}

struct mfu pass_mfu(const struct run *run, const struct pass *pass, double core_peak_tflops)
{
    struct mfu mfu = unknown;
    int cores = pass_rank_count(run, pass);
    mfu.peak_tflops = pass->info.peak_tflops;
    mfu.avg_tflops = mfu.highest_tflops = pass->info.avg_tflops;
    mfu.avg_percent = pass->info.avg_percent;
    mfu.steady_tflops = video_median(pass, false);
    mfu.steady_percent = video_median(pass, true);
    mfu.few_prompts = pass->stages[STAGE_VIDEO].count < 3;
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
