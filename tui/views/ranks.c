/* The Ranks view: a row for each rank, their groups, a heat map of ranks by blocks, and the selected rank's plot. */
#include <math.h>
#include <stdio.h>

#include "report/rank_table.h"
#include "tui/views/block_plots.h"
#include "tui/views/change.h"
#include "tui/views/layout.h"
#include "tui/views/ranks_heat.h"
#include "tui/views/ranks_time.h"
#include "tui/views/roster.h"
#include "tui/views/views.h"
#include "tui/widgets/plot.h"
#include "tui/widgets/table.h"

#define FULL_SKEW_PERCENT 25 /* fills the bar */

enum page { PAGE_OVERVIEW, PAGE_HEAT, PAGE_GROUPS, PAGES };

struct ranks {
    struct pass_figures figures;
    struct table table;
    struct plot_window window;
    enum page page;
    char title[24], number[16]; /* of the rank being opened */
    bool steered;               /* until the user moves it, the selection goes to whichever rank is in trouble */
};

enum {
    RANK,
    TP,
    SP,
    STATE,
    PHASE,
    PROMPT,
    BLOCK,
    DIT,
    VAE,
    FPS,
    SKEW,
    WAITING,
    BLOCKS,
    CPU,
    MEMORY,
    FOR,
    PID,
    WHERE,
    COLUMNS
};

/* What one call needs. */
struct drawing {
    struct roster roster;
    struct pass_label phase;
    struct table_column columns[COLUMNS];
    struct table_source source;
};

static const struct table_column columns[COLUMNS] = {
    [RANK] = {"rank", 5},
    [TP] = {"TP", 3, .optional = 6, .numeric = true},
    [SP] = {"SP", 3, .optional = 6, .numeric = true},
    [STATE] = {"state", 11, 12},
    [PHASE] = {"phase", 8, 14, .optional = 1},
    [PROMPT] = {"prompt", 7, .numeric = true},
    [BLOCK] = {"block", 6, .numeric = true},
    [CPU] = {"CPU%", 5, 6, .optional = 2, .numeric = true},
    [MEMORY] = {"memory", 9, 10, .optional = 3, .numeric = true, .format = units_bytes},
    [FOR] = {"for", 6, 7, .optional = 8, .numeric = true, .format = units_duration},
    [PID] = {"pid", 7, .optional = 9, .numeric = true},
    [WHERE] = {"where", 28, 44, .optional = 1},
};

/* The columns from DIT to BLOCKS are the reports' own. */
static const enum rank_column shared[COLUMNS] = {[DIT] = RANK_DIT,   [VAE] = RANK_VAE,         [FPS] = RANK_FPS,
                                                 [SKEW] = RANK_SKEW, [WAITING] = RANK_WAITING, [BLOCKS] = RANK_BLOCKS};

static double known(int value)
{
    return value < 0 ? NAN : (double)value;
}

static void position_cell(const struct member *member, int value, struct table_cell *cell)
{
    cell->number = known(value);
    if (member->position.inferred && value >= 0) {
        table_cell_printf(cell, "~%d", value);
        cell->style = ROLE_DIM;
    }
}

static void timing_cell(const struct rank_stats *stats, int column, struct table_cell *cell)
{
    rank_cell(stats, shared[column], cell);
    if (stats->straggler && (stats->waiting.straggler ? column == WAITING : column == DIT || column == SKEW))
        cell->style = condition_looks[CONDITION_STRAGGLER].style;
    cell->bar = column == WAITING ? cell->number / 100 : stats->skew_percent / FULL_SKEW_PERCENT;
    cell->bar_style = stats->straggler ? ROLE_WARN : ROLE_DIM;
}

static void probe_cell(const struct probe_rank *probe, int column, struct table_cell *cell)
{
    cell->number = column == CPU      ? probe->cpu_percent
                   : column == MEMORY ? probe->memory_bytes
                   : column == FOR    ? (probe->state_for ? (double)probe->state_for / (double)SECOND : NAN)
                                      : probe->pid;
}

static void where_cell(const struct rank_stack *stack, struct table_cell *cell)
{
    struct buf text = {0};
    if (stack && stack->frames.count) {
        const struct stack_frame *frame = stack_telling_frame(stack);
        bool library = stack_frame_is_library(frame); /* whose line tells nothing */
        stack_frame_describe(frame, &text);
        table_cell_printf(cell, "%s", library ? frame->function : buf_text(&text));
        cell->style = library ? ROLE_DIM : ROLE_TEXT;
    }
    buf_free(&text);
}

