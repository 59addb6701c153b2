/* Where a run's time went. */
#include <math.h>

#include "analysis/progress.h"
#include "report/sections.h"

#define MOST_PHASES 30

enum { LABEL, TITLE, PASS, SECONDS, STATE, INFERRED, COLUMNS };

static const struct table_column columns[COLUMNS] = {
    [LABEL] = {"phase", .key = "label"},
    [TITLE] = {.key = "title"},
    [PASS] = {.key = "pass"},
    [SECONDS] = {"time", .numeric = true, .format = units_duration, .key = "seconds"},
    [STATE] = {"", .key = "state"},
    [INFERRED] = {.key = "inferred", .flag = true},
};

struct phase_row {
    const struct phase *phase;
    size_t count; /* of the phases that share the row */
    double seconds;
    enum phase_state state;
    bool inferred;
};
typedef VEC(struct phase_row) phase_rows;

static void phase_cell(const void *context, size_t at, int column, struct table_cell *cell)
{
    static const char *const states[] = {
        [PHASE_RUNNING] = "running", [PHASE_DONE] = "", [PHASE_FAILED] = "failed", [PHASE_CUT_SHORT] = "cut short"};
    const struct phase_row *row = &((const phase_rows *)context)->items[at];
    const struct phase *phase = row->phase;
    if (column == LABEL && cell->output & TABLE_PAGE)
        table_cell_printf(cell, "%s%s", words_name(phase->label, 50).text,
                          row->count > 1 ? words_printf(" (%zu times)", row->count).text : "");
    else if (column == LABEL || column == TITLE)
        cell->text = column == LABEL ? phase->label : phase->title;
    else if (column == STATE)
        cell->text = cell->output & TABLE_PAGE ? states[row->state] : phase_state_names[row->state];
    else if (column == PASS)
        cell->number = phase->pass == NO_PASS ? NAN : (double)phase->pass;
    else
        cell->number = column == SECONDS ? row->seconds : row->inferred;
}

/* When `merged`, phases with one label, such as a training run's epochs, share a row. */
static struct table_source phase_source(const struct run *run, bool merged, phase_rows *rows)
{
    struct map places = {0};
    vec_each (phase, &run->phases) {
        struct phase_progress progress = phase_progress(run, (size_t)(phase - run->phases.items), 0);
        size_t place = merged ? map_insert(&places, slice_of(phase->label), rows->count)->value : rows->count;
        struct phase_row *row = place < rows->count ? &rows->items[place] : vec_add(rows);
        *row = (struct phase_row){phase, row->count + 1, row->seconds + progress.seconds,
                                  row->state == PHASE_FAILED ? PHASE_FAILED : progress.state, progress.inferred};
    }
    map_free(&places);
    return (struct table_source){columns, COLUMNS, rows->count, phase_cell, rows};
}

static void write_page(struct page *page, const struct findings *findings)
{
    phase_rows rows = {0};
    if (!findings->run->first_time || findings->run->phases.count < 2)
        return;
    page_heading(page, "Phases");
    page_table_head(page, phase_source(findings->run, true, &rows), MOST_PHASES, "more phase");
    vec_free(&rows);
}

static void put_json(FILE *out, const struct findings *findings)
{
    phase_rows rows = {0};
    struct table_source source = phase_source(findings->run, false, &rows);
    json_put_table(out, "phases", &source);
    vec_free(&rows);
}

const struct section section_phases = {write_page, put_json};
