/* The NEFFs view: the engine table, with the priorities, the time by class and MFU beside it or around it. */
#include <math.h>

#include "tui/views/details.h"
#include "tui/views/layout.h"
#include "tui/views/neffs_panel.h"
#include "tui/views/phase_strip.h"
#include "tui/views/views.h"
#include "tui/widgets/table.h"

#define WIDE_TABLE 100
#define LONGEST_ID 24

enum { PLACE, ID, TIME, COUNT, EACH, SHARE, CUMULATIVE, TENSOR, CLASS = TENSOR + ENGINES, DOMINANT, SIZE, COLUMNS };

struct neffs {
    struct pass_figures figures;
    struct neff_ranking ranking;
    const struct neff *ranked; /* the rows that `ranking` was made of: they never change, but may move or grow */
    unsigned long revision;
    int id_width;
    bool sized;

    struct table table;
    struct table_column columns[COLUMNS];
    int table_width;
    bool panel; /* in place of the table */
    int panel_top;
};

static const struct table_column columns[COLUMNS] = {
    [PLACE] = {"#", 3},
    [ID] = {"NEFF", 7},
    [TIME] = {"wall us", 8, 10, .numeric = true, .decimals = 1},
    [COUNT] = {"pop", 4, .optional = 1, .numeric = true},
    [EACH] = {"each", 8, .optional = 5, .numeric = true, .decimals = 1},
    [SHARE] = {"time%", 6, .numeric = true, .decimals = 1},
    [CUMULATIVE] = {"cum%", 5, .optional = 4, .numeric = true, .decimals = 1},
    [CLASS] = {"class", 8},
    [DOMINANT] = {"busiest", 8, .optional = 3},
    [SIZE] = {"size", 9, .optional = 6, .numeric = true, .format = units_bytes},
};

static void engine_cell(const struct neff *neff, enum engine engine, struct table_cell *cell)
{
    cell->number = neff_engine_percent(neff, engine);
    cell->style = engine == neff_dominant(neff) ? ROLE_VALUE : ROLE_TEXT;
    cell->bar = cell->number / 100;
    cell->bar_style = engine_style(engine);
}

static void fill_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct ranked_neff *ranked = &((const struct neffs *)context)->ranking.rows.items[row];
    const struct neff *neff = ranked->neff;
    const double numbers[COLUMNS] = {
        [TIME] = ranked->weighted_us,
        [COUNT] = neff->population,
        [EACH] = neff->total_us,
        [SHARE] = ranked->share_percent,
        [CUMULATIVE] = ranked->cumulative_percent,
        [SIZE] = neff->size_bytes,
    };
    if (column == PLACE) {
        cell->number = (double)row + 1;
        if (row < NEFF_PRIORITIES)
            table_cell_printf(cell, "P%zu", row + 1);
        cell->style = row < NEFF_PRIORITIES && neff->class == NEFF_OVERHEAD ? ROLE_OVERHEAD | STYLE_BOLD : ROLE_DIM;
    } else if (column == ID) {
        cell->text = neff->id;
    } else if (column == CLASS) {
        cell->text = neff_class_names[neff->class];
        cell->style = neff_class_style(neff->class);
    } else if (column == DOMINANT) {
        cell->text = engine_names[neff_dominant(neff)];
        cell->style = engine_style(neff_dominant(neff));
    } else if (column >= TENSOR && column < CLASS) {
        engine_cell(neff, (enum engine)(column - TENSOR), cell);
    } else {
        cell->number = numbers[column];
        cell->style = column == TIME || column == SHARE || column == COUNT ? ROLE_TEXT : ROLE_DIM;
    }
}

static void rank_rows(struct neffs *neffs, const struct run *run)
{
    size_t count;
    const struct neff *rows = run_neffs(run, &count);
    if (rows == neffs->ranked && count == neffs->ranking.rows.count)
        return;
    neff_ranking_free(&neffs->ranking);
    neffs->ranking = run_neff_ranking(run);
    neffs->ranked = rows;
    neffs->revision++;
    neffs->id_width = columns[ID].width;
    neffs->sized = false;
    for (size_t i = 0; i < count; i++) {
        neffs->id_width = MAX_OF(neffs->id_width, (int)strnlen(rows[i].id, LONGEST_ID));
        neffs->sized = neffs->sized || rows[i].size_bytes > 0;
    }
}

