#include "report/report.h"

#include <math.h>

#include "analysis/metrics.h"
#include "base/ascii.h"
#include "report/block_table.h"
#include "report/chrome_trace.h"
#include "report/compare.h"
#include "report/diff_tables.h"
#include "report/sections.h"

const char *const report_format_names[] = {"text", "json", "markdown", "csv", "csv-neffs", "line", "trace", NULL};
const char *const report_format_endings[] = {"txt", "json", "md", "csv", "neffs.csv", "line.txt", "trace.json", NULL};

enum report_format report_format_named(const char *name)
{
    for (int format = 0; report_format_names[format]; format++)
        if (text_equal(report_format_names[format], name))
            return (enum report_format)format;
    return REPORT_TEXT;
}

static void add_line(struct buf *out, const struct findings *findings)
{
    const struct run *run = findings->run;
    const struct objective *objective = &findings->summary.objective;
    buf_printf(out, "%s: %s", words_name(findings->identity->name, SIZE_MAX).text,
               outcome_names[findings->summary.outcome]);
    if (findings->summary.failed)
        buf_printf(out, " (%s)", words_failure(&findings->summary.diagnosis).text);
    if (isfinite(summary_fps(&findings->summary)))
        buf_printf(
            out, ", %s %s (%s%s)", objective_text(&findings->summary.objective).text, findings->summary.objective.unit,
            findings->pass->info.kind == PASS_OTHER ? "" : words_printf("%s, ", pass_label(findings->pass).text).text,
            findings->stats.steady_blocks ? words_count(findings->stats.steady_blocks, "block").text : "as printed");
    else if (isfinite(objective->value) && isnan(metrics_time_to_train(run)))
        buf_printf(out, ", %s %s%s%s", objective->name, objective_text(objective).text, *objective->unit ? " " : "",
                   objective->unit);
    if (run->training.steps.count)
        buf_printf(out, ", at step %.0f", vec_last(&run->training.steps)->number);
    if (isfinite(findings->stats.median_dit_ms) && isfinite(findings->stats.median_vae_ms))
        buf_printf(out, ", DiT %.1f ms, VAE %.1f ms", findings->stats.median_dit_ms, findings->stats.median_vae_ms);
    if (isfinite(findings->mfu.steady_percent))
        buf_printf(out, ", steady MFU %.2f%%", findings->mfu.steady_percent);
    if (isfinite(metrics_time_to_train(run)))
        buf_printf(out, ", trained in %s", units_duration(metrics_time_to_train(run)).text);
    if (findings->summary.ranks)
        buf_printf(out, ", %s", words_count((size_t)findings->summary.ranks, "rank").text);
    if (run->info.branch || run->info.commit)
        buf_printf(out, ", %s", words_revision(run).text);
    if (findings->diff && isfinite(findings->diff->fps.base) && isfinite(summary_fps(&findings->summary)))
        buf_printf(out, "; against %s %s", words_name(findings->baseline->identity->name, SIZE_MAX).text,
                   findings->diff->different_measure ? "not the same measure"
                                                     : words_verdict(&findings->diff->fps).text);
    if (findings->diff && findings->diff->fps.basis)
        buf_printf(out, ", by the %s", words_noise(&findings->diff->fps).text);
    vec_each (warning, &findings->warnings)
        buf_printf(out, " [%s]", warning->code);
}

static void write_line(FILE *out, const struct findings *findings)
{
    struct buf line = {0}, shown = {0};
    add_line(&line, findings);
    text_add_for_locale(&shown, line.data, line.length);
    fprintf(out, "%s\n", buf_text(&shown));
    buf_free(&shown);
    buf_free(&line);
}

static bool has_blocks(const struct run *run)
{
    vec_each (pass, &run->passes)
        if (pass->series.count)
            return true;
    return false;
}

static void write_csv(FILE *out, const struct findings *findings)
{
    const struct run *run = findings->run;
    if (!has_blocks(run) && findings->neffs.rows.count)
        neffs_write_csv(out, findings, 1);
    else if (!has_blocks(run) && run->metrics.count && !run->info.job_script)
        metrics_write_csv(out, run);
    else
        blocks_write_csv(out, run);
}

static void write_runs(FILE *out, enum report_format format, const struct findings *runs, size_t count)
{
    struct page page = {.out = out, .markdown = format == REPORT_MARKDOWN};
    switch (format) {
    case REPORT_JSON:
        sections_write_json(out, runs, count);
        break;
    case REPORT_CSV:
        count == 1 ? write_csv(out, runs) : compare_write_runs_csv(out, runs, count);
        break;
    case REPORT_CSV_NEFFS:
        neffs_write_csv(out, runs, count);
        break;
    case REPORT_LINE:
        for (size_t at = 0; at < count; at++)
            write_line(out, &runs[at]);
        break;
    default:
        count == 1 ? sections_write_page(&page, runs) : compare_write_runs(&page, runs, count);
    }
}

void report_write(FILE *out, enum report_format format, const struct report_subject *subjects, size_t count,
                  const struct report_subject *baseline, const struct settings *settings)
{
    if (format == REPORT_TRACE) {
        chrome_trace_write(out, subjects, count);
        return;
    }
    struct findings *runs = mem_array(count, sizeof *runs);
    for (size_t at = 0; at < count; at++)
        runs[at] = findings_of(&subjects[at], baseline || at == 0 ? baseline : subjects, at + 1 == count, settings);
    write_runs(out, format, runs, count);
    for (size_t at = 0; at < count; at++)
        findings_free(&runs[at]);
    free(runs);
}

void report_write_diff(FILE *out, enum report_format format, const struct report_subject *base,
                       const struct report_subject *new, const struct settings *settings)
{
    struct page page = {.out = out, .markdown = format == REPORT_MARKDOWN};
    struct findings before = findings_of(base, NULL, false, settings), after = findings_of(new, base, true, settings);
    struct table_source neffs = neff_change_source(after.diff);
    switch (format) {
    case REPORT_JSON:
        compare_write_json(out, &before, &after);
        break;
    case REPORT_CSV:
        compare_write_csv(out, &after);
        break;
    case REPORT_CSV_NEFFS:
        table_csv(out, &neffs);
        break;
    case REPORT_LINE:
        write_line(out, &after);
        break;
    case REPORT_TRACE:
        chrome_trace_write(out, (struct report_subject[]){*base, *new}, 2);
        break;
    default:
        compare_write_diff(&page, &before, &after);
    }
    findings_free(&before);
    findings_free(&after);
}
