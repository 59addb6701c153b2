#include "analysis/stats.h"

#include <math.h>
#include <stdio.h>

#include "analysis/order.h"
#include "analysis/sample.h"

/* Block 0 takes up to 4 times as long as a steady block, and one that compiles takes 50 to 150 s. */
#define COMPILE_FACTOR 6
#define COMPILE_LEAST_MS 5000
#define COMPILE_CERTAIN_MS 45000

const struct series *pass_lead_series(const struct pass *pass)
{
    static const struct series none;
    return pass->series.count ? &pass->series.items[0] : &none;
}

static bool is_main_clean(const struct pass *pass)
{
    return pass->info.kind == PASS_CLEAN && (pass->info.announced || pass->info.file) && !pass->info.side;
}

/* The higher, the better its claim to the headline; 0 for none. */
static int headline_claim(const struct pass *pass)
{
    if (pass->info.kind == PASS_WARMUP)
        return 0;
    int claim = is_main_clean(pass) ? 3 : pass->info.kind == PASS_PROFILED ? 1 : 2;
    if (pass_lead_series(pass)->blocks.count || isfinite(pass->info.reported_fps))
        claim += 6;
    else if (pass->stages[STAGE_VIDEO].count || isfinite(pass->info.avg_percent))
        claim += 3;
    /* Whatever figure the log has comes before those of a launch that only a file told of. */
    return pass->info.unlogged ? 2 * MIN_OF(claim, 6) : 2 * claim - pass->info.superseded;
}

int run_headline_pass(const struct run *run)
{
    int best = NO_PASS, best_claim = 0;
    bool has_main = false;
    vec_each (pass, &run->passes)
        has_main |= is_main_clean(pass) || (pass->info.kind == PASS_CLEAN && !pass->info.side && pass->series.count);
    vec_each (pass, &run->passes) {
        /* Another topology's fps must not stand in for a main pass that gave none. */
        int claim = has_main && pass->info.side ? 0 : headline_claim(pass);
        if (claim > best_claim) {
            best = (int)(pass - run->passes.items);
            best_claim = claim;
        }
    }
    return best;
}

int pass_rank_count(const struct run *run, const struct pass *pass)
{
    int ranks = pass->info.ranks ? pass->info.ranks : run->info.spec_ranks;
    int highest = pass->series.count ? pass->series.items[pass->series.count - 1].rank : 0;
    return highest > 0 ? MAX_OF(ranks, highest + 1) : ranks;
}

struct pass_label pass_label(const struct pass *pass)
{
    struct pass_label label;
    const char *side = pass->info.side, *other = pass->info.label ? pass->info.label : "pass";
    snprintf(label.text, sizeof label.text, "%s%s%s", side ? side : "", side ? " " : "",
             pass->info.kind == PASS_OTHER ? other : pass_kind_names[pass->info.kind]);
    return label;
}

double block_measure(const struct block *block, enum measure measure)
{
    if (measure == MEASURE_FPS)
        return decimal_value(block->fps);
    if (measure == MEASURE_VAE_MS)
        return decimal_value(block->vae_ms);
    double dit_ms = decimal_value(block->dit_ms);
    if (measure == MEASURE_DIT_FPS)
        return block->frames && dit_ms > 0 ? block->frames * 1000.0 / dit_ms : NAN;
    bool with_vae = measure == MEASURE_TOTAL_MS && block->vae_ms.code != DECIMAL_UNKNOWN;
    return with_vae ? dit_ms + decimal_value(block->vae_ms) : dit_ms;
}

/* Copies the steady blocks' known values, and counts them. */
static size_t gather(const struct pass *pass, const struct series *series, enum measure measure, double *values)
{
    size_t count = 0;
    vec_each (block, &series->blocks) {
        values[count] = block_measure(block, measure);
        count += block_is_steady(pass, block) && isfinite(values[count]);
    }
    return count;
}