static void fill_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct drawing *drawing = context;
    const struct member *member = &drawing->roster.members[row];
    const struct condition_look *look = &condition_looks[member->shown];
    if (column == RANK) {
        cell->number = (double)row;
        table_cell_printf(cell, "r%zu", row);
    } else if (column == TP || column == SP) {
        cell->number = known((column == TP ? rank_tp_index : rank_sp_index)(drawing->roster.pass, (int)row));
        cell->style = ROLE_DIM;
    } else if (column == STATE) {
        cell->number = -(double)member->shown;
        table_cell_printf(cell, "%s %s", look->mark, look->word);
        cell->style = look->style;
    } else if (column == PHASE) {
        cell->text = drawing->roster.pass ? drawing->phase.text : NULL;
        cell->style = member->position.inferred ? ROLE_DIM : ROLE_TEXT;
    } else if (column == PROMPT || column == BLOCK) {
        position_cell(member, column == PROMPT ? member->position.prompt : member->position.block, cell);
    } else if (column == WHERE) {
        where_cell(member->stack, cell);
    } else if (column <= BLOCKS && member->stats) {
        timing_cell(member->stats, column, cell);
    } else if (column > BLOCKS && member->probe) {
        probe_cell(member->probe, column, cell);
    }
}

static void select_gravest(struct ranks *ranks, const struct drawing *drawing)
{
    const struct member *members = drawing->roster.members;
    int gravest = 0;
    for (int rank = 1; rank < drawing->roster.count; rank++)
        gravest = members[rank].shown > MAX_OF(members[gravest].shown, CONDITION_WAITING) ? rank : gravest;
    table_select(&ranks->table, &drawing->source, (size_t)gravest);
}

static void drawing_open(struct drawing *drawing, struct ranks *ranks, const struct view_data *data)
{
    const struct pass *pass = pass_figures_update(&ranks->figures, data, CHOOSE_CURRENT);
    *drawing = (struct drawing){roster_open(data, &ranks->figures)};
    memcpy(drawing->columns, columns, sizeof columns);
    for (int column = DIT; column <= BLOCKS; column++)
        drawing->columns[column] = rank_columns[shared[column]];
    if (pass)
        drawing->phase = pass_label(pass);
    drawing->columns[PHASE].width = drawing->columns[PHASE].most = MAX_OF((int)strlen(drawing->phase.text), 6);
    for (int column = CPU; !drawing->roster.measured && column <= PID; column++)
        drawing->columns[column].width = 0;
    if (!drawing->roster.group)
        drawing->columns[TP].width = drawing->columns[SP].width = 0;
    if (ranks->figures.ranks.count < 2)
        drawing->columns[SKEW].width = 0;
    if (!drawing->roster.has_stacks)
        drawing->columns[WHERE].width = 0;
    if (!drawing->roster.has_waiting)
        drawing->columns[WAITING].width = 0;
    /* Ranks that wait for one another have the same timings, so those are the first to give way. */
    if (drawing->roster.has_waiting || drawing->roster.has_stacks) {
        drawing->columns[SKEW].optional = drawing->columns[PHASE].optional = 5;
        drawing->columns[PROMPT].optional = drawing->columns[BLOCK].optional = 3;
        drawing->columns[VAE].optional = 4;
        drawing->columns[SKEW].most = drawing->columns[SKEW].width;
    }
    unsigned long revision = data->revision * RUN_MAX_PASSES + (unsigned long)ranks->figures.pass +
                             (drawing->roster.measured ? (unsigned long)data->probe->sampled_at : 0);
    drawing->source =
        (struct table_source){drawing->columns, COLUMNS, (size_t)drawing->roster.count, fill_cell, drawing, revision};
    if (!ranks->steered)
        select_gravest(ranks, drawing);
    if (pass)
        track_place(&ranks->window, data, &ranks->figures, pass_lead_series(pass));
}

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct ranks));
}

static void destroy(void *state)
{
    struct ranks *ranks = state;
    pass_figures_clear(&ranks->figures);
    table_free(&ranks->table);
    free(ranks);
}

