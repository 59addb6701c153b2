/* Every pass's figures, and the ranks of each. */
#include <math.h>

#include "report/rank_table.h"
#include "report/sections.h"

#define MOST_PASSES 20
#define MOST_RANKS 64

enum {
    LABEL,
    KIND,
    TITLE,
    SIDE,
    RANKS,
    TP,
    SP,
    LENGTH,
    CRASHED,
    LATENT,
    UNLOGGED,
    BLOCKS,
    STEADY,
    FPS,
    REPORTED,
    MIN_FPS,
    MAX_FPS,
    P5_FPS,
    P95_FPS,
    DIT,
    VAE,
    DIT_FPS,
    T5,
    DRIFT,
    PROMPTS,
    MISSING,
    COMPILES,
    COMPILE_TIME,
    MFU,
    REMARK,
    POD,
    PER_RANK,
    COLUMNS
};

static const struct table_column columns[COLUMNS] = {
    [LABEL] = {"pass"},
    [KIND] = {.key = "kind"},
    [TITLE] = {.key = "title"},
    [SIDE] = {.key = "side"},
    [RANKS] = {"ranks", .numeric = true, .key = "ranks"},
    [TP] = {.key = "tp"},
    [SP] = {.key = "sp"},
    [LENGTH] = {.key = "sequence_length"},
    [CRASHED] = {.key = "crashed", .flag = true},
    [LATENT] = {.key = "latent_fps", .flag = true},
    [UNLOGGED] = {.key = "unlogged", .flag = true},
    [BLOCKS] = {.key = "blocks"},
    [STEADY] = {"steady", .numeric = true, .key = "steady_blocks"},
    [FPS] = {"fps", .numeric = true, .decimals = 2, .key = "median_fps"},
    [REPORTED] = {"Job's", .numeric = true, .decimals = 2, .key = "reported_median_fps"},
    [MIN_FPS] = {.key = "min_fps"},
    [MAX_FPS] = {.key = "max_fps"},
    [P5_FPS] = {.key = "p5_fps"},
    [P95_FPS] = {.key = "p95_fps"},
    [DIT] = {"DiT", .numeric = true, .decimals = 1, .key = "median_dit_ms", .unit = "ms"},
    [VAE] = {"VAE", .numeric = true, .decimals = 1, .key = "median_vae_ms", .unit = "ms"},
    [DIT_FPS] = {.key = "median_dit_fps"},
    [T5] = {.key = "median_t5_ms"},
    [DRIFT] = {.key = "drift_percent"},
    [PROMPTS] = {.key = "prompts"},
    [MISSING] = {.key = "missing_blocks"},
    [COMPILES] = {.key = "compile_blocks"},
    [COMPILE_TIME] = {.key = "compile_seconds"},
    [MFU] = {"MFU", .numeric = true, .decimals = 2, .unit = "%"},
    [REMARK] = {""},
    [POD] = {.key = "pod"},
    [PER_RANK] = {.key = "per_rank"},
};

/* A pass is analysed once for all the cells of its row. */
struct pass_rows {
    const struct findings *findings;
    const struct pass *pass;
    struct pass_stats stats;
    bool crashed;
};

static double count_or_unknown(int count)
{
    return count > 0 ? (double)count : NAN;
}

static double pass_number(const struct pass_rows *rows, int column)
{
    const struct run *run = rows->findings->run;
    const struct pass *pass = rows->pass;
    const struct pass_info *info = &pass->info;
    const struct pass_stats *stats = &rows->stats;
    const double numbers[COLUMNS] = {
        [RANKS] = count_or_unknown(pass_rank_count(run, pass)),
        [TP] = count_or_unknown(info->tp),
        [SP] = count_or_unknown(info->sp),
        [LENGTH] = count_or_unknown(info->sequence_length),
        [CRASHED] = rows->crashed,
        [LATENT] = info->latent_fps,
        [UNLOGGED] = info->unlogged,
        [BLOCKS] = (double)stats->blocks,
        [STEADY] = (double)stats->steady_blocks,
        [FPS] = stats->median_fps,
        [REPORTED] = info->reported_fps,
        [MIN_FPS] = stats->min_fps,
        [MAX_FPS] = stats->max_fps,
        [P5_FPS] = stats->p5_fps,
        [P95_FPS] = stats->p95_fps,
        [DIT] = stats->median_dit_ms,
        [VAE] = stats->median_vae_ms,
        [DIT_FPS] = stats->median_dit_fps,
        [T5] = stats->median_t5_ms,
        [DRIFT] = stats->drift_percent,
        [PROMPTS] = stats->blocks ? (double)stats->prompts : NAN,
        [MISSING] = stats->blocks ? (double)stats->missing_blocks : NAN,
        [COMPILES] = stats->blocks ? (double)stats->compile_blocks : NAN,
        [COMPILE_TIME] = stats->compile_seconds,
    };
    return column == MFU ? pass_mfu(run, pass, NAN).steady_percent : numbers[column];
}

