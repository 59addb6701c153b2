/* The tables of one run's report for people. Long ones are cut short, and say so. */
#include <math.h>

#include "analysis/metrics.h"
#include "analysis/progress.h"
#include "analysis/ranks.h"
#include "report/words.h"
#include "report/writers.h"

#define MOST_PASSES 20
#define MOST_INDEXES 48
#define MOST_RANKS 64
#define MOST_PHASES 30
#define MOST_METRICS 60

void tables_write_rest(struct page *page, size_t shown, size_t count, const char *thing)
{
    if (count > shown)
        page_note(page, "... and %s, which -o json lists.", words_count(count - shown, thing).text);
}

static void add_pass(struct grid *grid, const struct findings *findings, const struct pass *pass)
{
    struct pass_stats stats = findings_pass_stats(findings, pass);
    int index = (int)(pass - findings->run->passes.items), ranks = pass_rank_count(findings->run, pass);
    grid_text(grid, pass_label(pass).text);
    grid_number(grid, ranks ? (double)ranks : NAN, 0);
    grid_number(grid, (double)stats.steady_blocks, 0);
    grid_number(grid, stats.median_fps, 2);
    grid_number(grid, pass->info.reported_fps, 2);
    grid_number(grid, stats.median_dit_ms, 1);
    grid_number(grid, stats.median_vae_ms, 1);
    grid_number(grid, pass_mfu(findings->run, pass, NAN).steady_percent, 2);
    grid_text(grid, pass_crashed(findings->run, index) ? "crashed" : pass == findings->pass ? "headline" : "");
}

void tables_write_passes(struct page *page, const struct findings *findings)
{
    struct grid grid = {"<pass>ranks>steady>fps>Job's>DiT ms>VAE ms>MFU %<"};
    size_t timed = 0, shown = 0;
    vec_each (pass, &findings->run->passes) {
        if (pass->info.kind == PASS_WARMUP || (!pass->series.count && isnan(pass->info.reported_fps)))
            continue;
        if (timed++ < MOST_PASSES || pass == findings->pass) {
            add_pass(&grid, findings, pass);
            shown++;
        }
    }
    if (timed < 2) {
        strings_free(&grid.cells);
        return;
    }
    page_heading(page, "Timed passes");
    page_grid(page, &grid);
    tables_write_rest(page, shown, timed, "more row");
}

void tables_write_indexes(struct page *page, const struct findings *findings)
{
    struct grid grid = {">block>count>fps>DiT ms>VAE ms<"};
    if (findings->stats.prompts < 2)
        return;
    index_table table = pass_index_stats(findings->pass);
    const struct index_stats *peak = table.items;
    vec_each (row, &table)
        if (row->median_fps > peak->median_fps)
            peak = row;
    for (size_t at = 0; at < MIN_OF(table.count, MOST_INDEXES); at++) {
        const struct index_stats *row = &table.items[at];
        grid_number(&grid, row->index, 0);
        grid_number(&grid, (double)row->blocks, 0);
        grid_number(&grid, row->median_fps, 2);
        grid_number(&grid, row->median_dit_ms, 1);
        grid_number(&grid, row->median_vae_ms, 1);
        grid_text(&grid, row == peak                                           ? "peak"
                         : row->index == 0 && !findings->pass->info.latent_fps ? "not in the median"
                                                                               : "");
    }
    page_heading(page, "Medians by block index, compile blocks aside");
    page_grid(page, &grid);
    tables_write_rest(page, MOST_INDEXES, table.count, "more row");
    vec_free(&table);
}

void tables_write_ranks(struct page *page, const struct findings *findings)
{
    struct grid grid = {">rank>blocks>fps>DiT ms>VAE ms>DiT skew<"};
    size_t shown = 0, stragglers = 0;
    if (!findings->pass || findings->pass->series.count < 2)
        return;
    rank_table table = pass_rank_stats(findings->pass);
    vec_each (row, &table) {
        stragglers += row->straggler;
        if (shown >= MOST_RANKS && !row->straggler)
            continue;
        shown++;
        grid_number(&grid, row->rank, 0);
        grid_number(&grid, (double)row->blocks, 0);
        grid_number(&grid, row->median_fps, 2);
        grid_number(&grid, row->median_dit_ms, 1);
        grid_number(&grid, row->median_vae_ms, 1);
        grid_change(&grid, row->skew_percent);
        grid_text(&grid, row->straggler ? "straggler" : "");
    }
    page_heading(page, "Ranks: %s",
                 stragglers ? words_count(stragglers, "straggler").text : "none is slower than its peers beyond noise");
    page_grid(page, &grid);
    tables_write_rest(page, shown, table.count, "more rank");
    vec_free(&table);
}

/* Phases with one label, such as a training run's epochs, share a row. */
struct phase_row {
    const char *label;
    size_t count;
    double seconds;
    enum phase_state state;
};

