#include "tui/views/board_ledger.h"

#include <math.h>

#include "tui/views/board_table.h"
#include "tui/widgets/plot.h"
#include "tui/widgets/table.h"

#define WIDEST_TITLE 30
#define MOST_RUNS_FOR_GUESSING 1000 /* which two keys vary: so many runs always differ in more */
#define TICK_GAP 16

/* Differs when the rows do, or what is known of them. */
static uint64_t mark_of(const struct panel_subject *subject, const catalog_rows *rows)
{
    return map_hash((struct slice){(const char *)rows->items, rows->count * sizeof(struct catalog_entry *)}) +
           subject->board->revision + ((uint64_t)subject->first_key << 32U);
}

static void draw_table(const struct table_source *source, struct canvas *canvas, struct rect area)
{
    struct table table = {.unfocused = true};
    table_draw(&table, source, canvas, area);
    table_free(&table);
}

/* Takes the rows that it needs from the bottom of the area, up to a third of them. */
static void draw_remark(struct canvas *canvas, struct rect *area, unsigned style, const char *text)
{
    int rows = *text ? canvas_wrap(canvas, (struct rect){0, 0, area->width, 0}, style, text) : 0;
    canvas_wrap(canvas, rect_take_bottom(area, MIN_OF(rows, area->height / 3)), style, text);
}

/* ---- The table ---- */

/* The keys that differ come after TITLE. */
enum { TITLE, RESULT, CHANGE, VERDICT, DIT, VAE, MFU, TOOK, FIXED };

struct comparison {
    const catalog_rows *rows;
    const struct repeats *repeats;
    struct setup_columns differing;
    bool mixed;
};

/* A figure that is partial has a change, but no verdict. */
static struct judged_change judge(const struct comparison *comparison, size_t row)
{
    const struct summary *base = comparison->rows->items[0]->summary, *new = comparison->rows->items[row]->summary;
    if (!row || !base || !new)
        return (struct judged_change){.change_percent = NAN};
    struct judged_change change = repeats_judge(comparison->repeats, base, new);
    change.verdict = summary_is_result(base) && summary_is_result(new) ? change.verdict : VERDICT_UNKNOWN;
    return change;
}

static void judged_cell(const struct comparison *comparison, size_t row, int column, struct table_cell *cell)
{
    struct judged_change change = judge(comparison, row);
    struct run_state state = board_run_state(board_run_of(comparison->rows->items[row]));
    cell->style = change.verdict == VERDICT_FASTER ? ROLE_GOOD : change.verdict == VERDICT_SLOWER ? ROLE_BAD : ROLE_DIM;
    if (column == CHANGE)
        cell->number = change.change_percent;
    else if (!summary_is_result(comparison->rows->items[row]->summary))
        table_cell_printf(cell, "%s %s", state.mark, state.word);
    else
        cell->text = !row                                     ? "reference"
                     : change.verdict == VERDICT_WITHIN_NOISE ? "within noise"
                     : change.verdict == VERDICT_UNKNOWN      ? "cannot tell"
                                                              : verdict_names[change.verdict];
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct comparison *comparison = context;
    const struct board_run *run = board_run_of(comparison->rows->items[row]);
    const struct summary *summary = run->entry.summary;
    int keys = (int)comparison->differing.keys.count, fixed = column - keys;
    if (column == TITLE)
        board_title_cell(run, cell);
    else if (column <= keys)
        setup_key_cell(summary ? &summary->setup : NULL, comparison->differing.keys.items[column - 1], cell);
    else if (fixed == RESULT)
        board_result_cell(run, comparison->mixed, cell);
    else if (fixed == CHANGE || fixed == VERDICT)
        judged_cell(comparison, row, fixed, cell);
    else if (summary)
        cell->number = (double[FIXED]){[DIT] = summary->dit_ms,
                                       [VAE] = summary->vae_ms,
                                       [MFU] = summary->mfu_percent,
                                       [TOOK] = summary->seconds}[fixed];
}

