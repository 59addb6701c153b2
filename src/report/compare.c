/* The diff of two runs, for people and as CSV. */
#include "report/compare.h"

#include <math.h>

#include "report/diff_tables.h"
#include "report/highlight_table.h"
#include "report/sections.h"
#include "session/job_facts.h"

#define MOST_NEFFS 15
#define MOST_METRICS 25
#define MOST_HIGHLIGHTS 30

static void write_changes(struct page *page, struct change_rows changes)
{
    struct table_source source = change_source(&changes);
    page_table(page, &source);
}

static struct words other_words(const struct diff *diff)
{
    vec_each (row, &diff->figures)
        if (text_equal(row->key, "time_to_train_seconds") && isfinite(row->change_percent))
            return words_printf("Time to train: %s to %s, %s", units_duration(row->base).text,
                                units_duration(row->new).text, units_change(row->change_percent).text);
    return words_printf("Neither run has an fps");
}

static bool judged_by_metric(const struct objective *objective)
{
    return *objective->name && !objective_is_of_blocks(objective) && !text_equal(objective->name, "time to train");
}

static struct words fps_words(const struct diff *diff)
{
    if (judged_by_metric(&diff->new_objective) || judged_by_metric(&diff->base_objective))
        return words_objective_change(diff);
    if (isnan(diff->fps.base) && isnan(diff->fps.new))
        return other_words(diff);
    if (isnan(diff->fps.base) || isnan(diff->fps.new))
        return words_printf("The %s run has no fps", isnan(diff->fps.base) ? "base" : "new");
    return words_printf("%.2f to %.2f fps: %s", diff->fps.base, diff->fps.new,
                        diff->different_measure ? "not the same measure" : words_verdict(&diff->fps).text);
}

static void write_highlights(struct page *page, const highlight_list *list)
{
    page_table_head(page, highlight_source(list), MOST_HIGHLIGHTS, "more row");
}

void compare_write_figures(struct page *page, const struct findings *compared)
{
    struct highlights highlights = highlights_of(compared->diff, compared->baseline->run, compared->run);
    page_note(page, "%s", fps_words(compared->diff).text);
    if (compared->diff->fps.basis)
        page_note(page, "%s", words_basis(&compared->diff->fps).text);
    write_highlights(page, &highlights.figures);
    highlights_free(&highlights);
}

static void write_side(struct page *page, const char *label, const struct findings *findings)
{
    const struct run_info *info = &findings->run->info;
    const char *directory = run_directory_name(findings->run, identity_job_facts(findings->identity));
    page_fact(
        page, label, "%s, %s%s%s%s%s", words_name(findings->identity->name, SIZE_MAX).text,
        outcome_names[findings->summary.outcome],
        findings->summary.failed ? words_printf(" (%s)", words_failure(&findings->summary.diagnosis).text).text : "",
        info->branch || info->commit ? words_printf(", %s", words_revision(findings->run).text).text : "",
        findings->stats.prompts ? words_printf(", %s", words_count(findings->stats.prompts, "prompt").text).text : "",
        directory ? words_printf(", run dir %s", words_name(directory, SIZE_MAX).text).text : "");
}

static void write_setup(struct page *page, const struct diff *diff)
{
    struct table_source source = setup_change_source(&diff->setup);
    page_heading(page, diff->setup.count          ? "What differs in the set-up"
                       : diff->setup_unseen.count ? "Cannot tell whether the set-up differs"
                                                  : "Nothing differs in the set-up");
    page_table(page, &source);
    if (diff->setup_unseen.count)
        page_note(page, "%s", words_unseen(&diff->setup_unseen, diff->env_compared).text);
}

static void write_phases(struct page *page, const struct diff *diff, const struct highlights *highlights,
                         const struct run *base, const struct run *new)
{
    if (!base->first_time != !new->first_time) {
        page_heading(page, "Phases are not compared: the %s log has no timestamps", base->first_time ? "new" : "base");
        return;
    }
    if (diff->phases.count)
        page_heading(page, "Phases%s", diff->phases_inferred ? ", inferred from their blocks' own times" : "");
    write_highlights(page, &highlights->phases);
    if (highlights->quiet_phases)
        page_note(page, "%s", highlight_quiet_phases(highlights).text);
}

static void write_neffs(struct page *page, const struct diff *diff)
{
    size_t counts[NEFF_CHANGE_KINDS] = {0};
    vec_each (change, &diff->neffs)
        counts[change->kind]++;
    page_heading(page, "NEFFs: %zu added, %zu removed, %zu grown, %zu shrunk, %s%zu unchanged", counts[NEFF_ADDED],
                 counts[NEFF_REMOVED], counts[NEFF_GROWN], counts[NEFF_SHRUNK],
                 counts[NEFF_RECOMPILED] ? words_printf("%zu recompiled, ", counts[NEFF_RECOMPILED]).text : "",
                 diff->neffs_unchanged);
    write_changes(page, (struct change_rows){&diff->classes, NULL, "class", "us"});
    page_table_head(page, neff_change_source(diff), MOST_NEFFS, "smaller change");
}

static void write_metrics(struct page *page, const struct run *base, const struct run *new)
{
    metric_changes changes = metrics_compare(base, new);
    if (changes.count)
        page_heading(page, "Metrics, the largest change first");
    page_table_head(page, metric_change_source(&changes), MOST_METRICS, "more metric");
    vec_free(&changes);
}

void compare_write_diff(struct page *page, const struct findings *base, const struct findings *compared)
{
    const struct diff *diff = compared->diff;
    struct highlights highlights = highlights_of(diff, base->run, compared->run);
    section_videos.page(page, compared);
    page_title(page, "%s", fps_words(diff).text);
    write_side(page, "Base", base);
    write_side(page, "New", compared);
    if (diff->fps.basis)
        page_fact(page, "Noise", "%s", words_basis(&diff->fps).text);
    write_highlights(page, &highlights.figures);
    warnings_write(page, &diff->warnings, NULL);
    warnings_write(page, &base->warnings, "the base run");
    warnings_write(page, &compared->warnings, "the new run");
    write_setup(page, diff);
    write_phases(page, diff, &highlights, base->run, compared->run);
    highlights_free(&highlights);
    if (diff->neffs_compared)
        write_neffs(page, diff);
    else if (base->neffs.rows.count || compared->neffs.rows.count)
        page_heading(page, "NEFFs are not compared: the %s run has no table", base->neffs.rows.count ? "new" : "base");
    write_metrics(page, base->run, compared->run);
}

void compare_write_csv(FILE *out, const struct findings *compared)
{
    const struct diff *diff = compared->diff;
    metric_changes changes = metrics_compare(compared->baseline->run, compared->run);
    diff_rows metrics = {0};
    vec_each (change, &changes)
        vec_push(&metrics, (struct diff_row){change->metric->name, .base = change->base, .new = change->new,
                                             .change_percent = change->change_percent});
    struct change_rows groups[] = {{&diff->figures, "figures"},
                                   {&diff->phases, "phase_seconds"},
                                   {&diff->classes, "class_us"},
                                   {&metrics, "metrics"}};
    for (size_t at = 0; at < COUNT_OF(groups); at++) {
        struct table_source source = change_source(&groups[at]);
        if (at == 0)
            table_csv_header(out, &source);
        table_csv_rows(out, &source);
    }
    vec_free(&metrics);
    vec_free(&changes);
}
