#include "report/rank_table.h"

#include <math.h>

static struct units_text percent(double value)
{
    struct units_text text = {"-"};
    if (!isnan(value))
        snprintf(text.text, sizeof text.text, "%.0f%%", value);
    return text;
}

const struct table_column rank_columns[RANK_COLUMNS] = {
    [RANK_NUMBER] = {"rank", 5, .numeric = true, .key = "rank"},
    [RANK_BLOCKS] = {"blocks", 7, .optional = 7, .numeric = true, .key = "blocks"},
    [RANK_FPS] = {"fps", 5, 7, .optional = 4, .numeric = true, .decimals = 2, .key = "median_fps"},
    [RANK_DIT] = {"DiT", 8, 10, .numeric = true, .decimals = 1, .key = "median_dit_ms", .unit = "ms"},
    [RANK_VAE] = {"VAE", 7, 9, .optional = 3, .numeric = true, .decimals = 1, .key = "median_vae_ms", .unit = "ms"},
    [RANK_SKEW] = {"skew", 7, 29, .numeric = true, .format = units_change, .bar_after = 7, .signed_bar = true,
                   .key = "skew_percent", .page_title = "DiT skew"},
    [RANK_WAITING] = {"waiting", 9, 24, .numeric = true, .format = percent, .bar_after = 5, .key = "waiting_percent"},
    [RANK_ROLE] = {.key = "role", .numeric = true},
    [RANK_STRAGGLER] = {"", .key = "straggler", .flag = true},
};

void rank_cell(const struct rank_stats *stats, enum rank_column column, struct table_cell *cell)
{
    const double numbers[RANK_COLUMNS] = {
        [RANK_NUMBER] = stats->rank,
        [RANK_BLOCKS] = (double)stats->blocks,
        [RANK_FPS] = stats->median_fps,
        [RANK_DIT] = stats->median_dit_ms,
        [RANK_VAE] = stats->median_vae_ms,
        [RANK_SKEW] = stats->skew_percent,
        [RANK_WAITING] = stats->waiting.samples ? stats->waiting.percent : NAN,
        [RANK_ROLE] = stats->waiting.samples ? (double)stats->waiting.role : NAN,
        [RANK_STRAGGLER] = stats->undecided ? NAN : (double)stats->straggler,
    };
    cell->number = numbers[column];
    if (column == RANK_STRAGGLER)
        cell->text = stats->straggler ? "straggler" : "";
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    rank_cell(&((const rank_table *)context)->items[row], (enum rank_column)column, cell);
}

struct table_source rank_source(const rank_table *ranks)
{
    return (struct table_source){rank_columns, RANK_COLUMNS, ranks->count, read_cell, ranks};
}
