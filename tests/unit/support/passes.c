#include "passes.h"

#include <math.h>

#include "analysis/sample.h"
#include "analysis/stats.h"

struct pass *passes_add(struct run *run, enum pass_kind kind)
{
    struct pass *pass = vec_add(&run->passes);
    pass->info = (struct pass_info){.kind = kind, .title = "generated", .announced = true};
    pass->info.reported_fps = pass->info.reported_dit_fps = NAN;
    pass->info.peak_tflops = pass->info.avg_tflops = pass->info.avg_percent = NAN;
    return pass;
}

static struct block *append(struct pass *pass, int rank, int prompt, int index, double dit_ms, double vae_ms)
{
    if (!pass_series(pass, rank))
        vec_add(&pass->series)->rank = rank;
    struct series *series = &pass->series.items[pass_series(pass, rank) - pass->series.items];
    struct block *block = vec_add(&series->blocks);
    *block = (struct block){.prompt = prompt,
                            .index = (uint16_t)index,
                            .frames = 12,
                            .dit_ms = decimal_of(dit_ms),
                            .vae_ms = decimal_of(vae_ms),
                            .fps = decimal_of(round(1200000 / (dit_ms + vae_ms)) / 100)};
    return block;
}

static void set_running_medians(const struct pass *pass, const struct series *series)
{
    struct series *own = &pass->series.items[series - pass->series.items];
    for (int measure = 0; measure < PRINTED_MEASURES; measure++) {
        decimal median = decimal_of(series_median(pass, series, (enum measure)measure));
        vec_push(&own->medians[measure], (struct median_change){(uint32_t)series->blocks.count, {median, median}});
    }
}

struct block *passes_add_block(struct pass *pass, int rank, int prompt, int index, double dit_ms, double vae_ms)
{
    struct block *block = append(pass, rank, prompt, index, dit_ms, vae_ms);
    set_running_medians(pass, pass_series(pass, rank));
    return block;
}

static double uniform(uint64_t *seed)
{
    return ((double)sample_draw(seed, 1U << 30) + 0.5) / (1U << 30);
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

struct pass *passes_generate(struct run *run, struct pass_recipe recipe, uint64_t *seed)
{
    struct pass *pass = passes_add(run, PASS_CLEAN);
    for (int prompt = 0; prompt < recipe.prompts; prompt++) {
        double shared = 1 + recipe.slowdown + recipe.prompt_noise * normal(seed);
        for (int index = 0; index < recipe.blocks; index++) {
            double dit_ms = index ? 1080 + 25 * MIN_OF(index, 6) : 4000;
            double factor = shared + recipe.block_noise * normal(seed);
            factor *= uniform(seed) < recipe.spikes ? 1.5 : 1;
            dit_ms += recipe.compiles && prompt == 0 && index < 3 ? 60000 : 0;
            for (int rank = 0; rank < MAX_OF(recipe.ranks, 1); rank++) {
                double own =
                    factor + recipe.rank_noise * normal(seed) + (rank == recipe.slow_rank ? recipe.slow_share : 0);
                append(pass, rank, prompt, index, dit_ms * own, 340 * own);
            }
        }
    }
    vec_each (series, &pass->series)
        set_running_medians(pass, series);
    return pass;
}
