#include "tui/views/board_table.h"

#include <math.h>

#include "report/run_table.h"
#include "tui/views/change.h"
#include "tui/widgets/spark.h"
#include "tui/widgets/table.h"

#define WIDE 110 /* from here on, a run's state and its details have a column each */
#define LINES_MEASURED 200
#define WIDEST_NAME 36
#define NARROW_SPARK 6
#define NARROW_KEY 10

/* The keys that differ come between POD and STATE. */
enum { MARK, NAME, POD, STATE, RESULT, SPARK, CHANGE, AGE, STARTED, DETAIL, FIXED };

/* ---- Cells ---- */

void board_result_cell(const struct board_run *run, bool with_unit, struct table_cell *cell)
{
    const struct objective *objective = run->entry.summary ? &run->entry.summary->objective : NULL;
    if (!objective || !isfinite(objective->value))
        return;
    cell->number = objective->value;
    cell->style = objective->partial && !board_run_is_under_way(run) ? ROLE_DIM : ROLE_VALUE;
    table_cell_printf(cell, "%s%s%s%s", objective->partial ? "*" : "", objective_text(objective).text,
                      with_unit ? " " : "",
                      !with_unit         ? ""
                      : *objective->unit ? objective->unit
                                         : objective->name);
}

void board_title_cell(const struct board_run *run, struct table_cell *cell)
{
    bool suffixed = run->entry.job && run->entry.suffix;
    table_cell_printf(cell, "%s%s%s", board_run_name(run), suffixed ? " " : "", suffixed ? run->entry.suffix : "");
}

static void sweep_cell(const struct board_line *heading, struct table_cell *cell)
{
    static const char *const told[] = {"failed", "stopped", "running", "pending", OUTCOME_QUEUED};
    struct buf text = {0};
    size_t done = 0;
    for (size_t at = 1; at <= heading->members; at++)
        done += !board_run_is_under_way(heading[at].run) && !text_equal(heading[at].run->entry.outcome, OUTCOME_QUEUED);
    buf_printf(&text, "%zu/%zu ended", done, heading->members);
    for (size_t outcome = 0; outcome < COUNT_OF(told); outcome++) {
        size_t count = 0;
        for (size_t at = 1; at <= heading->members; at++)
            count += text_equal(heading[at].run->entry.outcome, told[outcome]);
        if (count)
            buf_printf(&text, ", %zu %s", count, told[outcome]);
    }
    table_cell_printf(cell, "%s", buf_text(&text));
    cell->style = ROLE_DIM;
    buf_free(&text);
}

static void heading_cell(const struct board_table *table, const struct board_line *line, int column,
                         struct table_cell *cell)
{
    cell->text = "";
    cell->style = ROLE_TITLE;
    if (column == NAME)
        table_cell_printf(cell, "▾ %s", line->run->entry.sweep);
    else if (column == (table->width < WIDE ? STATE : DETAIL))
        sweep_cell(line, cell);
    else if (column == STATE)
        *cell = (struct table_cell){.text = "  sweep", .number = NAN, .style = ROLE_DIM};
}

static void mark_cell(const struct board_table *table, const struct board_run *run, struct table_cell *cell)
{
    const char *recording = table->on_screen ? table->on_screen->identity.recording : NULL;
    bool open = (run->live && run->live->session == table->on_screen) || board_run_has_key(run, recording);
    cell->text = board_is_marked(table->board, run)             ? "◆"
                 : board_run_is_baseline(run, &table->baseline) ? "b"
                 : open                                         ? "▶"
                                                                : "";
    cell->style = ROLE_KEY;
}

/* With nothing wrong and nothing under way, the room goes to what the user wrote. */
static void words_cell(const struct board_run *run, bool with_state, struct table_cell *cell)
{
    struct run_state state = board_run_state(run);
    struct buf text = {0};
    if (with_state)
        buf_printf(&text, "%s %s", state.mark, state.brief);
    else
        buf_printf(&text, " %s", state.detail); /* to part it from the figures */
    cell->style = with_state || state.troubled ? state.style & STYLE_ROLE : *state.detail ? ROLE_ACCENT : ROLE_TEXT;
    for (const char *tags = run->entry.tags; tags && *tags; tags += strcspn(tags, ","), tags += *tags == ',')
        buf_printf(&text, "%s#%.*s", text.length > 1 ? " " : "", (int)strcspn(tags, ","), tags);
    if (run->entry.note && !with_state)
        buf_printf(&text, "%s%s", text.length > 1 ? "  " : "", run->entry.note);
    text_copy_safe(cell->buffer, sizeof cell->buffer, buf_text(&text));
    cell->text = cell->buffer;
    buf_free(&text);
}

