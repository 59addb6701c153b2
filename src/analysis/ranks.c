#include "analysis/ranks.h"

#include <math.h>

#include "analysis/order.h"
#include "analysis/sample.h"
#include "analysis/stats.h"

#define STRAGGLER_LEAST_PERCENT 2

/* The ranks' median DiT time for each block of the rank that has come furthest. Rank 0 would not do for that: its
 * lines wait in grep's buffer while the others' do not. */
struct peers {
    struct ordered_blocks blocks;
    double *median_ms; /* NAN where fewer than two ranks printed the block */
};

/* With `times` NULL, counts each block's sightings in ends[slot + 1]; otherwise files their times at ends[slot]++. */
static void file_blocks(const struct pass *pass, const struct ordered_blocks *blocks, size_t *ends, double *times)
{
    vec_each (series, &pass->series) {
        size_t slot = SIZE_MAX;
        vec_each (block, &series->blocks) {
            slot = ordered_find(blocks, block, slot + 1);
            if (slot == blocks->count || !isfinite(decimal_value(block->dit_ms)))
                continue;
            if (times)
                times[ends[slot]++] = decimal_value(block->dit_ms);
            else
                ends[slot + 1]++;
        }
    }
}

static struct peers find_peers(const struct pass *pass)
{
    const struct series *longest = pass_lead_series(pass);
    vec_each (series, &pass->series)
        if (series->blocks.count > longest->blocks.count)
            longest = series;
    struct peers peers = {ordered_blocks(longest), mem_array(longest->blocks.count + 1, sizeof(double))};
    size_t slots = peers.blocks.count, *ends = mem_array(slots + 1, sizeof *ends);
    file_blocks(pass, &peers.blocks, ends, NULL);
    for (size_t slot = 0; slot < slots; slot++)
        ends[slot + 1] += ends[slot];
    double *times = mem_array(ends[slots] + 1, sizeof *times);
    file_blocks(pass, &peers.blocks, ends, times);
    for (size_t slot = 0, start = 0; slot < slots; start = ends[slot++])
        peers.median_ms[slot] = ends[slot] - start >= 2 ? sample_median(times + start, ends[slot] - start) : NAN;
    free(times);
    free(ends);
    return peers;
}

/* Two tests, each strict enough for 64 ranks to be tried at once: it must be the slower one far more often than a coin
 * would make it, and its skew must stand well clear of the skew's own uncertainty. Overwrites the skews. */
static bool is_straggler(double *skews, size_t count, double skew)
{
    size_t slower = 0;
    double root = sqrt((double)count);
    for (size_t at = 0; at < count; at++) {
        slower += skews[at] > 0;
        skews[at] = fabs(skews[at] - skew);
    }
    /* For normal noise, the standard error of a median is 1.86 median absolute deviations over the root of n. */
    double error = 1.86 * sample_median(skews, count) / root;
    return skew > STRAGGLER_LEAST_PERCENT && skew > 4 * error && 2 * (double)slower - (double)count >= 3 * root;
}

static void measure_skew(const struct pass *pass, const struct series *series, const struct peers *peers,
                         struct rank_stats *row)
{
    double *percents = mem_array(series->blocks.count + 1, sizeof *percents);
    double *gaps = mem_array(series->blocks.count + 1, sizeof *gaps);
    size_t count = 0, slot = SIZE_MAX;
    vec_each (block, &series->blocks) {
        slot = ordered_find(&peers->blocks, block, slot + 1);
        if (slot == peers->blocks.count || !block_is_steady(pass, block))
            continue;
        gaps[count] = decimal_value(block->dit_ms) - peers->median_ms[slot];
        percents[count] = percent_change(peers->median_ms[slot], decimal_value(block->dit_ms));
        count += isfinite(percents[count]) != 0;
    }
    row->skew_ms = sample_median(gaps, count);
    row->skew_percent = sample_median(percents, count);
    row->straggler = count && is_straggler(percents, count, row->skew_percent);
    free(gaps);
    free(percents);
}