static const struct repeats *repeats_of(struct board_panel *panel, const struct board *board)
{
    if (panel->repeats_revision != board->revision) {
        repeats_free(&panel->repeats);
        panel->repeats = (struct repeats){0};
        vec_each (run, &board->runs)
            repeats_add(&panel->repeats, run->entry.summary);
    }
    panel->repeats_revision = board->revision;
    return &panel->repeats;
}

static int title_width(const catalog_rows *rows, const struct canvas *canvas)
{
    int width = 3;
    vec_each (row, rows) {
        struct table_cell cell;
        board_title_cell(board_run_of(*row), &cell);
        width = MAX_OF(width, canvas_measure(canvas, cell.text));
    }
    return MIN_OF(width, WIDEST_TITLE);
}

void board_ledger_table(struct board_panel *panel, const struct panel_subject *subject, const catalog_rows *rows,
                        struct canvas *canvas, struct rect area)
{
    const char *unit = board_common_unit(rows);
    struct comparison comparison = {rows, repeats_of(panel, subject->board), board_differing(rows), !unit};
    int late = (int)comparison.differing.keys.count + 1, title = title_width(rows, canvas);
    const struct table_column fixed[FIXED] = {
        [TITLE] = {"run", MIN_OF(title, 14), title},
        [RESULT] = {unit ? unit : "result", unit ? MAX_OF((int)strlen(unit), 6) : 16, .numeric = true},
        [CHANGE] = {"change", 7, .numeric = true, .format = units_change},
        [VERDICT] = {"verdict", 12},
        [DIT] = {"DiT ms", 7, .optional = late, .numeric = true},
        [VAE] = {"VAE ms", 7, .optional = late, .numeric = true},
        [MFU] = {"MFU %", 6, .optional = late, .numeric = true, .decimals = 2},
        [TOOK] = {"took", 7, .optional = late, .numeric = true, .format = units_duration},
    };
    VEC(struct table_column) columns = {0};
    for (int column = 0; column < FIXED; column++) {
        for (size_t at = 0; column == RESULT && at < comparison.differing.keys.count; at++) {
            vec_push(&columns, comparison.differing.columns.items[at]);
            columns.items[columns.count - 1].optional = board_key_turn(at, subject->first_key, (size_t)late - 1) + 1;
        }
        vec_push(&columns, fixed[column]);
    }
    size_t judged = 1;
    while (judged < rows->count && judge(&comparison, judged).verdict == VERDICT_UNKNOWN)
        judged++;
    if (judged < rows->count && area.height > (int)rows->count + 1) {
        struct judged_change change = judge(&comparison, judged);
        draw_remark(canvas, &area, ROLE_DIM, words_basis(&change).text);
    }
    draw_table(&(struct table_source){columns.items, (int)columns.count, rows->count, read_cell, &comparison}, canvas,
               area);
    setup_columns_free(&comparison.differing);
    vec_free(&columns);
}

/* ---- The trend ---- */

static const struct board_run *run_at(const struct trend *trend, const catalog_rows *rows, size_t point)
{
    return board_run_of(rows->items[trend->points.items[point].run]);
}

static void mark_point(const struct plot *plot, size_t point, unsigned style, uint32_t character, struct canvas *canvas,
                       struct rect inside)
{
    struct plot_scale scale = plot_scale_fit(plot->extent, inside.height, false);
    int row = (int)fmin(fmax(plot_scale_height(&scale, plot->curves[0].values[point]), 0), inside.height - 1);
    canvas_put(canvas, inside.x + plot_column(point, plot->slots, inside.width), inside.y + inside.height - 1 - row,
               style, character);
}

