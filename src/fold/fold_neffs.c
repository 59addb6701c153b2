/* The per-NEFF table, whose columns are found by its header. */
#include <math.h>
#include <strings.h>

#include "fold/fold_state.h"

/* The class that the Job printed was worked out before rounding, so it is believed. */
static enum neff_class class_of(struct slice printed, const struct neff *neff)
{
    for (int class = 0; neff_class_names[class]; class ++) {
        size_t length = strlen(neff_class_names[class]);
        if (printed.length >= length && strncasecmp(printed.data, neff_class_names[class], length) == 0)
            return (enum neff_class) class;
    }
    return neff_classify(neff->tensor, neff->dma);
}

static void add_row(struct fold *fold, const struct slice *cells)
{
    struct run *run = fold->run;
    double population = slice_number(cells[FIELD_population]);
    struct neff neff = {.moment = run->now,
                        .total_us = slice_number(cells[FIELD_total_us]),
                        .population = isnan(population) ? 1 : population,
                        .size_bytes = slice_number(cells[FIELD_size]),
                        .tensor = slice_number(cells[FIELD_tensor]),
                        .gpsimd = slice_number(cells[FIELD_gpsimd]),
                        .vector = slice_number(cells[FIELD_vector]),
                        .dma = slice_number(cells[FIELD_dma]),
                        .busiest = slice_number(cells[FIELD_busiest]),
                        .software_packets = slice_number(cells[FIELD_software_packets]),
                        .waste_us = slice_number(cells[FIELD_waste_us])};
    if (!cells[FIELD_id].length || !(neff.total_us >= 0) || neff.population < 0 ||
        !fold_has_room(fold, LIMIT_NEFFS, run->neff_rows.count))
        return;
    if (!fold->stream->table.begun) {
        struct run_info *info = fold_edit_run(fold);
        info->first_neff = run->neff_rows.count;
        info->clustered = !isnan(population);
        fold->stream->table.begun = true;
    }
    neff.id = fold_text(fold, cells[FIELD_id]);
    neff.class = class_of(cells[FIELD_class], &neff);
    neff.verdict = cells[FIELD_class].length ? fold_text(fold, cells[FIELD_class]) : NULL;
    neff.table = run->info.first_neff;
    vec_push(&run->neff_rows, neff);
}

void fold_on_table(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    struct slice rest = event->line->text;
    memset(&stream->table, 0, sizeof stream->table);
    stream->table.rule = event->rule;
    for (struct slice word; stream->table.count < TABLE_MAX_COLUMNS && (word = slice_next_word(&rest)).length;) {
        const cJSON *column;
        int field = -1;
        cJSON_ArrayForEach (column, json_at(event->rule->source, "columns"))
            if (slice_is(word, column->string))
                field = field_find(column->valuestring);
        stream->table.columns[stream->table.count++] = field;
    }
}

bool fold_table_row(struct fold *fold, struct slice text)
{
    const struct fold_stream *stream = fold->stream;
    struct slice cells[FIELDS] = {0};
    int numbers = 0;
    for (int column = 0; column < stream->table.count; column++) {
        struct slice cell = slice_next_word(&text);
        int field = stream->table.columns[column];
        if (field < 0)
            continue;
        if (field != FIELD_id && field != FIELD_class) {
            cell.length -= cell.length && cell.data[cell.length - 1] == '%';
            if (!isnan(slice_number(cell)))
                numbers++;
            else if (!slice_is(cell, "nan") && !slice_is(cell, "-"))
                return false;
        }
        cells[field] = cell;
    }
    /* A table with no time of its own, such as the class totals, only weighs the rows of the one before. */
    if (numbers)
        add_row(fold, cells);
    return numbers > 0;
}

void fold_on_neff(struct fold *fold, const struct event *event)
{
    struct slice cells[FIELDS];
    for (int field = 0; field < FIELDS; field++)
        cells[field] = event_text(event, (enum field)field);
    add_row(fold, cells);
}
