/* The table of several runs. */
#include <math.h>

#include "report/compare.h"
#include "report/setup_columns.h"
#include "session/job_facts.h"

#define LONGEST_NAME 18 /* in 80 columns */

enum {
    SOURCE,
    OUTCOME,
    BRANCH,
    COMMIT,
    RANKS,
    PASS,
    STEADY,
    RESULT,
    RESULT_CHANGE,
    FPS,
    CHANGE,
    VERDICT,
    BLOCK_1,
    DIT,
    VAE,
    MFU,
    LATENT,
    FAILURE,
    NOISE,
    DIRECTORY,
    COLUMNS
};

static const struct table_column columns[COLUMNS] = {
    [SOURCE] = {"source", .key = "source"},
    [OUTCOME] = {"outcome", .key = "outcome"},
    [BRANCH] = {.key = "branch"},
    [COMMIT] = {.key = "commit"},
    [RANKS] = {.numeric = true, .key = "ranks"},
    [PASS] = {.key = "pass"},
    [STEADY] = {.key = "steady_blocks"},
    [RESULT] = {"result", .numeric = true, .key = "objective_value"},
    [RESULT_CHANGE] = {"change", .numeric = true, .format = units_change},
    [FPS] = {"fps", .numeric = true, .decimals = 2, .key = "median_fps"},
    [CHANGE] = {"change", .numeric = true, .format = units_change, .key = "change_percent"},
    [VERDICT] = {.key = "verdict"},
    [BLOCK_1] = {"block 1", .numeric = true, .decimals = 2, .key = "block_1_fps"},
    [DIT] = {"DiT", .numeric = true, .decimals = 1, .key = "median_dit_ms", .unit = "ms"},
    [VAE] = {"VAE", .numeric = true, .decimals = 1, .key = "median_vae_ms", .unit = "ms"},
    [MFU] = {"MFU", .numeric = true, .decimals = 2, .key = "mfu_steady_percent", .unit = "%"},
    [LATENT] = {.key = "latent_fps", .flag = true},
    [FAILURE] = {.key = "failure"},
    [NOISE] = {.key = "noise"},
    [DIRECTORY] = {"run dir", .key = "run_directory", .except = TABLE_TEXT},
};

/* What differs in the set-ups follows the source. */
struct comparison_table {
    const struct findings *runs;
    VEC(const struct setup *) setups;
    struct setup_columns differing;
    VEC(struct table_column) columns;
};

static void fixed_cell(const struct findings *run, int column, struct table_cell *cell)
{
    const struct summary *summary = &run->summary;
    const char *texts[COLUMNS] = {
        [OUTCOME] = outcome_names[summary->outcome],
        [BRANCH] = run->run->info.branch,
        [COMMIT] = run->run->info.commit,
        [VERDICT] = run->diff ? verdict_names[run->diff->fps.verdict] : NULL,
        [NOISE] = run->diff ? noise_basis_names[run->diff->fps.basis] : NULL,
        [FAILURE] = summary->failed ? failure_kind_names[summary->diagnosis.kind] : NULL,
    };
    const double numbers[COLUMNS] = {
        [RANKS] = summary->ranks ? (double)summary->ranks : NAN,
        [STEADY] = (double)summary->steady_blocks,
        [RESULT] = summary->objective.value,
        [RESULT_CHANGE] = run->diff ? run->diff->objective.change_percent : NAN,
        [FPS] = summary_fps(summary),
        [CHANGE] = run->diff ? run->diff->fps.change_percent : NAN,
        [BLOCK_1] = column == BLOCK_1 && run->pass ? pass_block_1_fps(run->pass) : NAN,
        [DIT] = summary->dit_ms,
        [VAE] = summary->vae_ms,
        [MFU] = summary->mfu_percent,
        [LATENT] = run->pass && run->pass->info.latent_fps,
    };
    const char *directory = run_directory_name(run->run, identity_job_facts(run->identity));
    cell->text = texts[column];
    if (columns[column].numeric || column == STEADY || column == LATENT)
        cell->number = numbers[column];
    if (column == SOURCE)
        table_cell_printf(cell, "%s",
                          words_name(run->identity->name, cell->output == TABLE_TEXT ? LONGEST_NAME : SIZE_MAX).text);
    else if (column == DIRECTORY && directory)
        table_cell_printf(cell, "%s", words_name(directory, SIZE_MAX).text);
    else if (column == RESULT && isfinite(cell->number))
        table_cell_printf(cell, "%s %s", objective_text(&summary->objective).text,
                          *summary->objective.unit ? summary->objective.unit : summary->objective.name);
    else if (column == PASS && run->pass)
        table_cell_printf(cell, "%s", pass_label(run->pass).text);
    else if (run->diff && ((column == CHANGE && run->diff->fps.verdict == VERDICT_WITHIN_NOISE) ||
                           (column == RESULT_CHANGE && run->diff->objective.verdict == VERDICT_WITHIN_NOISE)))
        table_cell_printf(cell, "~%s", units_change(cell->number).text);
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct comparison_table *table = context;
    int keys = (int)table->differing.keys.count;
    if (column > SOURCE && column <= keys)
        setup_key_cell(table->setups.items[row], table->differing.keys.items[column - 1], cell);
    else
        fixed_cell(&table->runs[row], column == SOURCE ? SOURCE : column - keys, cell);
}

