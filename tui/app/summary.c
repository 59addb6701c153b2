#include <math.h>

#include "analysis/mfu.h"
#include "analysis/stats.h"
#include "tui/app/screen_state.h"

#define MOST_BLOCKS_WALKED 50000 /* in one frame */

/* Counts only the blocks between the last moment shown and this one. `whole` is the same pass in the present. */
static void count_blocks(struct summary *summary, const struct pass *pass, const struct pass *whole)
{
    const struct series *series = pass_lead_series(pass);
    if (series->blocks.count <= MOST_BLOCKS_WALKED || series->rank != pass_lead_series(whole)->rank ||
        summary->blocks > pass_lead_series(whole)->blocks.count)
        summary->blocks = summary->steady_blocks = 0;
    while (summary->blocks < series->blocks.count)
        summary->steady_blocks += block_is_steady(pass, &series->blocks.items[summary->blocks++]);
    while (summary->blocks > series->blocks.count)
        summary->steady_blocks -= block_is_steady(pass, &series->blocks.items[--summary->blocks]);
}

/* A pass begins with its compile blocks: against the baseline's final median, every run would start as a disaster. */
static void measure_baseline(struct summary *summary, const struct pass *pass, const struct pass *base)
{
    const struct series *series = pass_lead_series(base);
    summary->same_measure = base->info.latent_fps == pass->info.latent_fps;
    summary->so_far = !pass->info.summarized && summary->blocks && summary->blocks < series->blocks.count;
    summary->baseline_fps = summary->so_far
                                ? series_median_at(series, &series->blocks.items[summary->blocks - 1], MEASURE_FPS)
                                : pass_running_fps(base);
}

static void measure(struct summary *summary, const struct view_data *data)
{
    const struct pass *pass = &data->run->passes.items[summary->pass];
    const struct series *series = pass_lead_series(pass);
    const struct block *last = vec_last(&series->blocks);
    int base = data->baseline ? run_headline_pass(data->baseline) : NO_PASS;
    count_blocks(summary, pass, &data->session->run->passes.items[summary->pass]);
    summary->fps = pass_running_fps(pass);
    summary->dit_ms = series_median_at(series, last, MEASURE_DIT_MS);
    summary->vae_ms = series_median_at(series, last, MEASURE_VAE_MS);
    if (series->blocks.count <= MOST_BLOCKS_WALKED)
        summary->mfu_percent = pass_mfu(data->run, pass, NAN).steady_percent;
    if (base != NO_PASS)
        measure_baseline(summary, pass, &data->baseline->passes.items[base]);
}

void summary_update(struct summary *summary, const struct view_data *data)
{
    if (summary->revision == data->revision)
        return;
    int pass = run_headline_pass(data->run);
    if (pass != summary->pass)
        summary->blocks = summary->steady_blocks = 0;
    summary->revision = data->revision;
    summary->pass = pass;
    summary->so_far = false;
    summary->fps = summary->dit_ms = summary->vae_ms = summary->mfu_percent = summary->baseline_fps = NAN;
    if (pass != NO_PASS)
        measure(summary, data);
    summary->outcome = run_outcome(data->run);
    summary->failed = summary->outcome == OUTCOME_FAILED && run_diagnose(data->run, &summary->diagnosis);
}
