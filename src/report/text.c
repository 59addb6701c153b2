/* One run's report for people: the answer first, then reasons to doubt it, then the detail. */
#include <math.h>

#include "analysis/metrics.h"
#include "analysis/progress.h"
#include "base/units.h"
#include "report/words.h"
#include "report/writers.h"

#define MOST_ERRORS 5
#define LONGEST_ERROR 130
#define MOST_QUALITY_LINES 40

/* One failure is told by several layers in turn: the runtime, then Python. Only exceptions differ by their words. */
static bool says_the_same(const struct fault *fault, enum failure_kind kind, int pass, const char *message)
{
    return fault->kind == kind && fault->pass == pass &&
           ((kind != FAILURE_EXCEPTION && kind != FAILURE_OTHER) || text_equal(fault->message, message));
}

static void write_other_error(struct page *page, const struct findings *findings, const struct fault_group *group)
{
    const struct fault *fault = group->first;
    bool again = findings->summary.failed && text_equal(fault->message, findings->summary.diagnosis.message);
    struct buf text = {0};
    buf_add_text(&text, failure_kind_names[fault->kind]);
    if (*group->repeats)
        buf_printf(&text, " (%s)", group->repeats);
    else if (fault->rank != NO_RANK)
        buf_printf(&text, " on rank %d", fault->rank);
    if (fault->pass != NO_PASS)
        buf_printf(&text, " during %s", pass_label(&findings->run->passes.items[fault->pass]).text);
    if (!again)
        buf_printf(&text, ": %.*s%s", LONGEST_ERROR, fault->message,
                   strlen(fault->message) > LONGEST_ERROR ? "..." : "");
    page_fact(page, again ? "Again" : findings->summary.failed ? "Also" : "Survived", "%s", buf_text(&text));
    buf_free(&text);
}

static void write_other_errors(struct page *page, const struct findings *findings)
{
    const struct diagnosis *diagnosis = &findings->summary.diagnosis;
    const struct fault *previous = NULL;
    fault_groups groups = run_fault_groups(findings->run);
    size_t others = 0;
    vec_each (group, &groups) {
        const struct fault *fault = group->first;
        bool told =
            (findings->summary.failed && says_the_same(fault, diagnosis->kind, diagnosis->pass, diagnosis->message)) ||
            (previous && says_the_same(fault, previous->kind, previous->pass, previous->message));
        bool adds_ranks =
            findings->summary.failed && *group->repeats && !*diagnosis->repeats && fault->pass == diagnosis->pass;
        if (fault->role != FAULT_CAUSE || (findings->summary.failed && fault->moment == diagnosis->moment) ||
            (told && !adds_ranks))
            continue;
        if (others++ < MOST_ERRORS)
            write_other_error(page, findings, group);
        previous = fault;
    }
    tables_write_rest(page, MOST_ERRORS, others, "more error");
    vec_free(&groups);
}

static void write_failure(struct page *page, const struct findings *findings)
{
    const struct diagnosis *diagnosis = &findings->summary.diagnosis;
    struct place place = run_locate(findings->run, diagnosis->moment);
    page_title(page, "FAILED: %s", words_failure(diagnosis).text);
    page_quote(page, diagnosis->message);
    if (*diagnosis->advice)
        page_fact(page, "Try", "%s", diagnosis->advice);
    if (place.line)
        page_fact(page, "Where", "line %u of %s", place.line,
                  place.stream ? words_name(findings->run->streams.items[place.stream], SIZE_MAX).text : "the log");
    if (*diagnosis->repeats)
        page_fact(page, "Seen", "%s", diagnosis->repeats);
    if (*diagnosis->victims)
        page_fact(page, "Victims", "%s, whose errors only followed from it", diagnosis->victims);
    if (*diagnosis->pod)
        page_fact(page, "Pod", "%s", diagnosis->pod);
    if (diagnosis->before_archiving)
        page_fact(page, "Archive", "none: it died before archiving its run directory");
    write_other_errors(page, findings);
}

static void write_answer(struct page *page, const struct findings *findings)
{
    const struct pass *pass = findings->pass;
    double trained = metrics_time_to_train(findings->run);
    if (isfinite(summary_fps(&findings->summary))) {
        const char *unit = findings->summary.objective.unit;
        struct units_text value = objective_text(&findings->summary.objective);
        struct words which = pass->info.kind == PASS_OTHER ? words_printf("%s", "")
                                                           : words_printf(" in the %s pass", pass_label(pass).text);
        if (findings->stats.steady_blocks)
            page_title(page, "%s %s, the median of %s%s", value.text, unit,
                       words_count(findings->stats.steady_blocks, "steady block").text, which.text);
        else
            page_title(page, "%s %s%s, as the Job printed it", value.text, unit, which.text);
    } else if (isfinite(trained)) {
        page_title(page, "Time to train: %s (%.3f s)", units_duration(trained).text, trained);
    } else if (findings->neffs.rows.count) {
        page_title(page, "%s, and no fps", words_count(findings->neffs.rows.count, "NEFF").text);
    } else if (isfinite(findings->mfu.steady_percent)) {
        page_title(page, "%.2f%% steady MFU, and no fps", findings->mfu.steady_percent);
    } else if (findings->run->metrics.count) {
        page_title(page, "Metrics, and no fps");
    } else {
        page_title(page, findings->run->info.closed ? "No fps was measured" : "No fps yet");
    }
}

