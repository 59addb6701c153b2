#include "tui/views/pass_figures.h"

#include <math.h>

#include "analysis/compiling.h"
#include "analysis/neffs.h"
#include "tui/views/excerpt.h"

#define MOST_CHECKED_BLOCKS 64000
#define FEW_BLOCKS 4000   /* which are cheap to go through */
#define MOST_REVISIONS 40 /* two minutes of the tap's samples */
#define SETTLED_BLOCKS 24 /* by then a pass shows its own straggler */

bool only_metrics(const struct view_data *data)
{
    const struct run *run = data->run;
    if (!run->metrics.count || run_has_neffs(run) || run->info.job_script)
        return false;
    vec_each (pass, &run->passes)
        if (pass->series.count || pass->info.announced)
            return false;
    return true;
}

bool has_benchmark(const struct view_data *data)
{
    return !only_metrics(data);
}

static bool is_over(const struct run *run)
{
    return run->info.closed || run->info.done;
}

bool pass_is_open(const struct run *run, const struct pass *pass)
{
    return !is_over(run) && !pass->info.ended && !pass->info.summarized;
}

static int choose_pass(const struct view_data *data, int headline, enum pass_choice choice)
{
    const struct run *run = data->run;
    int newest = (int)run->passes.count - 1;
    if (data->focus->pass >= 0 && data->focus->pass <= newest)
        return data->focus->pass;
    bool between_passes = newest < 0 || is_over(run) || run->passes.items[newest].info.ended;
    if (between_passes && headline != NO_PASS && run->passes.items[headline].series.count)
        return headline;
    int measured = choice == CHOOSE_PLOTTED ? run_last_measured_pass(run) : NO_PASS;
    if (measured != NO_PASS && !is_over(run))
        return measured;
    for (int pass = newest; (choice == CHOOSE_PLOTTED || between_passes) && pass >= 0; pass--)
        if (run->passes.items[pass].series.count)
            return pass;
    return between_passes && headline != NO_PASS ? headline : newest;
}

void pass_figures_clear(struct pass_figures *figures)
{
    vec_free(&figures->indexes);
    vec_free(&figures->ranks);
    warnings_free(&figures->warnings);
    *figures = (struct pass_figures){0};
}

static int matching_pass(const struct run *baseline, const struct pass *pass, bool headline)
{
    for (size_t i = 0; !headline && i < baseline->passes.count; i++) {
        const struct pass *other = &baseline->passes.items[i];
        if (other->series.count && other->info.kind == pass->info.kind && text_equal(other->info.side, pass->info.side))
            return (int)i;
    }
    /* Beside a clean pass, the profiler's own cost would look like a loss. */
    return !headline && pass->info.kind == PASS_PROFILED ? NO_PASS : run_headline_pass(baseline);
}

static void figure_baseline(struct pass_figures *figures, const struct run *baseline, const struct pass *pass,
                            bool headline)
{
    figures->baseline_pass = matching_pass(baseline, pass, headline);
    if (figures->baseline_pass == NO_PASS)
        return;
    struct excerpt excerpt = excerpt_of(baseline);
    figures->baseline_compile_ms = pass_compile_threshold_ms(&excerpt.run.passes.items[figures->baseline_pass]);
    excerpt_free(&excerpt);
}

static void find_earlier_straggler(struct pass_figures *figures, const struct run *run)
{
    int earlier = figures->pass - 1;
    while (earlier >= 0 && run->passes.items[earlier].series.count < 2)
        earlier--;
    if (earlier < 0 || figures->stats.steady_blocks >= SETTLED_BLOCKS || rank_table_worst(&figures->ranks) ||
        !pass_is_open(run, &run->passes.items[figures->pass]))
        return;
    rank_table ranks = run_rank_stats(run, &run->passes.items[earlier]);
    if (rank_table_worst(&ranks)) {
        figures->earlier_straggler = rank_table_worst(&ranks)->rank;
        figures->earlier_pass = pass_label(&run->passes.items[earlier]);
    }
    vec_free(&ranks);
}