/* A lone rank's medians are the pass's, which are already known. */
static rank_table ranks_of(const struct run *run, const struct pass *pass, const struct pass_stats *stats)
{
    rank_table ranks = {0};
    if (pass->series.count != 1)
        return run_rank_stats(run, pass);
    vec_push(&ranks, (struct rank_stats){pass->series.items[0].rank, stats->blocks, stats->steady_blocks,
                                         stats->median_dit_ms, stats->median_vae_ms, stats->median_fps, NAN, NAN});
    rank_table_add_samples(&ranks, run, (int)(pass - run->passes.items));
    return ranks;
}

static void pass_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    struct pass_rows *rows = *(struct pass_rows *const *)context;
    const struct findings *findings = rows->findings;
    const struct pass *pass = &findings->run->passes.items[row];
    if (rows->pass != pass)
        *rows = (struct pass_rows){findings, pass, findings_pass_stats(findings, pass),
                                   pass_crashed(findings->run, (int)row)};
    if (column == LABEL) {
        table_cell_printf(cell, "%s", pass_label(pass).text);
    } else if (column == KIND) {
        cell->text = pass_kind_names[pass->info.kind];
    } else if (column == TITLE || column == SIDE) {
        cell->text = column == TITLE ? pass->info.title : pass->info.side;
    } else if (column == POD) {
        cell->text = pass->info.pod || (cell->output & TABLE_DATA) ? pass->info.pod : "";
    } else if (column == REMARK) {
        cell->text = rows->crashed            ? "crashed"
                     : pass == findings->pass ? "headline"
                     : pass->info.unlogged    ? "not in log"
                     : pass->info.superseded  ? "replaced"
                                              : "";
    } else if (column == PER_RANK) {
        rank_table ranks = ranks_of(findings->run, pass, &rows->stats);
        struct table_source source = rank_source(&ranks);
        cell->json = table_json(&source);
        vec_free(&ranks);
    } else {
        cell->number = pass_number(rows, column);
    }
}

static void write_passes(struct page *page, const struct findings *findings)
{
    struct pass_rows *rows = &(struct pass_rows){findings};
    VEC(size_t) chosen = {0};
    struct table_column shown[COLUMNS];
    size_t timed = 0;
    memcpy(shown, columns, sizeof shown);
    vec_each (pass, &findings->run->passes) {
        if (pass->info.kind == PASS_WARMUP || (!pass->series.count && isnan(pass->info.reported_fps)))
            continue;
        if (pass->info.pod)
            shown[POD].title = "pod";
        if (timed++ < MOST_PASSES || pass == findings->pass)
            vec_push(&chosen, (size_t)(pass - findings->run->passes.items));
    }
    if (timed > 1) {
        page_heading(page, "Timed passes");
        page_table(page,
                   &(struct table_source){shown, COLUMNS, chosen.count, pass_cell, &rows, .chosen = chosen.items});
        page_rest(page, chosen.count, timed, "more row");
    }
    vec_free(&chosen);
}

static void put_passes(FILE *out, const struct findings *findings)
{
    struct pass_rows *rows = &(struct pass_rows){findings};
    json_put_table(out, "passes",
                   &(struct table_source){columns, COLUMNS, findings->run->passes.count, pass_cell, &rows});
}

static void write_ranks(struct page *page, const struct findings *findings)
{
    VEC(size_t) chosen = {0};
    size_t stragglers = 0;
    const struct run *run = findings->run;
    const struct pass *pass = findings->pass ? findings->pass : vec_last(&run->passes);
    rank_table ranks = {0};
    if (pass && pass->series.count > 1)
        ranks = pass_rank_stats(pass);
    rank_table_add_samples(&ranks, run, pass ? (int)(pass - run->passes.items) : NO_PASS);
    if (ranks.count < 2) {
        vec_free(&ranks);
        return;
    }
    struct table_source source = rank_source(&ranks);
    vec_each (rank, &ranks) {
        stragglers += rank->straggler;
        if (chosen.count < MOST_RANKS || rank->straggler)
            vec_push(&chosen, (size_t)(rank - ranks.items));
    }
    source.chosen = chosen.items;
    source.rows = chosen.count;
    page_heading(page, "Ranks: %s",
                 stragglers ? words_count(stragglers, "straggler").text : rank_table_reassurance(&ranks));
    vec_each (rank, &ranks) {
        struct buf why = {0};
        if (rank->waiting.straggler) {
            straggler_describe(rank, &why);
            page_fact(page, words_printf("Rank %d", rank->rank).text, "%s", buf_text(&why));
        }
        buf_free(&why);
    }
    if (!stragglers && !ranks.items[0].waiting.samples)
        page_note(page, "Ranks that wait for one another all print the same times. The stack samples of --instrument "
                        "show who waits for whom.");
    page_table(page, &source);
    page_rest(page, chosen.count, ranks.count, "more rank");
    vec_free(&chosen);
    vec_free(&ranks);
}

const struct section section_passes = {write_passes, put_passes};
const struct section section_ranks = {write_ranks, NULL};