static double *room_for(size_t count)
{
    return mem_resize(NULL, count + 1, sizeof(double));
}

double series_median(const struct pass *pass, const struct series *series, enum measure measure)
{
    double *values = room_for(series->blocks.count);
    double median = sample_median(values, gather(pass, series, measure, values));
    free(values);
    return median;
}

double pass_median_fps(const struct pass *pass)
{
    double median = series_median(pass, pass_lead_series(pass), MEASURE_FPS);
    return isnan(median) ? pass->info.reported_fps : median;
}

double pass_running_fps(const struct pass *pass)
{
    const struct series *series = pass_lead_series(pass);
    double median = series_median_at(series, vec_last(&series->blocks), MEASURE_FPS);
    return isnan(median) ? pass->info.reported_fps : median;
}

double run_headline_fps(const struct run *run)
{
    int headline = run_headline_pass(run);
    return headline == NO_PASS ? NAN : pass_median_fps(&run->passes.items[headline]);
}

/* The time of a block that does not compile, or NAN. The median would not do alone: early in a pass, most blocks do. */
static double usual_block_ms(const struct pass *pass)
{
    const struct series *series = pass_lead_series(pass);
    const struct block *last = vec_last(&series->blocks);
    double fastest = INFINITY;
    vec_each (block, &series->blocks) {
        double ms = block_measure(block, MEASURE_TOTAL_MS);
        if (block_is_steady(pass, block) && ms > 0 && ms < fastest)
            fastest = ms;
    }
    if (!last || isinf(fastest) || (fastest > COMPILE_CERTAIN_MS && last->prompt == series->blocks.items[0].prompt))
        return NAN;
    double vae_ms = series_median_at(series, last, MEASURE_VAE_MS);
    double median = series_median_at(series, last, MEASURE_DIT_MS) + (isnan(vae_ms) ? 0 : vae_ms);
    bool median_compiled = median > MAX_OF(fastest * COMPILE_FACTOR, COMPILE_LEAST_MS);
    return median >= fastest && !median_compiled ? median : fastest;
}

static double compile_threshold(double usual_ms)
{
    return isnan(usual_ms) ? COMPILE_CERTAIN_MS : MAX_OF(usual_ms * COMPILE_FACTOR, COMPILE_LEAST_MS);
}

double pass_compile_threshold_ms(const struct pass *pass)
{
    return compile_threshold(usual_block_ms(pass));
}

/* The allowance is for an fps printed to two decimals, and for work that is timed but is neither DiT nor VAE. */
static bool fps_disagrees(const struct block *block)
{
    double expected = block->frames * 1000.0 / (decimal_value(block->dit_ms) + decimal_value(block->vae_ms));
    return block->frames && fabs(decimal_value(block->fps) - expected) > 0.006 + 0.01 * decimal_value(block->fps);
}

static void count_blocks(const struct pass *pass, double usual_ms, struct pass_stats *stats)
{
    double threshold = compile_threshold(usual_ms), lost_ms = 0;
    vec_each (block, &pass_lead_series(pass)->blocks) {
        double ms = block_measure(block, MEASURE_TOTAL_MS);
        bool steady = block_is_steady(pass, block);
        stats->blocks++;
        stats->steady_blocks += steady;
        stats->blocks_per_prompt = MAX_OF(stats->blocks_per_prompt, block->index + (size_t)1);
        stats->mismatched_blocks += !pass->info.latent_fps && fps_disagrees(block);
        if (ms > threshold) {
            stats->compile_blocks++;
            stats->steady_compile_blocks += steady;
            lost_ms += ms - (isnan(usual_ms) ? 0 : usual_ms);
        }
    }
    stats->compile_seconds = stats->blocks ? lost_ms / 1000 : NAN;
}