/* "in clean, prompt 11 of 16, about 1m10s left" */
static struct words where_it_is(const struct run *run)
{
    if (!run->phases.count)
        return words_printf("%s", "");
    struct phase_progress progress = phase_progress(run, run->phases.count - 1, 0);
    bool counted = progress.unit && isfinite(progress.done) && isfinite(progress.total);
    return words_printf(
        " in %s%s%s", run->phases.items[run->phases.count - 1].label,
        counted ? words_printf(", %.0f of %.0f %ss done", progress.done, progress.total, progress.unit).text : "",
        isfinite(progress.seconds_left)
            ? words_printf(", about %s left", units_duration(progress.seconds_left).text).text
            : "");
}

static void write_outcome(struct page *page, const struct findings *findings)
{
    const struct run *run = findings->run;
    double seconds = run_seconds(run, 0);
    struct words time =
        isnan(seconds) ? words_printf("%s", "") : words_printf(" after %s", units_duration(seconds).text);
    if (findings->summary.outcome == OUTCOME_RUNNING)
        page_fact(page, "Outcome", "running%s%s", time.text, where_it_is(run).text);
    else if (findings->summary.outcome == OUTCOME_INCOMPLETE)
        page_fact(page, "Outcome", "incomplete: the log stops%s%s", time.text, where_it_is(run).text);
    else if (findings->summary.outcome == OUTCOME_FAILED && run->info.done)
        page_fact(page, "Outcome", "failed, although the Job went on to its end%s", time.text);
    else
        page_fact(page, "Outcome", "%s%s%s", outcome_names[findings->summary.outcome],
                  run->info.closed ? "" : ", and still running", time.text);
    if (!findings->summary.failed && run->info.ending.deleted)
        page_fact(page, "Pod", "deleted");
}

static void write_identity(struct page *page, const struct findings *findings)
{
    const struct run_info *info = &findings->run->info;
    const struct session_identity *identity = findings->identity;
    const struct pass_info *pass = findings->pass ? &findings->pass->info : &(struct pass_info){0};
    page_fact(page, "Source", "%s%s%s%s", words_name(identity->name, SIZE_MAX).text, identity->pod ? ", pod " : "",
              identity->pod ? words_name(identity->pod, SIZE_MAX).text : "",
              identity->kind == SOURCE_DEMO ? " (generated data)" : "");
    if (identity->recording)
        page_fact(page, "Recording", "run/%s", words_name(identity->recording, SIZE_MAX).text);
    if (info->branch || info->commit)
        page_fact(page, "Commit", "%s  %s", words_revision(findings->run).text, info->subject ? info->subject : "");
    if (findings->summary.ranks)
        page_fact(page, "Ranks", "%d%s%s", findings->summary.ranks,
                  pass->tp && pass->sp ? words_printf(" (TP%d x SP%d)", pass->tp, pass->sp).text : "",
                  pass->sequence_length ? words_printf(", sequence length %d", pass->sequence_length).text : "");
    if (info->run_dir)
        page_fact(page, "Run dir", "%s", info->run_dir);
    if (info->bundle)
        page_fact(page, "Bundle", "trace_info.pb is %s", text_equal(info->bundle, "PRESENT") ? "present" : "missing");
}

void text_write_warnings(struct page *page, const warning_list *warnings, const char *whose)
{
    if (warnings->count)
        page_heading(page, "Warnings%s%s", whose ? " for " : "", whose ? whose : "");
    vec_each (warning, warnings)
        page_item(page, warning->code, warning->message);
}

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
        page_fact(page, "Drift", "%s from the first half to the second", words_change(stats->drift_percent).text);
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
        page_fact(page, "Profiler", "%s on a block's time in the profiled pass", words_change(overhead).text);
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

static void write_quality(struct page *page, const struct run *run)
{
    size_t count = 0;
    vec_each (note, &run->notes) {
        if (note->kind != NOTE_QUALITY)
            continue;
        if (count == 0)
            page_heading(page, "Quality");
        if (count++ < MOST_QUALITY_LINES)
            page_note(page, "%s", note->text);
    }
    tables_write_rest(page, MOST_QUALITY_LINES, count, "more line");
}

void text_write_run(struct page *page, const struct findings *findings)
{
    if (findings->summary.failed)
        write_failure(page, findings);
    write_answer(page, findings);
    if (isfinite(summary_fps(&findings->summary)) && findings->pass->info.latent_fps)
        page_fact(page, "Measure", "it counts latent frames, and is not the same measure as Rolling Forcing's fps");
    write_outcome(page, findings);
    if (!findings->summary.failed)
        write_other_errors(page, findings);
    write_identity(page, findings);
    text_write_warnings(page, &findings->warnings, NULL);
    if (findings->diff) {
        struct words name = words_name(findings->baseline->identity->name, 60);
        page_heading(page, "Against %s", name.text);
        compare_write_figures(page, findings);
        text_write_warnings(page, &findings->diff->warnings, "that comparison");
    }
    write_figures(page, findings);
    tables_write_passes(page, findings);
    tables_write_indexes(page, findings);
    tables_write_ranks(page, findings);
    tables_write_neffs(page, findings);
    write_quality(page, findings->run);
    tables_write_metrics(page, findings);
    tables_write_phases(page, findings);
}
