/* The Metrics view: a table of the named series of any format, and plots of those that are picked. */
#include <math.h>

#include "report/metric_table.h"
#include "tui/views/excerpt.h"
#include "tui/views/layout.h"
#include "tui/views/live_kind.h"
#include "tui/views/metric_plots.h"
#include "tui/views/pass_figures.h"
#include "tui/views/phase_strip.h"
#include "tui/views/views.h"
#include "tui/widgets/plot.h"
#include "tui/widgets/table.h"

/* A mark, and then the reports' own columns. */
enum {
    PICKED,
    NAME,
    TOTAL = NAME + METRIC_TOTAL,
    LAST = NAME + METRIC_LAST,
    POINTS = NAME + METRIC_POINTS,
    COLUMNS = NAME + METRIC_COLUMNS
};

struct known_summary {
    size_t points; /* that the series had: it is only appended to, so this says whether the summary still holds */
    enum metric_reading reading;
    struct metric_summary summary;
};

struct metrics {
    struct table table;
    struct plot_window window;
    enum metric_reading reading;
    bool advice;        /* the findings in full, in place of the rest */
    const char *opened; /* the name of the metric whose details have rows, or NULL; the run owns it */
    VEC(size_t) picked; /* indexes into run.metrics */
    VEC(struct known_summary) summaries;
    unsigned long changes; /* of the choices that the rows depend on */
    struct rect chart;
};

/* What one call needs. */
struct drawing {
    struct metrics *metrics;
    const struct run *run;
    struct excerpt excerpt;
    VEC(size_t) rows; /* indexes into run.metrics */
    struct table_column columns[COLUMNS];
    struct table_source source;
    struct metric_plots plots;
    size_t selected; /* an index into run.metrics, or TABLE_NO_ROW */
};

static const struct metric_summary *statistics_of(const struct drawing *drawing, size_t index)
{
    struct metrics *metrics = drawing->metrics;
    while (metrics->summaries.count <= index)
        vec_push(&metrics->summaries, (struct known_summary){0});
    struct known_summary *known = &metrics->summaries.items[index];
    size_t points = drawing->run->metrics.items[index].points.count;
    if (known->points != points || known->reading != metrics->reading)
        *known = (struct known_summary){points, metrics->reading,
                                        metric_summarize(&drawing->excerpt.run.metrics.items[index], metrics->reading)};
    return &known->summary;
}

static int pick_of(const struct metrics *metrics, size_t index)
{
    for (size_t i = 0; i < metrics->picked.count; i++)
        if (metrics->picked.items[i] == index)
            return (int)i;
    return -1;
}

static void fill_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct drawing *drawing = context;
    size_t index = drawing->rows.items[row];
    const struct metric *metric = &drawing->run->metrics.items[index];
    int pick = pick_of(drawing->metrics, index);
    if (column == PICKED)
        cell->text = pick < 0 ? "" : "●";
    else if (column == NAME && metric->of)
        table_cell_printf(cell, "  %s", metric->name);
    else if (column == NAME)
        cell->text = metric->name;
    else
        metric_cell(metric, statistics_of(drawing, index), (enum metric_column)(column - NAME), cell);
    if (column <= NAME && pick >= 0)
        cell->style = metric_plots_style(pick);
    else
        cell->style = column == LAST ? ROLE_VALUE : column == POINTS ? ROLE_DIM : ROLE_TEXT;
}

static void list_rows(struct drawing *drawing)
{
    const struct metric *all = drawing->run->metrics.items;
    size_t count = drawing->run->metrics.count;
    for (size_t i = 0; i < count; i++) {
        if (all[i].of || !all[i].points.count)
            continue;
        vec_push(&drawing->rows, i);
        for (size_t detail = 0; text_equal(all[i].name, drawing->metrics->opened) && detail < count; detail++)
            if (text_equal(all[detail].of, all[i].name) && all[detail].points.count)
                vec_push(&drawing->rows, detail);
    }
}

static void choose_columns(struct drawing *drawing)
{
    bool totals = false;
    int longest = 0;
    vec_each (index, &drawing->rows) {
        const struct metric *metric = &drawing->run->metrics.items[*index];
        totals = totals || metric->cumulative;
        longest = MAX_OF(longest, (int)strnlen(metric->name, 48) + (metric->of ? 2 : 0));
    }
    drawing->columns[PICKED] = (struct table_column){"", 1};
    memcpy(&drawing->columns[NAME], metric_columns, sizeof metric_columns);
    drawing->columns[NAME].width = MIN_OF(MAX_OF(longest, 7), 28);
    drawing->columns[NAME].most = longest;
    if (!totals || drawing->metrics->reading == METRIC_AS_LOGGED)
        drawing->columns[TOTAL].width = 0;
}