static void add_verdict(const struct ranks *ranks, const struct roster *roster, struct canvas *canvas,
                        struct rect *line)
{
    const struct pass_figures *figures = &ranks->figures;
    const struct rank_stats *worst = rank_table_worst(&figures->ranks);
    unsigned style = condition_looks[CONDITION_STRAGGLER].style;
    int stragglers = 0;
    vec_each (stats, &figures->ranks)
        stragglers += stats->straggler;
    const char *of_several = stragglers > 1 ? "worst: " : "";
    if (worst && worst->waiting.straggler)
        canvas_add(canvas, line, style, "▲ %sthe others wait for rank %d", of_several, worst->rank);
    else if (worst)
        canvas_add(canvas, line, style, "▲ %srank %d is %.1f%% slower (%+.0f ms)", of_several, worst->rank,
                   worst->skew_percent, worst->skew_ms);
    else if (*figures->earlier_pass.text)
        canvas_add(canvas, line, style, "▲ rank %d was a straggler in %s", figures->earlier_straggler,
                   figures->earlier_pass.text);
    else if (figures->ranks.count > 1)
        canvas_add(canvas, line, ROLE_TEXT, "%s", rank_table_reassurance(&figures->ranks));
    else if (roster->count > 1 && roster->members[1].position.inferred)
        canvas_add(canvas, line, ROLE_DIM, "only rank 0 prints: ~ is inferred from it");
    if (ranks->figures.partial)
        canvas_add(canvas, line, ROLE_WARN, "  newest %zu blocks only", ranks->figures.stats.blocks);
}

static void add_container(const struct probe *probe, struct canvas *canvas, struct rect *line)
{
    struct buf text = {0};
    if (probe->compilers)
        buf_printf(&text, "  %d compiling", probe->compilers);
    if (probe->profilers)
        buf_printf(&text, "  %d profiling", probe->profilers);
    if (isfinite(probe->memory_bytes))
        buf_printf(&text, "  memory %s", units_bytes(probe->memory_bytes).text);
    if (isfinite(probe->memory_bytes) && probe->memory_limit_bytes > 0)
        buf_printf(&text, " of %s", units_bytes(probe->memory_limit_bytes).text);
    bool tight = probe->memory_bytes > 0.9 * probe->memory_limit_bytes;
    rect_take_right(line, canvas_text(canvas, *line, ALIGN_RIGHT, tight ? ROLE_WARN : ROLE_TEXT, buf_text(&text)));
    buf_free(&text);
}

static void draw_summary(struct ranks *ranks, const struct view_data *data, const struct drawing *drawing,
                         struct canvas *canvas, struct rect line)
{
    struct buf text = {0};
    table_describe(&ranks->table, &drawing->source, drawing->roster.count == 1 ? "rank" : "ranks", &text);
    canvas_add(canvas, &line, ROLE_TITLE, "%s", buf_text(&text));
    buf_free(&text);
    if (data->probe)
        add_container(data->probe, canvas, &line);
    rect_take_left(&line, 2);
    add_verdict(ranks, &drawing->roster, canvas, &line);
}

static void draw_groups(const struct roster *roster, int selected, struct canvas *canvas, struct rect area)
{
    if (area.height < 3)
        return;
    const char *title = roster->group ? "Tensor-parallel groups" : "Ranks: the log names no groups";
    int hidden = roster_grid_rows(roster, area.width - 4) - (area.height - 2);
    roster_draw_grid(roster, selected, canvas, rect_inset(canvas_box(canvas, area, title), 1, 0));
    struct rect edge = rect_row(rect_inset(area, 1, 0), area.height - 1);
    if (roster_strip_cells(roster) > 1)
        plot_item(canvas, &edge, ROLE_DIM, "%s",
                  roster->has_waiting ? "time spent waiting" : "median DiT ms, and skew");
    if (hidden > 0)
        plot_note(canvas, &edge, ROLE_DIM, "↑↓ %d more row%s", hidden, hidden == 1 ? "" : "s");
}

static void draw_plot(const struct ranks *ranks, const struct view_data *data, const struct roster *roster,
                      int selected, struct canvas *canvas, struct rect area)
{
    const struct series *series = selected == NO_RANK ? NULL : pass_series(roster->pass, selected);
    struct plot_window window = ranks->window;
    series = series ? series : pass_lead_series(roster->pass);
    track_place(&window, data, &ranks->figures, series);
    struct track track = track_open(roster->pass, series, &window);
    block_plots_draw(&(struct block_plots){data, &ranks->figures, &track, &window, true, true}, canvas,
                     (struct rect[BLOCK_PLOTS]){area});
    track_close(&track);
}

