#include "analysis/compiling.h"

#include <math.h>

#include "analysis/stats.h"

#define MOST_COMPILING_BLOCKS 256 /* a pass that has this many has a median of its own, however slow */

static bool series_median_compiled(const struct series *series, const struct block *block, double compile_ms)
{
    double vae_ms = series_median_at(series, block, MEASURE_VAE_MS);
    return series_median_at(series, block, MEASURE_DIT_MS) + (isnan(vae_ms) ? 0 : vae_ms) > compile_ms;
}

bool pass_is_compiling(const struct pass *pass)
{
    const struct series *series = pass_lead_series(pass);
    const struct block *last = vec_last(&series->blocks);
    if (!last || series->blocks.count >= MOST_COMPILING_BLOCKS || isfinite(pass->info.reported_fps))
        return false;
    double compile_ms = pass_compile_threshold_ms(pass);
    if (isnan(series_median_at(series, last, MEASURE_FPS)))
        return block_measure(last, MEASURE_TOTAL_MS) > compile_ms;
    return series_median_compiled(series, last, compile_ms);
}

nanos pass_working_since(const struct pass *pass)
{
    const struct series *series = pass_lead_series(pass);
    const struct block *first = series->blocks.items, *since = first;
    if (!first)
        return 0;
    for (const struct block *block = first; block <= vec_last(&series->blocks) && block < first + PROMPT_BLOCKS;
         block++)
        if (block->prompt == first->prompt && block_measure(block, MEASURE_TOTAL_MS) > COMPILE_BLOCK_MS)
            since = block + 1;
    return since <= vec_last(&series->blocks) ? since->time : 0;
}

int run_last_measured_pass(const struct run *run)
{
    for (int index = (int)run->passes.count - 1; index >= 0; index--) {
        const struct pass *pass = &run->passes.items[index];
        const struct series *series = pass_lead_series(pass);
        if (isfinite(series_median_at(series, vec_last(&series->blocks), MEASURE_FPS)) && !pass_is_compiling(pass))
            return index;
    }
    return NO_PASS;
}