/* The picked series come first, so that each keeps its colour as the selection moves. */
static void choose_plots(struct drawing *drawing, const struct view_data *data)
{
    struct metrics *metrics = drawing->metrics;
    struct metric_plots *plots = &drawing->plots;
    *plots = (struct metric_plots){.reading = metrics->reading, .baseline = data->baseline};
    vec_each (index, &metrics->picked)
        if (*index < drawing->run->metrics.count && drawing->run->metrics.items[*index].points.count)
            plots->metrics[plots->count++] = &drawing->run->metrics.items[*index];
    if (drawing->selected != TABLE_NO_ROW && pick_of(metrics, drawing->selected) < 0 && plots->count < METRIC_PLOTS)
        plots->metrics[plots->count++] = &drawing->run->metrics.items[drawing->selected];
    metric_plots_place(plots, &metrics->window, !drawing->run->info.closed);
}

static void drawing_open(struct drawing *drawing, struct metrics *metrics, const struct view_data *data)
{
    *drawing = (struct drawing){metrics, data->run, excerpt_of(data->run)};
    list_rows(drawing);
    choose_columns(drawing);
    drawing->source = (struct table_source){drawing->columns, COLUMNS, drawing->rows.count,
                                            fill_cell,        drawing, data->revision + (metrics->changes << 24)};
    size_t row = table_selected(&metrics->table, &drawing->source);
    drawing->selected = row == TABLE_NO_ROW ? row : drawing->rows.items[row];
    choose_plots(drawing, data);
}

static void drawing_close(struct drawing *drawing)
{
    excerpt_free(&drawing->excerpt);
    vec_free(&drawing->rows);
}

static void *create(const struct view_host *host)
{
    struct metrics *metrics = mem_alloc(sizeof *metrics);
    (void)host;
    metrics->reading = METRIC_PER_REPORT;
    return metrics;
}

static void destroy(void *state)
{
    struct metrics *metrics = state;
    table_free(&metrics->table);
    vec_free(&metrics->picked);
    vec_free(&metrics->summaries);
    free(metrics);
}

static bool beside_benchmark(const struct view_data *data)
{
    return data->run->metrics.count && live_kind(data) != LIVE_METRICS;
}

static bool comes_first(const struct view_data *data)
{
    return live_kind(data) == LIVE_METRICS;
}

static void draw_summary(struct drawing *drawing, struct canvas *canvas, struct rect line)
{
    struct buf text = {0};
    double time_to_train = metrics_time_to_train(drawing->run);
    table_describe(&drawing->metrics->table, &drawing->source, drawing->rows.count == 1 ? "metric" : "metrics", &text);
    canvas_add(canvas, &line, ROLE_TITLE, "%s", buf_text(&text));
    buf_free(&text);
    if (isfinite(time_to_train))
        canvas_add(canvas, &line, ROLE_VALUE, "  time to train %s", units_duration(time_to_train).text);
    if (drawing->columns[TOTAL].width)
        canvas_add(canvas, &line, ROLE_DIM, "  those with a total are shown per report");
    else if (drawing->metrics->reading == METRIC_AS_LOGGED)
        canvas_add(canvas, &line, ROLE_DIM, "  as running totals");
    if (drawing->excerpt.points_cut)
        canvas_add(canvas, &line, ROLE_WARN, "  statistics of the newest points only");
}

/* Each finding has a row to itself, and more where there is room. */
static void draw_findings(const struct run *run, bool whole, struct canvas *canvas, struct rect *area)
{
    metrics_findings findings = metrics_xla_findings(run);
    int each = whole ? area->height : area->height >= 30 ? 3 : area->height >= 12;
    vec_each (finding, &findings) {
        int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width - 2, 0}, ROLE_WARN, finding->message);
        struct rect place = rect_take_top(area, MIN_OF(rows + whole, each));
        canvas_text(canvas, rect_take_left(&place, 2), ALIGN_LEFT, ROLE_WARN, "!");
        canvas_wrap(canvas, place, ROLE_WARN, finding->message);
    }
    vec_free(&findings);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct metrics *metrics = state;
    struct drawing drawing;
    drawing_open(&drawing, metrics, data);
    if (only_metrics(data) && data->run->phases.count > 1 && area.height >= 12)
        phase_strip_draw(data, NO_PASS, canvas, rect_take_top(&area, 1));
    draw_findings(&drawing.excerpt.run, metrics->advice, canvas, &area);
    struct metrics_layout layout =
        layout_metrics(metrics->advice ? (struct rect){0} : area, (int)drawing.rows.count, drawing.plots.count);
    draw_summary(&drawing, canvas, layout.summary);
    table_draw(&metrics->table, &drawing.source, canvas, layout.table);
    metric_plots_draw(&drawing.plots, &metrics->window, canvas, layout.chart);
    metrics->chart = plot_parts(layout.chart).inside;
    drawing_close(&drawing);
}