static void state_cell(const struct board_run *run, struct table_cell *cell)
{
    struct run_state state = board_run_state(run);
    table_cell_printf(cell, "%s %s", state.mark, state.word);
    cell->style = state.style;
}

static void spark_cell(const struct board_run *run, int width, struct table_cell *cell)
{
    struct buf text = {0};
    const struct spark *spark = run->entry.summary ? &run->entry.summary->spark : NULL;
    if (spark)
        spark_add(&text, spark->points, MIN_OF(spark->count, SPARK_POINTS), (size_t)width);
    table_cell_printf(cell, "%s", buf_text(&text));
    cell->style = board_run_is_under_way(run) ? ROLE_FPS : ROLE_BAND;
    buf_free(&text);
}

static void change_cell(const struct board_table *table, const struct board_run *run, struct table_cell *cell)
{
    if (board_run_is_baseline(run, &table->baseline)) {
        *cell = (struct table_cell){.text = "base", .number = 0, .style = ROLE_DIM};
        return;
    }
    cell->number = board_run_change(run, &table->baseline);
    if (isnan(cell->number))
        return;
    const struct objective *objective = &run->entry.summary->objective;
    bool cut_short = objective->partial && !board_run_is_under_way(run);
    cell->style = cut_short ? ROLE_DIM : change_style(cell->number, objective->better == BETTER_HIGHER ? 1 : -1);
}

static void run_cell_of(const struct board_table *table, const struct board_line *line, int column,
                        struct table_cell *cell)
{
    const struct board_run *run = line->run;
    bool under_way = board_run_is_under_way(run), wide = table->width >= WIDE;
    if (column == MARK) {
        mark_cell(table, run, cell);
    } else if (column == NAME) {
        cell->style = under_way ? ROLE_TITLE : ROLE_TEXT;
        table_cell_printf(cell, "%s%s", line->branch_mark ? line->branch_mark : "", board_run_name(run));
    } else if (column == STATE && wide) {
        state_cell(run, cell);
    } else if (column == STATE || column == DETAIL) {
        words_cell(run, column == STATE, cell);
    } else if (column == RESULT) {
        board_result_cell(run, table->mixed, cell);
    } else if (column == SPARK) {
        spark_cell(run, wide ? SPARK_POINTS : NARROW_SPARK, cell);
    } else if (column == CHANGE) {
        change_cell(table, run, cell);
    } else if (column == AGE) {
        cell->style = under_way ? ROLE_TEXT : ROLE_DIM;
        cell->number = board_run_quiet_seconds(run);
    } else {
        cell->style = ROLE_DIM;
        run_cell(&run->entry, column == POD ? RUN_SUFFIX : RUN_STARTED, cell);
    }
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct board_table *table = context;
    const struct board_line *line = &table->board->lines.items[row];
    const struct summary *summary = line->run->entry.summary;
    const strings *keys = &table->board->differing.keys;
    bool is_key = column >= STATE && column < STATE + (int)keys->count;
    int fixed = is_key ? FIXED : column < STATE ? column : column - (int)keys->count;
    if (line->kind == LINE_SWEEP)
        heading_cell(table, line, fixed, cell);
    else if (is_key)
        setup_key_cell(summary ? &summary->setup : NULL, keys->items[column - STATE], cell);
    else
        run_cell_of(table, line, fixed, cell);
}

/* ---- Columns ---- */

const char *board_common_unit(const catalog_rows *rows)
{
    const char *unit = NULL;
    vec_each (row, rows) {
        const struct objective *objective = (*row)->summary ? &(*row)->summary->objective : NULL;
        if (!objective || !isfinite(objective->value))
            continue;
        if (unit && !text_equal(unit, objective->name))
            return NULL;
        unit = objective->name;
    }
    return unit ? unit : "fps";
}