void tables_write_phases(struct page *page, const struct findings *findings)
{
    static const char *const states[] = {
        [PHASE_RUNNING] = "running", [PHASE_DONE] = "", [PHASE_FAILED] = "failed", [PHASE_CUT_SHORT] = "cut short"};
    const struct run *run = findings->run;
    struct grid grid = {"<phase>time<"};
    VEC(struct phase_row) rows = {0};
    struct map places = {0};
    if (!run->first_time || run->phases.count < 2)
        return;
    vec_each (phase, &run->phases) {
        struct phase_progress progress = phase_progress(run, (size_t)(phase - run->phases.items), 0);
        size_t place = map_insert(&places, slice_of(phase->label), rows.count)->value;
        struct phase_row *row = place < rows.count ? &rows.items[place] : vec_add(&rows);
        *row = (struct phase_row){phase->label, row->count + 1, row->seconds + progress.seconds,
                                  row->state == PHASE_FAILED ? PHASE_FAILED : progress.state};
    }
    for (size_t at = 0; at < MIN_OF(rows.count, MOST_PHASES); at++) {
        const struct phase_row *row = &rows.items[at];
        grid_printf(&grid, "%s%s", words_name(row->label, 50).text,
                    row->count > 1 ? words_printf(" (%zu times)", row->count).text : "");
        grid_text(&grid, units_duration(row->seconds).text);
        grid_text(&grid, states[row->state]);
    }
    page_heading(page, "Phases");
    page_grid(page, &grid);
    tables_write_rest(page, MOST_PHASES, rows.count, "more phase");
    vec_free(&rows);
    map_free(&places);
}

static void write_classes(struct page *page, const struct neff_ranking *ranking)
{
    static const enum neff_class order[] = {NEFF_OVERHEAD, NEFF_COMPUTE, NEFF_MIXED};
    struct grid grid = {"<class>NEFFs>time us>share %"};
    for (size_t at = 0; at < COUNT_OF(order); at++) {
        const struct class_total *total = &ranking->classes[order[at]];
        grid_text(&grid, neff_class_names[order[at]]);
        grid_number(&grid, total->population, 0);
        grid_number(&grid, total->weighted_us, 1);
        grid_number(&grid, total->share_percent, 1);
    }
    if (ranking->population == (double)ranking->rows.count)
        page_heading(page, "Time by class, of %s", words_count(ranking->rows.count, "NEFF").text);
    else
        page_heading(page, "Time by class, of %.0f NEFFs in %s, weighted by population", ranking->population,
                     words_count(ranking->rows.count, "row").text);
    page_grid(page, &grid);
}

static void write_priorities(struct page *page, const struct neff_ranking *ranking, bool safe, const char *heading)
{
    bool weighted = ranking->population != (double)ranking->rows.count;
    struct grid grid = {weighted ? "<<NEFF>pop>time us>share %>cum %<class<busiest"
                                 : "<<NEFF>time us>share %>cum %<class<busiest"};
    for (size_t at = 0; at < MIN_OF(ranking->rows.count, NEFF_PRIORITIES); at++) {
        const struct ranked_neff *row = &ranking->rows.items[at];
        enum engine engine = neff_dominant(row->neff);
        if ((row->neff->class == NEFF_OVERHEAD) != safe)
            continue;
        grid_printf(&grid, "P%-2zu", at + 1);
        grid_text(&grid, row->neff->id);
        if (weighted)
            grid_number(&grid, row->neff->population, 0);
        grid_number(&grid, row->weighted_us, 1);
        grid_number(&grid, row->share_percent, 1);
        grid_number(&grid, row->cumulative_percent, 1);
        grid_printf(&grid, "%-8s", neff_class_names[row->neff->class]);
        grid_text(&grid,
                  engine == ENGINES
                      ? NULL
                      : words_printf("%s %.0f%%", engine_names[engine], neff_engine_percent(row->neff, engine)).text);
    }
    if (grid.cells.count)
        page_heading(page, "%s", heading);
    page_grid(page, &grid);
}

void tables_write_neffs(struct page *page, const struct findings *findings)
{
    if (!findings->neffs.rows.count)
        return;
    write_classes(page, &findings->neffs);
    write_priorities(page, &findings->neffs, true,
                     "Priorities: the safe targets, overhead-bound (a layout or kernel fix)");
    write_priorities(page, &findings->neffs, false,
                     "Priorities: the rest (these may need another algorithm or precision)");
}

void tables_write_metrics(struct page *page, const struct findings *findings)
{
    struct grid grid = {"<metric>count>last>median>p95"};
    size_t count = 0;
    bool totals = false;
    vec_each (metric, &findings->run->metrics) {
        if (metric->of || !metric->points.count || count++ >= MOST_METRICS)
            continue;
        struct metric_summary summary = metric_summarize(metric, METRIC_PER_REPORT);
        totals = totals || metric->cumulative;
        grid_text(&grid, words_name(metric->name, 34).text);
        grid_number(&grid, summary.count, 0);
        grid_text(&grid, metric_format(metric, metric_value(metric, metric->points.count - 1, METRIC_AS_LOGGED)).text);
        grid_text(&grid, summary.points > 1 ? metric_format(metric, summary.median).text : "");
        grid_text(&grid, summary.points > 1 ? metric_format(metric, summary.p95).text : "");
    }
    if (count)
        page_heading(page, "Metrics%s", totals ? " (of a running total, the median and p95 are per report)" : "");
    page_grid(page, &grid);
    tables_write_rest(page, MOST_METRICS, count, "more metric");
}