static struct table_source describe(struct comparison_table *table, const struct findings *runs, size_t count)
{
    *table = (struct comparison_table){runs};
    bool any_fps = false, any_other = false;
    for (size_t at = 0; at < count; at++) {
        vec_push(&table->setups, &runs[at].summary.setup);
        any_fps = any_fps || isfinite(summary_fps(&runs[at].summary));
        any_other = any_other || (isfinite(runs[at].summary.objective.value) && isnan(summary_fps(&runs[at].summary)));
    }
    table->differing = setup_columns_of(table->setups.items, count, columns, COLUMNS);
    for (int at = 0; at < COLUMNS; at++) {
        struct table_column column = columns[at];
        /* Training runs have their own objective in place of the figures of blocks. */
        if (at == RESULT || at == RESULT_CHANGE ? !any_other : at >= FPS && at <= MFU && any_other && !any_fps)
            column.except |= TABLE_PAGE;
        vec_push(&table->columns, column);
        for (size_t key = 0; at == SOURCE && key < table->differing.columns.count; key++)
            vec_push(&table->columns, table->differing.columns.items[key]);
    }
    return (struct table_source){table->columns.items,
                                 (int)table->columns.count,
                                 count,
                                 read_cell,
                                 table,
                                 .csv_order = "source,outcome,branch,commit,ranks,pass,steady_blocks,median_fps,"
                                              "change_percent,verdict,median_dit_ms,median_vae_ms,mfu_steady_percent,"
                                              "latent_fps,failure,noise,block_1_fps,run_directory,objective_value"};
}

static void free_table(struct comparison_table *table)
{
    vec_free(&table->setups);
    vec_free(&table->columns);
    setup_columns_free(&table->differing);
}

/* Once for all the runs if they agree, and otherwise for each. */
static void write_noise(struct page *page, const struct findings *runs, size_t count)
{
    const struct judged_change *first = NULL;
    bool same = true;
    for (const struct findings *run = runs; run < runs + count; run++) {
        if (!run->diff || !run->diff->fps.basis)
            continue;
        first = first ? first : &run->diff->fps;
        same = same && text_equal(words_noise(first).text, words_noise(&run->diff->fps).text);
    }
    if (first && same)
        page_note(page, "Verdicts rest on the %s.", words_noise(first).text);
    for (const struct findings *run = runs; !same && run < runs + count; run++)
        if (run->diff && run->diff->fps.basis)
            page_note(page, "%s: judged by the %s", run->name.text, words_noise(&run->diff->fps).text);
}

static void write_remarks(struct page *page, const struct findings *run)
{
    struct buf remarks = {0};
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
    struct comparison_table table;
    struct table_source source = describe(&table, runs, count);
    page_table(page, &source);
    if (!page->markdown)
        fputc('\n', page->out);
    setup_write_shared(page, &table.differing, table.setups.items, count);
    write_noise(page, runs, count);
    for (size_t at = 0; at < count; at++)
        write_remarks(page, &runs[at]);
    free_table(&table);
}

void compare_write_runs_csv(FILE *out, const struct findings *runs, size_t count)
{
    struct comparison_table table;
    struct table_source source = describe(&table, runs, count);
    table_csv(out, &source);
    free_table(&table);
}