static int widest(const struct board_table *table, int column, int least)
{
    const struct board *board = table->board;
    for (size_t at = 0; at < MIN_OF(board->lines.count, LINES_MEASURED); at++) {
        const struct board_line *line = &board->lines.items[at];
        struct table_cell cell = {TABLE_SCREEN};
        (line->kind == LINE_SWEEP ? heading_cell : run_cell_of)(table, line, column, &cell);
        least = MAX_OF(least, canvas_measure(&(struct canvas){0}, cell.text ? cell.text : ""));
    }
    return least;
}

/* Runs of one name are told apart by their pods. */
static bool have_one_name(const catalog_rows *rows)
{
    vec_each (row, rows)
        if (!text_equal(board_run_name(board_run_of(*row)), board_run_name(board_run_of(rows->items[0]))))
            return false;
    return true;
}

int board_key_turn(size_t key, size_t first_key, size_t count)
{
    return (int)((key + count - first_key % count) % count);
}

/* The first two come before the pod and the start, and the rest after. */
static void add_keys(struct board_table *table)
{
    const struct setup_columns *differing = &table->board->differing;
    for (size_t at = 0; at < differing->keys.count; at++) {
        struct table_column column = differing->columns.items[at];
        int turn = board_key_turn(at, table->first_key, differing->keys.count);
        column.most = column.width + 1; /* a wider gap, where there is room */
        column.width = table->width < WIDE ? MIN_OF(column.width, NARROW_KEY) : column.width;
        column.optional = turn + (turn < 2 ? 2 : 3);
        vec_push(&table->columns, column);
    }
}

static void count_hidden_keys(struct board_table *table)
{
    int *widths = mem_array(table->columns.count, sizeof *widths);
    table_layout(table->columns.items, (int)table->columns.count, table->width - 1, widths);
    for (size_t at = 0; at < table->board->differing.keys.count; at++)
        table->hidden_keys += !widths[STATE + at];
    free(widths);
}

struct table_source board_table_source(struct board_table *table)
{
    const struct board *board = table->board;
    const char *unit = board_common_unit(&board->matching);
    bool wide = table->width >= WIDE, alike = board->matching.count > 1 && have_one_name(&board->matching);
    table->mixed = !unit;
    unit = unit && strlen(unit) <= NARROW_KEY ? unit : "result";
    int name = MIN_OF(widest(table, NAME, 4), WIDEST_NAME), last = (int)board->differing.keys.count + 4;
    const struct table_column fixed[FIXED] = {
        [MARK] = {"", 1},
        [NAME] = {"run", MIN_OF(name, wide ? 20 : 15), name + 1, alike && board->lines.count > 1 ? last : 0},
        [POD] = {"pod", 5, 6, .optional = alike ? 0 : 4},
        [STATE] = {"state", wide ? 13 : 20, wide ? 0 : 60, .prose = true},
        [RESULT] = {unit, widest(table, RESULT, MAX_OF((int)strlen(unit) + 1, 5)), .numeric = true},
        [SPARK] = {"", wide ? SPARK_POINTS : NARROW_SPARK, .optional = 1},
        [CHANGE] = {"vs base",
                    !table->baseline.source ? 0
                    : wide                  ? 8
                                            : 7,
                    .numeric = true, .format = units_change},
        [AGE] = {wide ? "last line" : "age", wide ? 10 : 3, .numeric = true, .format = board_age},
        [STARTED] = {"started", wide ? 12 : 0, .optional = last + 1},
        [DETAIL] = {" progress, trouble or note", wide ? table->width / 4 : 0, table->width, .prose = true},
    };
    for (int column = 0; column < FIXED; column++) {
        if (column == STATE)
            add_keys(table);
        vec_push(&table->columns, fixed[column]);
    }
    count_hidden_keys(table);
    return (struct table_source){table->columns.items, (int)table->columns.count, board->lines.count, read_cell, table,
                                 board->revision};
}

void board_table_free(struct board_table *table)
{
    vec_free(&table->columns);
}
