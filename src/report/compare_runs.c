/* The table of several runs. */
#include <math.h>

#include "report/compare.h"

#define LONGEST_NAME 18 /* in 80 columns, which have no room for the revision either */

enum {
    SOURCE,
    REVISION,
    OUTCOME,
    BRANCH,
    COMMIT,
    RANKS,
    PASS,
    STEADY,
    FPS,
    CHANGE,
    VERDICT,
    DIT,
    VAE,
    MFU,
    LATENT,
    FAILURE,
    COLUMNS
};

static const struct table_column columns[COLUMNS] = {
    [SOURCE] = {"source", .key = "source"},
    [REVISION] = {"revision", .except = TABLE_TEXT},
    [OUTCOME] = {"outcome", .key = "outcome"},
    [BRANCH] = {.key = "branch"},
    [COMMIT] = {.key = "commit"},
    [RANKS] = {"ranks", .numeric = true, .key = "ranks"},
    [PASS] = {.key = "pass"},
    [STEADY] = {.key = "steady_blocks"},
    [FPS] = {"fps", .numeric = true, .decimals = 2, .key = "median_fps"},
    [CHANGE] = {"change", .numeric = true, .format = units_change, .key = "change_percent"},
    [VERDICT] = {.key = "verdict"},
    [DIT] = {"DiT", .numeric = true, .decimals = 1, .key = "median_dit_ms", .unit = "ms"},
    [VAE] = {"VAE", .numeric = true, .decimals = 1, .key = "median_vae_ms", .unit = "ms"},
    [MFU] = {"MFU", .numeric = true, .decimals = 2, .key = "mfu_steady_percent", .unit = "%"},
    [LATENT] = {.key = "latent_fps", .flag = true},
    [FAILURE] = {.key = "failure"},
};

static void run_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct findings *run = (const struct findings *)context + row;
    const struct summary *summary = &run->summary;
    const char *texts[COLUMNS] = {
        [OUTCOME] = outcome_names[summary->outcome],
        [BRANCH] = run->run->info.branch,
        [COMMIT] = run->run->info.commit,
        [VERDICT] = run->diff ? verdict_names[run->diff->fps.verdict] : NULL,
        [FAILURE] = summary->failed ? failure_kind_names[summary->diagnosis.kind] : NULL,
    };
    const double numbers[COLUMNS] = {
        [RANKS] = summary->ranks ? (double)summary->ranks : NAN,
        [STEADY] = (double)summary->steady_blocks,
        [FPS] = summary_fps(summary),
        [CHANGE] = run->diff ? run->diff->fps.change_percent : NAN,
        [DIT] = summary->dit_ms,
        [VAE] = summary->vae_ms,
        [MFU] = summary->mfu_percent,
        [LATENT] = run->pass && run->pass->info.latent_fps,
    };
    cell->text = texts[column];
    if (columns[column].numeric || column == STEADY || column == LATENT)
        cell->number = numbers[column];
    if (column == SOURCE)
        table_cell_printf(cell, "%s",
                          words_name(run->identity->name, cell->output == TABLE_TEXT ? LONGEST_NAME : SIZE_MAX).text);
    else if (column == REVISION)
        table_cell_printf(cell, "%s", words_revision(run->run).text);
    else if (column == PASS && run->pass)
        table_cell_printf(cell, "%s", pass_label(run->pass).text);
    else if (column == CHANGE && run->diff && run->diff->fps.verdict == VERDICT_WITHIN_NOISE)
        table_cell_printf(cell, "~%s", units_change(cell->number).text);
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
    page_title(page, "%zu runs, against %s (~ is within noise)", count,
               words_name(runs[1].baseline->identity->name, 40).text);
    page_table(page, &(struct table_source){columns, COLUMNS, count, run_cell, runs});
    if (!page->markdown)
        fputc('\n', page->out);
    for (size_t at = 0; at < count; at++)
        write_remarks(page, &runs[at]);
}

void compare_write_runs_csv(FILE *out, const struct findings *runs, size_t count)
{
    table_csv(out, &(struct table_source){columns, COLUMNS, count, run_cell, runs});
}
