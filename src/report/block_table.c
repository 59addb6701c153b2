#include "report/block_table.h"

#include <math.h>

#include "analysis/stats.h"
#include "report/table.h"

enum { PASS, KIND, RANK, PROMPT, BLOCK, DIT_MS, VAE_MS, FRAMES, FPS, STEADY, COMPILE, TIME, COLUMNS };

static const struct table_column columns[COLUMNS] = {
    [PASS] = {.key = "pass"},     [KIND] = {.key = "kind"},       [RANK] = {.key = "rank"},
    [PROMPT] = {.key = "prompt"}, [BLOCK] = {.key = "block"},     [DIT_MS] = {.key = "dit_ms"},
    [VAE_MS] = {.key = "vae_ms"}, [FRAMES] = {.key = "frames"},   [FPS] = {.key = "fps"},
    [STEADY] = {.key = "steady"}, [COMPILE] = {.key = "compile"}, [TIME] = {.key = "time"},
};

struct block_rows {
    const struct run *run;
    const struct pass *pass;
    const struct series *series;
    double compile_ms;
};

static double block_number(const struct block_rows *rows, const struct block *block, int column)
{
    switch (column) {
    case PASS:
        return (double)(rows->pass - rows->run->passes.items);
    case RANK:
        return rows->series->rank;
    case PROMPT:
        return block->prompt < 0 ? NAN : (double)block->prompt;
    case BLOCK:
        return block->index;
    case DIT_MS:
        return decimal_value(block->dit_ms);
    case VAE_MS:
        return decimal_value(block->vae_ms);
    case FRAMES:
        return block->frames ? (double)block->frames : NAN;
    case FPS:
        return decimal_value(block->fps);
    case STEADY:
        return block_is_steady(rows->pass, block);
    case COMPILE:
        return block_measure(block, MEASURE_TOTAL_MS) > rows->compile_ms;
    default:
        return NAN;
    }
}

static void block_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct block_rows *rows = context;
    const struct block *block = &rows->series->blocks.items[row];
    cell->number = block_number(rows, block, column);
    if (column == KIND)
        cell->text = pass_kind_names[rows->pass->info.kind];
    else if (column == TIME && block->time)
        table_cell_printf(cell, "%s", timestamp_format(block->time).text);
}

void blocks_write_csv(FILE *out, const struct run *run)
{
    table_csv_header(out, &(struct table_source){columns, COLUMNS});
    vec_each (pass, &run->passes) {
        struct block_rows rows = {run, pass, NULL, pass_compile_threshold_ms(pass)};
        vec_each (series, &pass->series) {
            rows.series = series;
            table_csv_rows(out, &(struct table_source){columns, COLUMNS, series->blocks.count, block_cell, &rows});
        }
    }
}
