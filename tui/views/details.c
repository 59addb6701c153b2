#include "tui/views/details.h"

#include <math.h>

#include "analysis/compiling.h"
#include "base/units.h"
#include "tui/views/change.h"
#include "tui/views/phase_strip.h"
#include "tui/widgets/bar.h"

#define MOST_INDEXES 64
#define MOST_PASSES 8
#define MOST_PHASES 100
#define MOST_NOTES 12

static void write_number(struct sheet *sheet, const char *label, double value, int decimals, const char *after)
{
    if (isfinite(value))
        sheet_pair(sheet, label, ROLE_TEXT, "%.*f%s", decimals, value, after);
}

static void write_change(struct sheet *sheet, const char *label, double percent)
{
    if (isfinite(percent))
        sheet_pair(sheet, label, ROLE_TEXT, "%s", units_change(percent).text);
}

static void write_warnings(struct sheet *sheet, const struct pass_figures *figures)
{
    if (figures->warnings.count || figures->warnings_skipped)
        sheet_heading(sheet, "Warnings");
    if (figures->warnings_skipped)
        sheet_paragraph(sheet, "", ROLE_DIM, "Not checked here for so long a run: rftop report lists them.");
    vec_each (warning, &figures->warnings)
        sheet_paragraph(sheet, "! ", ROLE_WARN, warning->message);
}

static void write_target(struct sheet *sheet, double fps, double target)
{
    if (!(target > 0 && fps > 0))
        return;
    char *label = mem_printf("target %g fps", target);
    if (fps >= target)
        sheet_pair(sheet, label, ROLE_GOOD, "met, %.2f×", fps / target);
    else
        sheet_pair(sheet, label, ROLE_TEXT, "%.0f%%, needs %.2f×", floor(fps / target * 100), target / fps);
    free(label);
}

static void write_statistics(struct sheet *sheet, const struct view_data *data, const struct pass_figures *figures)
{
    const struct pass *pass = &data->run->passes.items[figures->pass];
    const struct pass_stats *stats = &figures->stats;
    if (!stats->blocks && !isfinite(pass->info.reported_fps))
        return;
    sheet_heading(sheet, "Statistics: %s", pass_label(pass).text);
    if (pass_is_open(data->run, pass) && pass_is_compiling(pass)) {
        sheet_pair(sheet, "median fps", ROLE_ACCENT, "compiling");
        return;
    }
    if (figures->partial)
        sheet_pair(sheet, "of the newest", ROLE_WARN, "%zu blocks only", stats->blocks);
    sheet_pair(sheet, "median fps", ROLE_VALUE, "%s", units_number(stats->median_fps, 2).text);
    write_number(sheet, "as the Job printed it", pass->info.reported_fps, 2, "");
    if (stats->steady_blocks) {
        sheet_pair(sheet, "steady blocks", ROLE_TEXT, "%zu of %zu", stats->steady_blocks, stats->blocks);
        sheet_pair(sheet, "p5 to p95", ROLE_TEXT, "%s to %s", units_number(stats->p5_fps, 2).text,
                   units_number(stats->p95_fps, 2).text);
        sheet_pair(sheet, "min to max", ROLE_TEXT, "%s to %s", units_number(stats->min_fps, 2).text,
                   units_number(stats->max_fps, 2).text);
    }
    write_number(sheet, "DiT-only fps", stats->median_dit_fps, 2, "");
    write_number(sheet, "T5", stats->median_t5_ms, 1, " ms");
    write_change(sheet, "drift of fps", stats->drift_percent);
    if (stats->compile_blocks)
        sheet_pair(sheet, "lost to compiling", ROLE_TEXT, "%s, %zu block%s",
                   units_duration(stats->compile_seconds).text, stats->compile_blocks,
                   stats->compile_blocks == 1 ? "" : "s");
    write_change(sheet, "profiler overhead", figures->profiler_overhead);
    if (!pass->info.latent_fps)
        write_target(sheet, stats->median_fps, data->settings->target_fps);
}

void details_write_mfu(struct sheet *sheet, const struct mfu *mfu)
{
    if (!mfu->known)
        return;
    const char *steady = "  without compilation";
    sheet_heading(sheet, "MFU");
    if (isfinite(mfu->avg_percent))
        sheet_pair(sheet, "as printed", ROLE_TEXT, "%.2f%%", mfu->avg_percent);
    if (isfinite(mfu->steady_percent))
        sheet_pair(sheet, steady + 2, ROLE_VALUE, "%.2f%%", mfu->steady_percent);
    write_number(sheet, "of the Job's peak", mfu->peak_tflops, 0, " TFLOPS");
    if (isfinite(mfu->given_peak_tflops)) {
        write_number(sheet, "with your peak", mfu->given_peak_tflops, 0, " TFLOPS");
        write_number(sheet, "  on average", mfu->given_avg_percent, 2, "%");
        write_number(sheet, steady, mfu->given_steady_percent, 2, "%");
    }
}