static bool has_populations(const struct neffs *neffs)
{
    return neffs->ranking.population != (double)neffs->ranking.rows.count;
}

/* A narrow table gives up the engines' decimals, and then the end of the hash, to keep its bars. */
static struct table_source source_of(struct neffs *neffs, const struct view_data *data)
{
    rank_rows(neffs, data->run);
    struct table_column *own = memcpy(neffs->columns, columns, sizeof columns);
    bool wide = neffs->table_width >= WIDE_TABLE;
    for (int engine = 0; engine < ENGINES; engine++)
        own[TENSOR + engine] = (struct table_column){engine_names[engine], wide ? 11 : 7,    24,
                                                     .numeric = true,      .decimals = wide, .bar_after = wide ? 5 : 3};
    own[PLACE].width = MAX_OF((int)strlen(units_number((double)neffs->ranking.rows.count, 0).text), 3);
    own[TIME].width = MAX_OF(
        (int)strlen(units_number(neffs->ranking.rows.count ? neffs->ranking.rows.items[0].weighted_us : 0, 1).text), 8);
    own[ID].most = neffs->id_width;
    if (wide || (neffs->table_width >= 76 && !has_populations(neffs)))
        own[ID].width = wide ? neffs->id_width : MIN_OF(neffs->id_width, 14);
    if (!has_populations(neffs))
        own[COUNT].width = own[EACH].width = 0;
    if (!wide)
        own[CUMULATIVE].width = own[TIME].most = 0;
    if (!neffs->sized)
        own[SIZE].width = 0;
    return (struct table_source){own, COLUMNS, neffs->ranking.rows.count, fill_cell, neffs, neffs->revision};
}

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct neffs));
}

static void destroy(void *state)
{
    struct neffs *neffs = state;
    pass_figures_clear(&neffs->figures);
    neff_ranking_free(&neffs->ranking);
    table_free(&neffs->table);
    free(neffs);
}

static void draw_waiting(const struct view_data *data, const struct mfu *mfu, struct canvas *canvas, struct rect area)
{
    const struct run *run = data->run;
    struct phase_progress progress =
        run->phases.count ? shown_phase_progress(data, run->phases.count - 1) : (struct phase_progress){0};
    bool over = run->info.closed || run->info.done;
    if (mfu->known) {
        struct rect top = rect_take_top(&area, MIN_OF(area.height / 2, isfinite(mfu->given_peak_tflops) ? 7 : 4));
        struct sheet sheet = sheet_open(canvas, top, NEFFS_PANEL_WIDTH);
        details_write_mfu(&sheet, mfu);
        sheet_show(&sheet, canvas, &(int){0});
    }
    if (over || !text_equal(progress.unit, "NEFF")) {
        canvas_message(canvas, area, over ? "This run has no NEFF table" : "No NEFF table yet",
                       over ? "The Job prints one after a profiled pass. If it saved one, pull the run's artifacts and "
                              "open that directory."
                            : "The Job prints it at its end, once it has captured each NEFF of the profiled pass.");
        return;
    }
    struct rect box = rect_centre(area, MIN_OF(area.width - 4, 60), 5);
    canvas_text(canvas, box, ALIGN_CENTRE, ROLE_TITLE, "Capturing each NEFF");
    if (isfinite(progress.fraction))
        canvas_progress(canvas, rect_row(box, 2), ROLE_ACCENT, progress.fraction);
    canvas_text(canvas, rect_row(box, 4), ALIGN_CENTRE, ROLE_TEXT, phase_progress_text(&progress).text);
}