static void pick(struct metrics *metrics, size_t index, struct request *request)
{
    int at = pick_of(metrics, index);
    if (at >= 0)
        vec_remove(&metrics->picked, (size_t)at);
    else if (metrics->picked.count < METRIC_PLOTS)
        vec_push(&metrics->picked, index);
    else
        request->notice = "Four series are the most that fit. Unpick one first.";
}

static bool toggle_details(struct drawing *drawing)
{
    const struct metric *metric = &drawing->run->metrics.items[drawing->selected];
    const char *name = metric->of ? metric->of : metric->name;
    bool has_details = false;
    vec_each (other, &drawing->run->metrics)
        has_details = has_details || text_equal(other->of, name);
    if (!has_details)
        return false;
    drawing->metrics->opened = text_equal(drawing->metrics->opened, name) ? NULL : name;
    drawing->rows.count = 0;
    list_rows(drawing);
    drawing->source.rows = drawing->rows.count;
    drawing->metrics->changes++;
    for (size_t row = 0; row < drawing->rows.count; row++)
        if (text_equal(drawing->run->metrics.items[drawing->rows.items[row]].name, name))
            table_select(&drawing->metrics->table, &drawing->source, row);
    return true;
}

/* Per report, then running totals, then the findings if there are any. */
static void next_variant(const struct drawing *drawing, struct request *request)
{
    struct metrics *metrics = drawing->metrics;
    metrics_findings findings = metrics_xla_findings(&drawing->excerpt.run);
    bool totals = metrics->reading == METRIC_AS_LOGGED;
    if (!totals && !metrics->advice && !drawing->columns[TOTAL].width)
        request->notice = "None of these series is a running total.";
    else
        metrics->reading = totals || metrics->advice ? METRIC_PER_REPORT : METRIC_AS_LOGGED;
    metrics->advice = totals && findings.count;
    metrics->changes++;
    vec_free(&findings);
}

static bool act_in(struct drawing *drawing, enum action action, struct request *request)
{
    struct metrics *metrics = drawing->metrics;
    if (action == ACTION_VARIANT) {
        next_variant(drawing, request);
        return true;
    }
    if (metrics->advice) {
        metrics->advice = action != ACTION_BACK;
        return action == ACTION_BACK;
    }
    if (action == ACTION_PICK && drawing->selected != TABLE_NO_ROW) {
        pick(metrics, drawing->selected, request);
        return true;
    }
    if (action == ACTION_SELECT && metrics->window.has_cursor) {
        request->show_line = metric_plots_lead(&drawing->plots)->points.items[metrics->window.cursor].moment;
        return true;
    }
    if (action == ACTION_SELECT)
        return drawing->selected != TABLE_NO_ROW && toggle_details(drawing);
    bool for_cursor = metrics->window.has_cursor && action != ACTION_UP && action != ACTION_DOWN;
    return (for_cursor && plot_window_act(&metrics->window, action)) ||
           table_act(&metrics->table, &drawing->source, action, request) || plot_window_act(&metrics->window, action);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct drawing drawing;
    drawing_open(&drawing, state, data);
    bool taken = act_in(&drawing, action, request);
    drawing_close(&drawing);
    return taken;
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    (void)data;
    (void)request;
    table_typed(&((struct metrics *)state)->table, typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct metrics *metrics = state;
    struct drawing drawing;
    drawing_open(&drawing, metrics, data);
    table_click(&metrics->table, &drawing.source, x, y);
    if (rect_holds(metrics->chart, x, y))
        plot_window_point_at(&metrics->window,
                             plot_slot(x - metrics->chart.x, metrics->window.slots, metrics->chart.width));
    drawing_close(&drawing);
}

static const struct hint hints[] = {
    {ACTION_PICK},
    {ACTION_LEFT, ACTION_RIGHT, "inspect"},
    {ACTION_VARIANT, ACTION_NONE, "totals, advice"},
    {ACTION_FILTER},
    {ACTION_SELECT, ACTION_NONE, "details"},
    {ACTION_SORT},
    {ACTION_LOG_SCALE},
    {ACTION_ZOOM_IN},
    {0},
};

const struct view metrics_first_view = {"Metrics", hints, create, destroy, comes_first, draw, act, typed, click};
const struct view metrics_view = {"Metrics", hints, create, destroy, beside_benchmark, draw, act, typed, click};