static void draw_dates(const struct trend *trend, const catalog_rows *rows, struct canvas *canvas,
                       struct plot_parts parts)
{
    size_t count = trend->points.count, every = count * TICK_GAP / (size_t)parts.inside.width + 1;
    for (size_t point = 0; point < count; point += every) {
        struct table_cell cell = {TABLE_SCREEN};
        run_cell(&run_at(trend, rows, point)->entry, RUN_STARTED, &cell);
        if (cell.text)
            plot_tick(canvas, &parts.bottom, parts.inside.x + plot_column(point, count, parts.inside.width), cell.text);
    }
}

static void draw_points(const struct trend *trend, const struct panel_subject *subject, const catalog_rows *rows,
                        struct canvas *canvas, struct rect area)
{
    struct plot_parts parts = plot_parts(area);
    size_t count = trend->points.count;
    if (rect_empty(parts.inside))
        return;
    double *values = mem_array(count, sizeof *values);
    struct plot plot = {count, .curves = {{values, STROKE_THIN, ROLE_BAND}}, .extent = EXTENT_EMPTY,
                        .cursor = PLOT_NO_CURSOR};
    size_t chosen = TREND_NONE;
    for (size_t point = 0; point < count; point++) {
        extent_add(&plot.extent, values[point] = trend->points.items[point].value);
        if (subject->selected && subject->selected->kind == LINE_RUN &&
            subject->selected->run == run_at(trend, rows, point))
            chosen = point;
    }
    plot_draw(&plot, canvas, area, false);
    for (size_t point = 0; 2 * count <= (size_t)parts.inside.width && point < count; point++)
        mark_point(&plot, point, ROLE_DIT, L'●', canvas, parts.inside);
    if (chosen != TREND_NONE)
        mark_point(&plot, chosen, ROLE_DIT, L'●', canvas, parts.inside);
    if (trend->changed != TREND_NONE)
        mark_point(&plot, trend->changed, ROLE_WARN | STYLE_BOLD, L'▲', canvas, parts.inside);
    mark_point(&plot, trend->best, ROLE_GOOD | STYLE_BOLD, L'★', canvas, parts.inside);
    for (int y = parts.inside.y; chosen != TREND_NONE && y < parts.inside.y + parts.inside.height; y++) {
        int x = parts.inside.x + plot_column(chosen, count, parts.inside.width);
        if (canvas_at(canvas, x, y).character == ' ')
            canvas_put(canvas, x, y, ROLE_ACCENT, L'┊');
    }
    draw_dates(trend, rows, canvas, parts);
    struct table_cell best;
    board_title_cell(run_at(trend, rows, trend->best), &best);
    plot_item(canvas, &parts.top, ROLE_TITLE, "%s of %s", trend->objective.name,
              words_count(count, "finished run").text);
    plot_item(canvas, &parts.top, ROLE_GOOD | STYLE_BOLD, "★ best %s, %s",
              units_number(values[trend->best], trend->objective.decimals).text, best.text);
    free(values);
}

void board_ledger_trend(struct board_panel *panel, const struct panel_subject *subject, const catalog_rows *rows,
                        struct canvas *canvas, struct rect area)
{
    const struct trend *trend = &panel->trend;
    if (panel->trend_mark != mark_of(subject, rows)) {
        trend_free(&panel->trend);
        panel->trend = run_trend_of(rows);
        panel->trend_mark = mark_of(subject, rows);
    }
    if (trend->points.count < 2) {
        canvas_message(canvas, area, "No trend", run_trend_words(trend, rows).text);
        return;
    }
    if (trend->changed == TREND_NONE) {
        draw_remark(canvas, &area, ROLE_DIM, run_trend_words(trend, rows).text);
    } else {
        struct table_cell title;
        board_title_cell(run_at(trend, rows, trend->changed), &title);
        struct rect lines = rect_take_bottom(&area, 2), line = rect_take_top(&lines, 1);
        canvas_add(canvas, &line, ROLE_WARN | STYLE_BOLD, "▲ %s at %s", units_change(trend->change.change_percent).text,
                   title.text);
        canvas_add(canvas, &line, ROLE_DIM, ", beyond %s", words_noise(&trend->change).text);
        canvas_add(canvas, &lines, ROLE_DIM, "  What differed: ");
        canvas_add(canvas, &lines, ROLE_TEXT, "%s", run_trend_differences(trend).text);
    }
    draw_points(trend, subject, rows, canvas, area);
}