static void write_indexes(struct sheet *sheet, const struct pass_figures *figures)
{
    double highest = 0;
    if (figures->indexes.count < 2)
        return;
    vec_each (row, &figures->indexes)
        highest = fmax(highest, row->median_fps);
    sheet_heading(sheet, "Median fps by block index");
    for (size_t i = 0; i < MIN_OF(figures->indexes.count, MOST_INDEXES); i++) {
        const struct index_stats *row = &figures->indexes.items[i];
        struct rect line = sheet_row(sheet);
        canvas_add(&sheet->page, &line, ROLE_DIM, "%2d ", row->index);
        canvas_text(&sheet->page, rect_take_right(&line, 6), ALIGN_RIGHT,
                    row->median_fps == highest ? ROLE_VALUE : ROLE_TEXT, units_number(row->median_fps, 2).text);
        bar_draw(&sheet->page, line, ROLE_FPS, row->median_fps / highest);
    }
    if (figures->indexes.count > MOST_INDEXES)
        sheet_pair(sheet, "", ROLE_DIM, "and %zu more", figures->indexes.count - MOST_INDEXES);
}

static void write_passes(struct sheet *sheet, const struct view_data *data, const struct pass_figures *figures)
{
    const struct run *run = data->run;
    if (run->passes.count < 2)
        return;
    sheet_heading(sheet, "Passes");
    size_t end = MIN_OF(MAX_OF((size_t)figures->pass + MOST_PASSES / 2, MOST_PASSES), run->passes.count);
    for (size_t i = end - MIN_OF(end, MOST_PASSES); i < end; i++) {
        const struct pass *pass = &run->passes.items[i];
        double fps = pass_running_fps(pass);
        struct rect line = sheet_row(sheet);
        bool shown = (int)i == figures->pass;
        if (pass_is_open(run, pass) && pass_is_compiling(pass))
            rect_take_right(&line, canvas_text(&sheet->page, line, ALIGN_RIGHT, ROLE_DIM, " compiling"));
        else if (isfinite(fps))
            rect_take_right(&line, canvas_printf(&sheet->page, line, ALIGN_RIGHT, ROLE_TEXT, " %.2f fps", fps));
        canvas_add(&sheet->page, &line, shown ? ROLE_ACCENT : ROLE_TEXT, "%s %s", shown ? "▶" : " ",
                   pass_label(pass).text);
        canvas_add(&sheet->page, &line, ROLE_DIM, "%s", (int)i == data->summary->pass ? " (headline)" : "");
    }
}

static void write_phases(struct sheet *sheet, const struct view_data *data)
{
    size_t count = data->run->phases.count;
    if (count)
        sheet_heading(sheet, "Phases");
    for (size_t i = count - MIN_OF(count, MOST_PHASES); i < count; i++) {
        struct phase_progress progress = shown_phase_progress(data, i);
        sheet_pair(sheet, data->run->phases.items[i].label, progress.state == PHASE_FAILED ? ROLE_BAD : ROLE_TEXT,
                   "%s%s%s%s", progress.state == PHASE_DONE ? "" : phase_state_names[progress.state],
                   progress.state == PHASE_DONE ? "" : ", ", progress.inferred ? "~" : "",
                   units_duration(progress.seconds).text);
    }
}

static void write_quality(struct sheet *sheet, const struct run *run)
{
    int written = 0;
    vec_each (note, &run->notes) {
        if (note->kind != NOTE_QUALITY || written == MOST_NOTES)
            continue;
        if (!written++)
            sheet_heading(sheet, "Quality");
        sheet_paragraph(sheet, "", ROLE_TEXT, note->text);
    }
}

static void write_origin(struct sheet *sheet, const struct view_data *data, const struct pass *pass)
{
    const struct run_info *info = &data->run->info;
    const struct session_identity *identity = data->session ? &data->session->identity : &(struct session_identity){0};
    struct units_text length = units_number(pass ? pass->info.sequence_length : 0, 0);
    const struct {
        const char *label, *value;
    } facts[] = {
        {"Job", identity->job},
        {"pod", identity->pod},
        {"namespace", identity->namespace},
        {"branch", info->branch},
        {"commit", info->commit},
        {"subject", info->subject},
        {"sequence length", pass && pass->info.sequence_length ? length.text : NULL},
        {"run directory", info->run_dir},
    };
    bool begun = false;
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (!facts[i].value)
            continue;
        if (!begun)
            sheet_heading(sheet, "Run");
        begun = true;
        sheet_pair(sheet, facts[i].label, ROLE_TEXT, "%.*s", facts[i].value == info->commit ? 12 : RUN_MAX_TEXT,
                   facts[i].value);
    }
}

void details_write(struct sheet *sheet, const struct view_data *data, const struct pass_figures *figures,
                   bool with_phases)
{
    const struct pass *pass = figures->pass == NO_PASS ? NULL : &data->run->passes.items[figures->pass];
    write_warnings(sheet, figures);
    if (pass) {
        write_statistics(sheet, data, figures);
        details_write_mfu(sheet, &figures->mfu);
        write_passes(sheet, data, figures);
        write_indexes(sheet, figures);
    }
    if (with_phases)
        write_phases(sheet, data);
    write_quality(sheet, data->run);
    write_origin(sheet, data, pass);
}