static void count_prompts(const struct pass *pass, struct pass_stats *stats)
{
    struct ordered_blocks blocks = ordered_blocks(pass_lead_series(pass));
    size_t expected = 0, printed = (size_t)MAX_OF(pass->info.reported_blocks, 0);
    int64_t next_prompt = 0;
    /* Formats that count their own way may start each prompt at block 1. */
    size_t first_index = pass->info.latent_fps && blocks.count && blocks.items[0].index == 1;
    for (size_t at = 0, end; at < blocks.count; at = end) {
        int64_t prompt = blocks.items[at].prompt;
        end = ordered_prompt_end(&blocks, at);
        bool whole = end < blocks.count || pass->info.summarized;
        size_t indexes = whole ? stats->blocks_per_prompt : blocks.items[end - 1].index + (size_t)1;
        expected += indexes - MIN_OF(indexes, first_index);
        if (next_prompt >= 0 && prompt > next_prompt && !pass->info.latent_fps)
            expected += (size_t)(prompt - next_prompt) * stats->blocks_per_prompt;
        next_prompt = prompt < 0 ? -1 : prompt + 1;
        stats->prompts++;
    }
    stats->missing_blocks = expected - MIN_OF(expected, stats->blocks);
    if (stats->blocks && printed > stats->steady_blocks)
        stats->missing_blocks = MAX_OF(stats->missing_blocks, printed - stats->steady_blocks);
    ordered_blocks_free(&blocks);
}

static struct pass_stats counts(const struct pass *pass, double usual_ms)
{
    struct pass_stats stats = {0};
    stats.median_fps = stats.min_fps = stats.max_fps = stats.p5_fps = stats.p95_fps = NAN;
    stats.median_dit_ms = stats.median_vae_ms = stats.median_dit_fps = stats.median_t5_ms = stats.drift_percent = NAN;
    count_blocks(pass, usual_ms, &stats);
    count_prompts(pass, &stats);
    return stats;
}

struct pass_stats pass_counts(const struct pass *pass)
{
    return counts(pass, usual_block_ms(pass));
}

/* Means of the two halves, as the Job has it. */
static double drift(const struct pass *pass, double threshold, double *values)
{
    struct ordered_blocks blocks = ordered_blocks(pass_lead_series(pass));
    size_t count = 0;
    double first = 0, second = 0;
    vec_each (block, &blocks)
        if (block_is_steady(pass, block) && isfinite(decimal_value(block->fps)) &&
            !(block_measure(block, MEASURE_TOTAL_MS) > threshold))
            values[count++] = decimal_value(block->fps);
    for (size_t at = 0; at < count / 2; at++) {
        first += values[at];
        second += values[count - 1 - at];
    }
    ordered_blocks_free(&blocks);
    return count >= 4 ? percent_change(first, second) : NAN;
}

static double median_t5_ms(const struct pass *pass)
{
    enum stage_kind kind = pass->stages[STAGE_T5].count ? STAGE_T5 : STAGE_T5_FLOPS;
    double *values = room_for(pass->stages[kind].count);
    size_t count = 0;
    vec_each (stage, &pass->stages[kind])
        if (isfinite(stage->ms))
            values[count++] = stage->ms;
    double median = sample_median(values, count);
    free(values);
    return median;
}

__attribute__((flatten)) struct pass_stats pass_stats(const struct pass *pass)
{
    const struct series *series = pass_lead_series(pass);
    double usual_ms = usual_block_ms(pass), *values = room_for(series->blocks.count);
    struct pass_stats stats = counts(pass, usual_ms);
    size_t count = gather(pass, series, MEASURE_FPS, values);
    if (count)
        stats.min_fps = stats.max_fps = values[0];
    for (size_t at = 1; at < count; at++) {
        stats.min_fps = MIN_OF(stats.min_fps, values[at]);
        stats.max_fps = MAX_OF(stats.max_fps, values[at]);
    }
    stats.median_fps = sample_median(values, count);
    stats.p5_fps = sample_quantile(values, count, 0.05);
    stats.p95_fps = sample_quantile(values, count, 0.95);
    stats.median_dit_ms = sample_median(values, gather(pass, series, MEASURE_DIT_MS, values));
    stats.median_vae_ms = sample_median(values, gather(pass, series, MEASURE_VAE_MS, values));
    stats.median_dit_fps = sample_median(values, gather(pass, series, MEASURE_DIT_FPS, values));
    stats.drift_percent = drift(pass, compile_threshold(usual_ms), values);
    stats.median_t5_ms = median_t5_ms(pass);
    free(values);
    return stats;
}