rank_table pass_rank_stats(const struct pass *pass)
{
    rank_table table = {0};
    struct peers peers = pass->series.count > 1 ? find_peers(pass) : (struct peers){0};
    vec_each (series, &pass->series) {
        struct rank_stats row = {
            .rank = series->rank, .blocks = series->blocks.count, .skew_percent = NAN, .skew_ms = NAN};
        vec_each (block, &series->blocks)
            row.steady_blocks += block_is_steady(pass, block);
        row.median_dit_ms = series_median(pass, series, MEASURE_DIT_MS);
        row.median_vae_ms = series_median(pass, series, MEASURE_VAE_MS);
        row.median_fps = series_median(pass, series, MEASURE_FPS);
        if (peers.median_ms)
            measure_skew(pass, series, &peers, &row);
        vec_push(&table, row);
    }
    ordered_blocks_free(&peers.blocks);
    free(peers.median_ms);
    bool any = rank_table_worst(&table);
    vec_each (row, &table)
        row->undecided = !any && table.count > 1;
    return table;
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct rank_stats *)a)->rank - ((const struct rank_stats *)b)->rank;
}

static struct rank_stats *row_of(rank_table *table, int rank)
{
    vec_each (row, table)
        if (row->rank == rank)
            return row;
    vec_push(table, (struct rank_stats){rank, 0, 0, NAN, NAN, NAN, NAN, NAN, .undecided = true});
    return vec_last(table);
}

void rank_table_add_samples(rank_table *table, const struct run *run, int pass)
{
    waiting_table sampled = run_waiting(run, pass);
    bool roles = false;
    vec_each (waiting, &sampled)
        roles |= waiting->role > 0;
    vec_each (waiting, &sampled) {
        struct rank_stats *row = row_of(table, waiting->samples->rank);
        row->waiting = *waiting;
        /* Block times compare every rank with every other, whatever their roles. */
        row->straggler = waiting->straggler || (row->straggler && !roles);
        row->undecided = !row->straggler && !waiting->compared && (row->undecided || roles);
    }
    vec_sort(table, by_rank);
    vec_free(&sampled);
}

rank_table run_rank_stats(const struct run *run, const struct pass *pass)
{
    rank_table table = pass_rank_stats(pass);
    rank_table_add_samples(&table, run, (int)(pass - run->passes.items));
    return table;
}

static double lag_percent(const struct rank_stats *row)
{
    return row->waiting.straggler ? row->waiting.peers_percent - row->waiting.percent : row->skew_percent;
}

const struct rank_stats *rank_table_worst(const rank_table *table)
{
    const struct rank_stats *worst = NULL;
    vec_each (row, table)
        if (row->straggler && (!worst || lag_percent(row) > lag_percent(worst)))
            worst = row;
    return worst;
}

void straggler_describe(const struct rank_stats *row, struct buf *out)
{
    if (row->waiting.straggler)
        waiting_describe(&row->waiting, out);
    else
        buf_printf(out, "its DiT takes %.1f%% longer than its peers'", row->skew_percent);
}

const char *rank_table_reassurance(const rank_table *table)
{
    size_t sampled = 0, compared = 0, roles = 0;
    vec_each (row, table) {
        sampled += row->waiting.samples != NULL;
        compared += row->waiting.compared;
        roles += row->waiting.role > 0;
    }
    if (compared == table->count)
        return roles ? "no straggler within any role" : "no straggler: all wait about as long";
    if (compared)
        return "no straggler, but cannot tell for every rank";
    if (roles)
        return "cannot tell a straggler: their roles differ";
    return sampled ? "cannot tell a straggler: too few samples" : "cannot tell a straggler from block times alone";
}

int rank_tp_index(const struct pass *pass, int rank)
{
    return pass->info.tp > 0 ? rank % pass->info.tp : -1;
}

int rank_sp_index(const struct pass *pass, int rank)
{
    return pass->info.tp > 0 ? rank / pass->info.tp : -1;
}
