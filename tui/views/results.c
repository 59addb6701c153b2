/* The first view of a benchmark that prints RESULT lines: a row for each set-up. */
#include "report/training_tables.h"
#include "tui/views/layout.h"
#include "tui/views/live_kind.h"
#include "tui/views/phase_strip.h"
#include "tui/widgets/table.h"

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct table));
}

static void destroy(void *state)
{
    table_free(state);
    free(state);
}

/* The caller frees rows->results.rows. */
static struct table_source open_source(const struct view_data *data, struct result_table *rows)
{
    rows->results = run_results(data->run);
    struct table_source source = result_source(rows);
    source.revision = data->revision;
    return source;
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct result_table rows;
    struct table_source source = open_source(data, &rows);
    struct live_layout layout = layout_live(area, phase_strip_width(data, canvas), 0);
    phase_strip_draw(data, NO_PASS, canvas, layout.phases);
    rect_take_top(&area, layout.caption.y - area.y);
    if (source.rows)
        table_draw(state, &source, canvas, area);
    else
        canvas_message(canvas, area, "No result yet", NULL);
    vec_free(&rows.results.rows);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct result_table rows;
    struct table_source source = open_source(data, &rows);
    size_t selected = table_selected(state, &source);
    bool opens = action == ACTION_SELECT && selected != TABLE_NO_ROW;
    if (opens)
        request->show_line = rows.results.rows.items[selected].moment;
    bool acted = opens || table_act(state, &source, action, request);
    vec_free(&rows.results.rows);
    return acted;
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    (void)data;
    (void)request;
    table_typed(state, typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct result_table rows;
    struct table_source source = open_source(data, &rows);
    table_click(state, &source, x, y);
    vec_free(&rows.results.rows);
}

static bool available(const struct view_data *data)
{
    return live_kind(data) == LIVE_RESULTS;
}

static const struct hint hints[] = {
    {ACTION_SORT}, {ACTION_FILTER}, {ACTION_SELECT, ACTION_NONE, "line"}, {ACTION_BASELINE}, {0},
};

const struct view results_view = {"Results", hints, create, destroy, available, draw, act, typed, click};
