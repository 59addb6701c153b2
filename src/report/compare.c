/* Runs side by side, for people: the diff of two, and the table of several. */
#include <math.h>

#include "analysis/metrics.h"
#include "report/words.h"
#include "report/writers.h"

#define MOST_NEFFS 15
#define MOST_METRICS 25
#define MOST_PHASES 30
#define COMMIT_LENGTH 12

static void write_rows(struct page *page, const char *columns, const diff_rows *rows)
{
    struct grid grid = {columns};
    vec_each (row, rows) {
        grid_text(&grid, row->label);
        grid_number(&grid, row->base, row->decimals);
        grid_number(&grid, row->new, row->decimals);
        grid_change(&grid, row->change_percent);
    }
    page_grid(page, &grid);
}

static struct words other_words(const struct diff *diff)
{
    vec_each (row, &diff->figures)
        if (text_equal(row->key, "time_to_train_seconds") && isfinite(row->change_percent))
            return words_printf("Time to train: %s to %s, %s", units_duration(row->base).text,
                                units_duration(row->new).text, words_change(row->change_percent).text);
    return words_printf("Neither run has an fps");
}

static struct words fps_words(const struct diff *diff)
{
    if (isnan(diff->fps.base) && isnan(diff->fps.new))
        return other_words(diff);
    if (isnan(diff->fps.base) || isnan(diff->fps.new))
        return words_printf("The %s run has no fps", isnan(diff->fps.base) ? "base" : "new");
    return words_printf("%.2f to %.2f fps: %s", diff->fps.base, diff->fps.new,
                        diff->different_measure ? "not the same measure" : words_verdict(&diff->fps).text);
}

void compare_write_figures(struct page *page, const struct findings *compared)
{
    page_note(page, "%s", fps_words(compared->diff).text);
    write_rows(page, "<>base>new>change", &compared->diff->figures);
}

static void write_side(struct page *page, const char *label, const struct findings *findings)
{
    const struct run_info *info = &findings->run->info;
    page_fact(
        page, label, "%s, %s%s%s%s", words_name(findings->identity->name, SIZE_MAX).text,
        outcome_names[findings->summary.outcome],
        findings->summary.failed ? words_printf(" (%s)", words_failure(&findings->summary.diagnosis).text).text : "",
        info->branch || info->commit ? words_printf(", %s", words_revision(findings->run).text).text : "",
        findings->stats.prompts ? words_printf(", %s", words_count(findings->stats.prompts, "prompt").text).text : "");
}

static void write_setup(struct page *page, const struct diff *diff)
{
    struct grid grid = {"<<base<new"};
    vec_each (change, &diff->setup) {
        const char *absent = change->env ? "(not set)" : "-";
        int longest = !change->env && text_equal(change->name, "commit") ? COMMIT_LENGTH : 250;
        grid_printf(&grid, "%s%s", change->env ? "env " : "", change->name);
        grid_printf(&grid, "%.*s", longest, change->base ? change->base : absent);
        grid_printf(&grid, "%.*s", longest, change->new ? change->new : absent);
    }
    page_heading(page, diff->setup.count          ? "What differs in the set-up"
                       : diff->setup_unseen.count ? "Cannot tell whether the set-up differs"
                                                  : "Nothing differs in the set-up");
    page_grid(page, &grid);
    if (diff->setup_unseen.count)
        page_note(page, "%s", words_unseen(diff).text);
}

static void write_phases(struct page *page, const struct diff *diff, const struct run *base, const struct run *new)
{
    struct grid grid = {"<phase>base>new>change"};
    if (!base->first_time != !new->first_time) {
        page_heading(page, "Phases are not compared: the %s log has no timestamps", base->first_time ? "new" : "base");
        return;
    }
    for (size_t at = 0; at < MIN_OF(diff->phases.count, MOST_PHASES); at++) {
        const struct diff_row *row = &diff->phases.items[at];
        grid_text(&grid, words_name(row->label, 48).text);
        grid_text(&grid, units_duration(row->base).text);
        grid_text(&grid, units_duration(row->new).text);
        grid_change(&grid, row->change_percent);
    }
    if (diff->phases.count)
        page_heading(page, "Phases%s", diff->phases_inferred ? ", inferred from their blocks' own times" : "");
    page_grid(page, &grid);
    tables_write_rest(page, MOST_PHASES, diff->phases.count, "more phase");
}