static int selected_rank(struct ranks *ranks, const struct drawing *drawing)
{
    size_t row = table_selected(&ranks->table, &drawing->source);
    return row == TABLE_NO_ROW ? NO_RANK : (int)row;
}

static void draw_page(struct ranks *ranks, const struct view_data *data, const struct drawing *drawing,
                      struct canvas *canvas, struct rect area)
{
    const struct roster *roster = &drawing->roster;
    int selected = selected_rank(ranks, drawing), groups = roster_grid_rows(roster, area.width - 4);
    bool telling = roster->group && (roster->measured || ranks->figures.ranks.count > 1);
    struct ranks_layout layout =
        layout_ranks(area, roster->count, roster->pass ? (int)roster->pass->series.count : 0, telling ? groups : 0);
    draw_summary(ranks, data, drawing, canvas, layout.summary);
    rect_take_top(&area, layout.strip.y - area.y);
    if (ranks->page == PAGE_HEAT) {
        ranks_heat_draw(roster, &ranks->window, selected, canvas, area);
    } else if (ranks->page == PAGE_GROUPS) {
        draw_groups(roster, selected, canvas, rect_take_top(&area, groups + 2));
    } else {
        roster_draw_strip(roster, selected, canvas, layout.strip);
        table_draw(&ranks->table, &drawing->source, canvas, layout.table);
        draw_groups(roster, selected, canvas, layout.groups);
        if (roster->has_waiting)
            ranks_time_draw(roster, selected, canvas, layout.heat);
        else if (!rect_empty(layout.heat))
            ranks_heat_draw(roster, &ranks->window, selected, canvas, layout.heat);
        if (!rect_empty(layout.plot))
            draw_plot(ranks, data, roster, selected, canvas, layout.plot);
    }
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct drawing drawing;
    drawing_open(&drawing, state, data);
    if (drawing.roster.count)
        draw_page(state, data, &drawing, canvas, area);
    else
        canvas_message(canvas, area, "No ranks to show", "Nothing in this source has said how many there are.");
    roster_close(&drawing.roster);
}

/* Enter on a rank that failed goes to the failure's line instead. */
static bool open_selected(struct ranks *ranks, const struct view_data *data, const struct drawing *drawing,
                          struct request *request)
{
    int rank = selected_rank(ranks, drawing);
    if (rank == NO_RANK || drawing->roster.members[rank].shown == CONDITION_FAILED)
        return false;
    if (data->live)
        session_take_stacks(data->session);
    snprintf(ranks->title, sizeof ranks->title, "rank %d", rank);
    snprintf(ranks->number, sizeof ranks->number, "%d", rank);
    *request = (struct request){.push = &rank_page_view, .argument = ranks->number, .title = ranks->title};
    return true;
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct ranks *ranks = state;
    struct drawing drawing;
    bool taken = true;
    drawing_open(&drawing, ranks, data);
    if (action == ACTION_VARIANT)
        ranks->page = (ranks->page + 1) % PAGES;
    else if (action == ACTION_BACK && ranks->page != PAGE_OVERVIEW)
        ranks->page = PAGE_OVERVIEW;
    else if (action == ACTION_SELECT)
        taken = open_selected(ranks, data, &drawing, request);
    else if (table_act(&ranks->table, &drawing.source, action, request))
        ranks->steered = true;
    else
        taken =
            pass_figures_switch_pass(&ranks->figures, data, action, request) || plot_window_act(&ranks->window, action);
    roster_close(&drawing.roster);
    return taken;
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    (void)data;
    (void)request;
    table_typed(&((struct ranks *)state)->table, typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct ranks *ranks = state;
    struct drawing drawing;
    drawing_open(&drawing, ranks, data);
    ranks->steered = true;
    if (ranks->page == PAGE_OVERVIEW)
        table_click(&ranks->table, &drawing.source, x, y);
    roster_close(&drawing.roster);
}

static const struct hint hints[] = {
    {ACTION_SELECT, ACTION_NONE, "open"},
    {ACTION_STACKS},
    {ACTION_VARIANT, ACTION_NONE, "heat map, groups"},
    {ACTION_SORT},
    {ACTION_PREVIOUS_PASS, ACTION_NEXT_PASS, "pass"},
    {ACTION_FILTER},
    {ACTION_ZOOM_IN},
    {0},
};

const struct view ranks_view = {"Ranks", hints, create, destroy, has_benchmark, draw, act, typed, click};