static void draw_summary(struct neffs *neffs, const struct table_source *source, const struct mfu *mfu,
                         struct canvas *canvas, struct rect line)
{
    struct buf text = {0};
    table_describe(&neffs->table, source, has_populations(neffs) ? "clusters" : "NEFFs", &text);
    canvas_add(canvas, &line, ROLE_TITLE, "%s", buf_text(&text));
    buf_free(&text);
    if (neffs->table.filter) {
        double share = 0;
        vec_each (row, &neffs->table.order)
            share += neffs->ranking.rows.items[*row].share_percent;
        canvas_add(canvas, &line, ROLE_TEXT, ": %s%% of the time", units_number(share, 1).text);
        return;
    }
    if (has_populations(neffs))
        canvas_add(canvas, &line, ROLE_TEXT, " of %.0f NEFFs", neffs->ranking.population);
    canvas_add(canvas, &line, ROLE_DIM, "  %.1f ms%s", neffs->ranking.weighted_us / 1000,
               has_populations(neffs) && !mfu ? ", weighted by population" : "");
    if (!mfu || !mfu->known)
        return;
    bool given = isfinite(mfu->given_peak_tflops), brief = line.width < 52;
    canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_TEXT, " MFU %s%% %s, %s%% %s%s",
                  units_number(mfu->avg_percent, 2).text, brief || given ? "printed" : "as printed",
                  units_number(mfu->steady_percent, 2).text,
                  brief || given || mfu->few_prompts ? "steady" : "without compilation", given ? "; yours: v" : "");
}

static void draw_panel(struct neffs *neffs, struct canvas *canvas, struct rect area)
{
    struct sheet sheet = sheet_open(canvas, area, NEFFS_PANEL_WIDTH + (area.width > 100 ? 10 : 0));
    neffs_write_priorities(&sheet, &neffs->ranking);
    neffs_write_classes(&sheet, &neffs->ranking);
    details_write_mfu(&sheet, &neffs->figures.headline_mfu);
    sheet_show(&sheet, canvas, neffs->panel ? &neffs->panel_top : &(int){0});
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct neffs *neffs = state;
    pass_figures_update(&neffs->figures, data, CHOOSE_PLOTTED);
    rank_rows(neffs, data->run);
    if (!neffs->ranking.rows.count) {
        draw_waiting(data, &neffs->figures.headline_mfu, canvas, area);
        return;
    }
    if (neffs->panel) {
        draw_panel(neffs, canvas, area);
        return;
    }
    struct panel_layout layout = layout_neffs(area, neffs_priority_rows(&neffs->ranking));
    neffs->table_width = layout.table.width;
    struct table_source source = source_of(neffs, data);
    bool beside = !rect_empty(layout.side);
    draw_summary(neffs, &source, beside ? NULL : &neffs->figures.headline_mfu, canvas, rect_row(layout.summary, 0));
    neffs_draw_classes(&neffs->ranking, canvas, rect_row(layout.summary, 1));
    table_draw(&neffs->table, &source, canvas, layout.table);
    neffs_draw_priorities(&neffs->ranking, canvas, layout.below);
    if (beside)
        draw_panel(neffs, canvas, layout.side);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct neffs *neffs = state;
    struct table_source source = source_of(neffs, data);
    if (!source.rows)
        return false;
    if (action == ACTION_VARIANT || (action == ACTION_BACK && neffs->panel)) {
        neffs->panel = !neffs->panel;
        return true;
    }
    if (neffs->panel)
        return sheet_scroll(&neffs->panel_top, action);
    size_t row = table_selected(&neffs->table, &source);
    if (action == ACTION_SELECT && row != TABLE_NO_ROW) {
        request->show_line = neffs->ranking.rows.items[row].neff->moment;
        return request->show_line;
    }
    return table_act(&neffs->table, &source, action, request);
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    (void)data;
    (void)request;
    table_typed(&((struct neffs *)state)->table, typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct neffs *neffs = state;
    struct table_source source = source_of(neffs, data);
    if (!neffs->panel)
        table_click(&neffs->table, &source, x, y);
}

static const struct hint hints[] = {
    {ACTION_SORT},
    {ACTION_FILTER},
    {ACTION_VARIANT, ACTION_NONE, "priorities"},
    {ACTION_REVERSE},
    {ACTION_SELECT, ACTION_NONE, "its line"},
    {0},
};

const struct view neffs_view = {"NEFFs", hints, create, destroy, has_benchmark, draw, act, typed, click};