static void write_neffs(struct page *page, const struct diff *diff)
{
    struct grid grid = {"<NEFF<<class>base us>new us>change"};
    size_t counts[NEFF_SHRUNK + 1] = {0};
    vec_each (change, &diff->neffs) {
        counts[change->kind]++;
        if (change - diff->neffs.items >= MOST_NEFFS)
            continue;
        grid_text(&grid, change->id);
        grid_text(&grid, neff_change_names[change->kind]);
        grid_text(&grid, neff_class_names[change->class]);
        grid_number(&grid, change->base_us, 1);
        grid_number(&grid, change->new_us, 1);
        grid_change(&grid, change->change_percent);
    }
    page_heading(page, "NEFFs: %zu added, %zu removed, %zu grown, %zu shrunk, %zu unchanged", counts[NEFF_ADDED],
                 counts[NEFF_REMOVED], counts[NEFF_GROWN], counts[NEFF_SHRUNK], diff->neffs_unchanged);
    write_rows(page, "<class>base us>new us>change", &diff->classes);
    page_grid(page, &grid);
    tables_write_rest(page, MOST_NEFFS, diff->neffs.count, "smaller change");
}

static void write_metrics(struct page *page, const struct run *base, const struct run *new)
{
    struct grid grid = {"<metric<of>base>new>change"};
    metric_changes changes = metrics_compare(base, new);
    for (size_t at = 0; at < MIN_OF(changes.count, MOST_METRICS); at++) {
        const struct metric_change *change = &changes.items[at];
        grid_text(&grid, words_name(change->metric->name, 34).text);
        grid_text(&grid, change->statistic);
        grid_text(&grid, metric_format(change->metric, change->base).text);
        grid_text(&grid, metric_format(change->metric, change->new).text);
        grid_change(&grid, change->change_percent);
    }
    if (changes.count)
        page_heading(page, "Metrics, the largest change first");
    page_grid(page, &grid);
    tables_write_rest(page, MOST_METRICS, changes.count, "more metric");
    vec_free(&changes);
}

void compare_write_diff(struct page *page, const struct findings *base, const struct findings *compared)
{
    const struct diff *diff = compared->diff;
    page_title(page, "%s", fps_words(diff).text);
    write_side(page, "Base", base);
    write_side(page, "New", compared);
    write_rows(page, "<>base>new>change", &diff->figures);
    text_write_warnings(page, &diff->warnings, NULL);
    text_write_warnings(page, &base->warnings, "the base run");
    text_write_warnings(page, &compared->warnings, "the new run");
    write_setup(page, diff);
    write_phases(page, diff, base->run, compared->run);
    if (diff->neffs_compared)
        write_neffs(page, diff);
    else if (base->neffs.rows.count || compared->neffs.rows.count)
        page_heading(page, "NEFFs are not compared: the %s run has no table", base->neffs.rows.count ? "new" : "base");
    write_metrics(page, base->run, compared->run);
}

/* Markdown has room for the revision in the table; 80 columns do not. */
static void add_run(struct grid *grid, const struct findings *run, bool wide)
{
    const struct diff *diff = run->diff;
    grid_text(grid, words_name(run->identity->name, wide ? SIZE_MAX : 18).text);
    if (wide)
        grid_text(grid, words_revision(run->run).text);
    grid_text(grid, outcome_names[run->summary.outcome]);
    grid_number(grid, run->summary.ranks ? (double)run->summary.ranks : NAN, 0);
    grid_number(grid, summary_fps(&run->summary), 2);
    grid_printf(grid, "%s%s", diff && diff->fps.verdict == VERDICT_WITHIN_NOISE ? "~" : "",
                words_change(diff ? diff->fps.change_percent : NAN).text);
    grid_number(grid, run->stats.median_dit_ms, 1);
    grid_number(grid, run->stats.median_vae_ms, 1);
    grid_number(grid, run->mfu.steady_percent, 2);
}

static void write_remarks(struct page *page, const struct findings *run)
{
    struct buf remarks = {0};
    if (!page->markdown && (run->run->info.branch || run->run->info.commit))
        buf_printf(&remarks, ", %s", words_revision(run->run).text);
    if (run->summary.failed)
        buf_printf(&remarks, ", %s", words_failure(&run->summary.diagnosis).text);
    if (run->pass && run->pass->info.latent_fps)
        buf_add_text(&remarks, ", its fps counts latent frames and is not the same measure as Rolling Forcing's");
    vec_each (warning, &run->warnings)
        buf_printf(&remarks, ", %s", warning->code);
    if (remarks.length)
        page_note(page, "%s: %s", words_name(run->identity->name, SIZE_MAX).text, remarks.data + 2);
    buf_free(&remarks);
}

void compare_write_runs(struct page *page, const struct findings *runs, size_t count)
{
    struct grid grid = {page->markdown ? "<source<revision<outcome>ranks>fps>change>DiT ms>VAE ms>MFU %"
                                       : "<source<outcome>ranks>fps>change>DiT ms>VAE ms>MFU %"};
    page_title(page, "%zu runs, against %s (~ is within noise)", count,
               words_name(runs[1].baseline->identity->name, 40).text);
    for (size_t at = 0; at < count; at++)
        add_run(&grid, &runs[at], page->markdown);
    page_grid(page, &grid);
    if (!page->markdown)
        fputc('\n', page->out);
    for (size_t at = 0; at < count; at++)
        write_remarks(page, &runs[at]);
}