static double median_of_chosen(const struct series *series, const uint32_t *chosen, size_t count, enum measure measure,
                               double *values)
{
    size_t known = 0;
    for (size_t at = 0; at < count; at++) {
        values[known] = block_measure(&series->blocks.items[chosen[at]], measure);
        known += isfinite(values[known]) != 0;
    }
    return sample_median(values, known);
}

/* A counting sort by index. Leaves in ends[index] where that index's blocks end in the result. */
static uint32_t *group_by_index(const struct pass *pass, size_t *ends, size_t indexes)
{
    const struct series *series = pass_lead_series(pass);
    double threshold = pass_compile_threshold_ms(pass);
    uint32_t *grouped = mem_array(series->blocks.count + 1, sizeof *grouped);
    vec_each (block, &series->blocks)
        ends[block->index + 1] += !(block_measure(block, MEASURE_TOTAL_MS) > threshold);
    for (size_t index = 1; index < indexes; index++)
        ends[index] += ends[index - 1];
    vec_each (block, &series->blocks)
        if (!(block_measure(block, MEASURE_TOTAL_MS) > threshold))
            grouped[ends[block->index]++] = (uint32_t)(block - series->blocks.items);
    return grouped;
}

index_table pass_index_stats(const struct pass *pass)
{
    const struct series *series = pass_lead_series(pass);
    index_table table = {0};
    size_t indexes = 0;
    vec_each (block, &series->blocks)
        indexes = MAX_OF(indexes, block->index + (size_t)1);
    size_t *ends = mem_array(indexes + 1, sizeof *ends);
    uint32_t *grouped = group_by_index(pass, ends, indexes);
    double *values = room_for(series->blocks.count);
    for (size_t index = 0, start = 0; index < indexes; start = ends[index++]) {
        size_t count = ends[index] - start;
        if (!count)
            continue;
        struct index_stats row = {.index = (int)index, .blocks = count};
        row.median_fps = median_of_chosen(series, grouped + start, count, MEASURE_FPS, values);
        row.median_dit_ms = median_of_chosen(series, grouped + start, count, MEASURE_DIT_MS, values);
        row.median_vae_ms = median_of_chosen(series, grouped + start, count, MEASURE_VAE_MS, values);
        vec_push(&table, row);
    }
    free(values);
    free(grouped);
    free(ends);
    return table;
}

static bool may_be_equal(int a, int b)
{
    return !a || !b || a == b;
}

double pass_block_1_fps(const struct pass *pass)
{
    index_table table = pass_index_stats(pass);
    double fps = NAN;
    vec_each (row, &table)
        fps = row->index == 1 ? row->median_fps : fps;
    vec_free(&table);
    return fps;
}

double run_profiler_overhead(const struct run *run)
{
    int headline = run_headline_pass(run);
    if (headline == NO_PASS || run->passes.items[headline].info.kind != PASS_CLEAN)
        return NAN;
    const struct pass *clean = &run->passes.items[headline];
    vec_each (pass, &run->passes)
        if (pass->info.kind == PASS_PROFILED && pass->info.latent_fps == clean->info.latent_fps &&
            may_be_equal(pass->info.ranks, clean->info.ranks) &&
            may_be_equal(pass->info.sequence_length, clean->info.sequence_length))
            return percent_change(pass_median_fps(pass), pass_median_fps(clean));
    return NAN;
}
