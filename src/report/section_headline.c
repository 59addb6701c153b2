/* The headline pass in depth: its spread, its stages, its utilization, and its medians by block index. */
#include <math.h>

#include "report/sections.h"

#define MOST_INDEXES 48

static void write_stages(struct page *page, const struct pass_stats *stats)
{
    const char *const names[] = {"DiT", "VAE", "T5"};
    const double times[] = {stats->median_dit_ms, stats->median_vae_ms, stats->median_t5_ms};
    struct buf text = {0};
    for (size_t at = 0; at < COUNT_OF(names); at++)
        if (isfinite(times[at]))
            buf_printf(&text, "%s%s %s ms", text.length ? ", " : "", names[at], units_number(times[at], 1).text);
    if (isfinite(stats->median_dit_fps))
        buf_printf(&text, "; DiT alone gives %s fps", units_number(stats->median_dit_fps, 2).text);
    if (text.length)
        page_fact(page, "Stages", "%s", buf_text(&text));
    buf_free(&text);
}

static void write_blocks(struct page *page, const struct findings *findings)
{
    const struct pass_stats *stats = &findings->stats;
    double printed = findings->pass->info.reported_fps, target = findings_target_percent(findings);
    page_fact(page, "Median", "%.2f fps%s", stats->median_fps,
              isfinite(printed) ? words_printf("; the Job printed %.2f", printed).text : "");
    page_fact(page, "Range", "min %.2f, p5 %.2f, p95 %.2f, max %.2f", stats->min_fps, stats->p5_fps, stats->p95_fps,
              stats->max_fps);
    write_stages(page, stats);
    if (target >= 0)
        page_fact(page, "Target", "%g fps is met, with %.1f%% to spare", findings->settings->target_fps, target);
    else if (target > -100)
        page_fact(page, "Target", "%g fps is %.2f away, and needs %.2fx", findings->settings->target_fps,
                  findings->settings->target_fps - summary_fps(&findings->summary),
                  findings->settings->target_fps / summary_fps(&findings->summary));
    if (isfinite(stats->drift_percent))
        page_fact(page, "Drift", "%s from the first half to the second", units_change(stats->drift_percent).text);
    if (stats->compile_blocks)
        page_fact(page, "Compiling", "%s lost in %s", units_duration(stats->compile_seconds).text,
                  words_count(stats->compile_blocks, "block").text);
}

static struct words mfu_words(double steady, double average, double peak)
{
    return words_printf("%s%% steady%s, of %s TFLOPS", units_number(steady, 2).text,
                        isfinite(average) ? words_printf(", %.2f%% on average", average).text : "",
                        units_number(peak, 0).text);
}

static void write_figures(struct page *page, const struct findings *findings)
{
    const struct mfu *mfu = &findings->mfu;
    double overhead = run_profiler_overhead(findings->run), core = findings->settings->peak_tflops;
    if (isnan(findings->stats.median_fps) && !mfu->known)
        return;
    page_heading(page, isfinite(findings->stats.median_fps) ? "Headline pass" : "Utilization");
    if (isfinite(findings->stats.median_fps))
        write_blocks(page, findings);
    if (isfinite(overhead))
        page_fact(page, "Profiler", "%s on a block's time in the profiled pass", units_change(overhead).text);
    if (!mfu->known)
        return;
    page_fact(page, "TFLOPS", "%s steady%s", units_number(mfu->steady_tflops, 1).text,
              isfinite(mfu->avg_tflops) ? words_printf(", %.1f on average", mfu->avg_tflops).text : "");
    page_fact(page, "MFU", "%s (as printed)", mfu_words(mfu->steady_percent, mfu->avg_percent, mfu->peak_tflops).text);
    if (isfinite(mfu->given_peak_tflops))
        page_fact(page, "MFU", "%s (at %g a core)",
                  mfu_words(mfu->given_steady_percent, mfu->given_avg_percent, mfu->given_peak_tflops).text, core);
    else if (isfinite(core))
        page_fact(page, "MFU", "cannot be recomputed, because the log does not say how many cores ran");
}