/* What the tap's samples or the baseline can change. */
static void figure_ranks(struct pass_figures *figures, const struct view_data *data, const struct run *excerpt)
{
    vec_free(&figures->ranks);
    figures->ranks = run_rank_stats(excerpt, &excerpt->passes.items[figures->pass]);
    figures->earlier_pass = (struct pass_label){0};
    find_earlier_straggler(figures, excerpt);
    figures->baseline_pass = NO_PASS;
    if (data->baseline)
        figure_baseline(figures, data->baseline, &data->run->passes.items[figures->pass],
                        figures->pass == data->summary->pass);
}

static void figure_pass(struct pass_figures *figures, const struct view_data *data, const struct run *excerpt)
{
    const struct pass *pass = &excerpt->passes.items[figures->pass], *whole = &data->run->passes.items[figures->pass];
    figures->stats = pass_stats(pass);
    figures->partial = figures->stats.blocks < pass_lead_series(whole)->blocks.count;
    figures->compile_ms = pass_compile_threshold_ms(pass);
    figures->indexes = pass_index_stats(pass);
    figures->mfu = pass_mfu(excerpt, pass, data->settings->peak_tflops);
    figures->profiler_overhead = run_profiler_overhead(excerpt);
}

static size_t lines_of_output(const struct run *run)
{
    size_t lines = 0;
    vec_each (stream, &run->stream_table)
        lines += stream->identity.role == STREAM_TELEMETRY ? 0 : stream->lines;
    return lines;
}

static void figure_blocks(struct pass_figures *figures, const struct view_data *data, const struct excerpt *excerpt)
{
    if (figures->pass != NO_PASS)
        figure_pass(figures, data, &excerpt->run);
    figures->headline_mfu = run_mfu(&excerpt->run, data->settings->peak_tflops);
    figures->warnings_skipped = excerpt->cut || excerpt->blocks > MOST_CHECKED_BLOCKS;
    if (!figures->warnings_skipped)
        figures->warnings =
            run_warnings(data->run, &(struct warning_context){data->settings->peak_tflops, data->local_head});
}

/* While a long run is quiet, what goes through all its blocks is not worked out anew for each of the tap's samples. */
static void fill(struct pass_figures *figures, const struct view_data *data, int pass)
{
    struct excerpt excerpt = excerpt_of(data->run);
    size_t lines = data->live ? lines_of_output(data->run) : 0;
    if (!lines || lines != figures->checked.lines || pass != figures->pass || excerpt.blocks <= FEW_BLOCKS ||
        data->revision - figures->checked.revision >= MOST_REVISIONS) {
        pass_figures_clear(figures);
        *figures = (struct pass_figures){
            .pass = pass, .baseline_pass = NO_PASS, .filled = true, .checked = {lines, data->revision}};
        figure_blocks(figures, data, &excerpt);
    }
    if (pass != NO_PASS)
        figure_ranks(figures, data, &excerpt.run);
    figures->revision = data->revision;
    excerpt_free(&excerpt);
}

const struct pass *pass_figures_update(struct pass_figures *figures, const struct view_data *data,
                                       enum pass_choice choice)
{
    bool same_run = figures->filled && figures->revision == data->revision;
    int pass = choose_pass(data, data->summary->pass, choice);
    if (!same_run || figures->pass != pass)
        fill(figures, data, pass);
    figures->newest = data->focus->pass == NO_PASS || (size_t)pass + 1 == data->run->passes.count;
    return pass == NO_PASS ? NULL : &data->run->passes.items[pass];
}

bool pass_figures_switch_pass(const struct pass_figures *figures, const struct view_data *data, enum action action,
                              struct request *request)
{
    if (action != ACTION_PREVIOUS_PASS && action != ACTION_NEXT_PASS)
        return false;
    int pass = figures->pass + (action == ACTION_NEXT_PASS ? 1 : -1);
    bool following = data->focus->pass == NO_PASS || is_over(data->run);
    if (pass >= 0 && (size_t)pass < data->run->passes.count) {
        data->focus->pass = pass;
    } else if (pass > 0 && !following) {
        data->focus->pass = NO_PASS;
        request->notice = "Following the run again.";
    } else {
        request->notice = action == ACTION_NEXT_PASS ? "There is no later pass." : "There is no earlier pass.";
    }
    return true;
}