/* ---- The grid ---- */

/* Where more than two keys vary, or the user has turned to others, it is of the two that the table gives room first. */
static void make_grid(struct board_panel *panel, const struct panel_subject *subject, const catalog_rows *rows)
{
    struct setup_columns differing = board_differing(rows);
    size_t count = differing.keys.count;
    run_grid_free(&panel->grid);
    panel->grid = (struct run_grid){0};
    panel->grid_error = (struct error){0};
    if (count < 2) {
        error_format(&panel->grid_error, STATUS_USAGE, "It takes two keys that differ, and these runs have %s.",
                     count ? "one" : "none");
    } else if (subject->first_key % count || rows->count > MOST_RUNS_FOR_GUESSING ||
               !run_grid_of(&panel->grid, rows, NULL, NULL, &(struct error){0})) {
        run_grid_free(&panel->grid);
        panel->grid = (struct run_grid){0};
        run_grid_of(&panel->grid, rows, differing.keys.items[subject->first_key % count],
                    differing.keys.items[(subject->first_key + 1) % count], &panel->grid_error);
    }
    setup_columns_free(&differing);
}

static void read_grid_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct run_grid *grid = context;
    struct table_source plain = run_grid_source(grid);
    plain.cell(plain.context, row, column, cell);
    const struct grid_cell *found =
        column ? &grid->cells[row * grid->values[GRID_ACROSS].count + (size_t)column - 1] : NULL;
    cell->style = !found                 ? ROLE_HEADING
                  : found == grid->best  ? ROLE_GOOD | STYLE_BOLD
                  : found->results.count ? ROLE_VALUE
                                         : ROLE_DIM;
}

void board_ledger_grid(struct board_panel *panel, const struct panel_subject *subject, const catalog_rows *rows,
                       struct canvas *canvas, struct rect area)
{
    const struct run_grid *grid = &panel->grid;
    if (panel->grid_mark != mark_of(subject, rows))
        make_grid(panel, subject, rows);
    panel->grid_mark = mark_of(subject, rows);
    if (panel->grid_error.status != STATUS_OK) {
        canvas_message(canvas, area, "No grid", panel->grid_error.message);
        return;
    }
    struct table_source source = run_grid_source(grid);
    VEC(struct table_column) columns = {0};
    struct buf remark = {0};
    for (int at = 0; at < source.column_count; at++) {
        struct table_column column = source.columns[at];
        column.width = canvas_measure(canvas, column.title);
        for (size_t row = 0; row < source.rows; row++) {
            struct table_cell cell;
            table_read_cell(&source, row, at, TABLE_SCREEN, &cell);
            column.width = MAX_OF(column.width, canvas_measure(canvas, table_cell_text(&column, &cell)));
        }
        column.width = MIN_OF(column.width, WIDEST_TITLE) + 1;
        column.most = column.width + 3;
        column.optional = at;
        vec_push(&columns, column);
    }
    buf_printf(&remark, "Median %s; brackets count runs.", *grid->objective.name ? grid->objective.name : "result");
    vec_each (key, &grid->others)
        buf_printf(&remark, "%s %s", key == grid->others.items ? " Runs in one cell also differ in" : ",", *key);
    draw_remark(canvas, &area, ROLE_DIM, buf_text(&remark));
    draw_table(&(struct table_source){columns.items, source.column_count, source.rows, read_grid_cell, grid}, canvas,
               area);
    buf_free(&remark);
    vec_free(&columns);
}