enum { INDEX, BLOCKS, FPS, DIT, VAE, REMARK, COLUMNS };

struct index_rows {
    index_table table;
    size_t peak;
    bool first_is_steady;
};

static void index_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct index_rows *rows = context;
    const struct index_stats *stats = &rows->table.items[row];
    const double numbers[COLUMNS] = {stats->index,         (double)stats->blocks, stats->median_fps,
                                     stats->median_dit_ms, stats->median_vae_ms,  NAN};
    cell->number = numbers[column];
    if (column == REMARK)
        cell->text = row == rows->peak                             ? "peak"
                     : stats->index == 0 && !rows->first_is_steady ? "not in the median"
                                                                   : "";
}

/* The caller frees rows->table. */
static struct table_source index_source(const struct pass *pass, struct index_rows *rows)
{
    static const struct table_column columns[COLUMNS] = {
        [INDEX] = {"block", .numeric = true, .key = "index"},
        [BLOCKS] = {"count", .numeric = true, .key = "blocks"},
        [FPS] = {"fps", .numeric = true, .decimals = 2, .key = "median_fps"},
        [DIT] = {"DiT", .numeric = true, .decimals = 1, .key = "median_dit_ms", .unit = "ms"},
        [VAE] = {"VAE", .numeric = true, .decimals = 1, .key = "median_vae_ms", .unit = "ms"},
        [REMARK] = {""},
    };
    *rows = (struct index_rows){pass_index_stats(pass), 0, pass->info.latent_fps};
    for (size_t at = 0; at < rows->table.count; at++)
        if (rows->table.items[at].median_fps > rows->table.items[rows->peak].median_fps)
            rows->peak = at;
    return (struct table_source){columns, COLUMNS, rows->table.count, index_cell, rows};
}

static void write_indexes(struct page *page, const struct findings *findings)
{
    struct index_rows rows;
    if (findings->stats.prompts < 2)
        return;
    page_heading(page, "Medians by block index, compile blocks aside");
    page_table_head(page, index_source(findings->pass, &rows), MOST_INDEXES, "more row");
    vec_free(&rows.table);
}

static cJSON *headline(const struct findings *findings)
{
    if (!findings->pass)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    struct index_rows rows;
    struct table_source indexes = index_source(findings->pass, &rows);
    json_add_number(object, "pass", findings->summary.pass);
    json_add_number(object, "median_fps", summary_fps(&findings->summary));
    json_add_number(object, "target_fps", findings->settings->target_fps);
    json_add_number(object, "from_target_percent", findings_target_percent(findings));
    json_add_number(object, "profiler_overhead_percent", run_profiler_overhead(findings->run));
    cJSON_AddItemToObject(object, "by_index", table_json(&indexes));
    vec_free(&rows.table);
    return object;
}

static cJSON *mfu(const struct findings *findings)
{
    const struct mfu *figures = &findings->mfu;
    if (!figures->known)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_number(object, "peak_tflops", figures->peak_tflops);
    json_add_number(object, "avg_tflops", figures->avg_tflops);
    json_add_number(object, "avg_percent", figures->avg_percent);
    json_add_number(object, "steady_tflops", figures->steady_tflops);
    json_add_number(object, "steady_percent", figures->steady_percent);
    if (isnan(figures->given_peak_tflops)) {
        cJSON_AddNullToObject(object, "recomputed");
        return object;
    }
    cJSON *recomputed = cJSON_AddObjectToObject(object, "recomputed");
    json_add_number(recomputed, "core_peak_tflops", findings->settings->peak_tflops);
    json_add_number(recomputed, "peak_tflops", figures->given_peak_tflops);
    json_add_number(recomputed, "avg_percent", figures->given_avg_percent);
    json_add_number(recomputed, "steady_percent", figures->given_steady_percent);
    return object;
}

static void put_json(FILE *out, const struct findings *findings)
{
    json_put(out, "headline", headline(findings));
    json_put(out, "mfu", mfu(findings));
}

const struct section section_headline = {write_figures, put_json};
const struct section section_indexes = {write_indexes, NULL};
