/* The Trace view: the Chrome trace in a run directory, loaded in slices from the first time that it is shown. */
#include <limits.h>
#include <math.h>

#include "tui/views/layout.h"
#include "tui/views/trace_tables.h"
#include "tui/views/views.h"

#define PROGRESS_EVERY (100 * MILLISECOND)

struct tracing {
    const struct view_host *host;
    char *path; /* NULL until loading begins */
    struct trace_loader *loader;
    struct timer timer;
    nanos redrawn_at;
    struct error error;

    struct trace *trace;
    trace_scopes scopes;
    struct table scope_table, op_table;
    size_t scope;   /* whose operations are shown */
    bool in_scopes; /* which table the keys act on */
};

static const char *directory_of(const struct view_data *data)
{
    return data->session ? data->session->identity.directory : NULL;
}

/* This is asked for every frame, without the view's state, and must not walk the directory each time. */
static bool available(const struct view_data *data)
{
    static char searched[PATH_MAX];
    static bool found;
    const char *directory = directory_of(data);
    if (directory && !text_equal(directory, searched)) {
        char *path = trace_find(directory);
        found = path;
        free(path);
        snprintf(searched, sizeof searched, "%s", directory);
    }
    return directory && found;
}

static void *create(const struct view_host *host)
{
    struct tracing *view = mem_alloc(sizeof *view);
    view->host = host;
    view->op_table.sorted = true;
    return view;
}

static void destroy(void *state)
{
    struct tracing *view = state;
    timer_stop(&view->timer);
    trace_loader_close(view->loader);
    trace_scopes_free(&view->scopes);
    if (view->trace)
        trace_free(view->trace);
    table_free(&view->scope_table);
    table_free(&view->op_table);
    free(view->path);
    free(view);
}

static void load_some(void *context)
{
    struct tracing *view = context;
    enum trace_step step = trace_loader_step(view->loader, &view->error);
    if (step == TRACE_DONE) {
        view->trace = trace_loader_take(view->loader);
        view->scopes = trace_scopes_of(view->trace);
    }
    if (step == TRACE_MORE) {
        timer_start(&view->timer, view->host->loop, 0, load_some, view);
    } else {
        trace_loader_close(view->loader);
        view->loader = NULL;
    }
    if (step != TRACE_MORE || clock_steady() - view->redrawn_at >= PROGRESS_EVERY) {
        view->redrawn_at = clock_steady();
        view->host->redraw(view->host->context);
    }
}

static void start_loading(struct tracing *view, const char *directory)
{
    view->path = directory ? trace_find(directory) : NULL;
    view->loader = view->path ? trace_loader_open(view->path, &view->error) : NULL;
    if (view->loader)
        timer_start(&view->timer, view->host->loop, 0, load_some, view);
}

static const char *file_name(const struct tracing *view)
{
    const char *slash = strrchr(view->path, '/');
    return slash ? slash + 1 : view->path;
}

static void draw_loading(const struct tracing *view, struct canvas *canvas, struct rect area)
{
    struct trace_progress progress = trace_loader_progress(view->loader);
    struct rect box = rect_centre(area, MIN_OF(area.width - 4, 60), 5);
    canvas_printf(canvas, box, ALIGN_CENTRE, ROLE_TITLE, "Loading %s", file_name(view));
    canvas_progress(canvas, rect_row(box, 2), ROLE_ACCENT, progress.fraction);
    canvas_printf(canvas, rect_row(box, 4), ALIGN_CENTRE, ROLE_DIM, "%s: %s%%, %s, %.0f events", progress.stage,
                  units_number(floor(progress.fraction * 100), 0).text, units_bytes((double)progress.bytes).text,
                  (double)progress.events);
}

static struct table_source ops_of(struct tracing *view)
{
    struct table_source scopes = trace_scope_table(&view->scopes);
    size_t scope = table_selected(&view->scope_table, &scopes);
    if (scope != TABLE_NO_ROW && scope != view->scope) {
        view->scope = scope;
        view->op_table.selected = 0;
    }
    return trace_op_table(&view->scopes, view->scope);
}

static void draw_heading(const struct tracing *view, struct canvas *canvas, struct rect *area)
{
    const struct trace *trace = view->trace;
    struct rect line = rect_take_top(area, area->height > 6);
    canvas_add(canvas, &line, ROLE_TITLE, "%s", file_name(view));
    canvas_add(canvas, &line, ROLE_DIM, "  %.0f spans on %zu thread%s in %s", (double)trace->spans, trace->tracks.count,
               trace->tracks.count == 1 ? "" : "s", trace_time_text(trace->span_us).text);
    vec_each (warning, &trace->warnings)
        canvas_printf(canvas, rect_take_top(area, area->height > 8), ALIGN_LEFT, ROLE_WARN, "! %s", warning->message);
}

static void draw_caption(struct table *table, const struct table_source *source, const char *noun, const char *of,
                         struct canvas *canvas, struct rect *area)
{
    struct rect line = rect_take_top(area, area->height > 3);
    struct buf text = {0};
    table_describe(table, source, noun, &text);
    canvas_add(canvas, &line, table->unfocused ? ROLE_DIM : ROLE_ACCENT, "%s%s%s ", buf_text(&text), *of ? ", in " : "",
               of);
    canvas_fill(canvas, line, ROLE_BORDER, L'─');
    buf_free(&text);
}

static void draw_tables(struct tracing *view, struct canvas *canvas, struct rect area)
{
    struct table_source scopes = trace_scope_table(&view->scopes), ops = ops_of(view);
    draw_heading(view, canvas, &area);
    struct scope_layout layout = layout_trace(area, (int)view->scopes.count, view->in_scopes);
    view->scope_table.unfocused = !view->in_scopes;
    view->op_table.unfocused = view->in_scopes;
    draw_caption(&view->scope_table, &scopes, "totals by process and thread", "", canvas, &layout.scopes);
    table_draw(&view->scope_table, &scopes, canvas, layout.scopes);
    draw_caption(&view->op_table, &ops, "operations", view->scopes.items[view->scope].name, canvas, &layout.ops);
    table_draw(&view->op_table, &ops, canvas, layout.ops);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct tracing *view = state;
    if (!view->path)
        start_loading(view, directory_of(data));
    if (view->loader)
        draw_loading(view, canvas, area);
    else if (view->trace)
        draw_tables(view, canvas, area);
    else if (view->path)
        canvas_message(canvas, area, "The trace could not be read", view->error.message);
    else
        canvas_message(canvas, area, "No trace here", "rftop pull --all fetches the run's trace.json.gz too.");
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct tracing *view = state;
    (void)data;
    if (!view->trace)
        return false;
    if (action == ACTION_VARIANT || (action == ACTION_SELECT && view->in_scopes)) {
        view->in_scopes = !view->in_scopes;
        return true;
    }
    struct table_source source = view->in_scopes ? trace_scope_table(&view->scopes) : ops_of(view);
    if (table_act(view->in_scopes ? &view->scope_table : &view->op_table, &source, action, request))
        return true;
    if (action == ACTION_SELECT) {
        size_t row = table_selected(&view->op_table, &source);
        request->notice = row == TABLE_NO_ROW ? NULL : view->scopes.items[view->scope].ops->items[row].name;
        return request->notice;
    }
    if (action != ACTION_BACK || !view->scope)
        return false;
    source = trace_scope_table(&view->scopes);
    table_typed(&view->scope_table, TYPING_CANCELLED, NULL);
    table_select(&view->scope_table, &source, 0);
    return true;
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    struct tracing *view = state;
    (void)data;
    (void)request;
    table_typed(view->in_scopes ? &view->scope_table : &view->op_table, typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct tracing *view = state;
    (void)data;
    if (!view->trace)
        return;
    struct table_source scopes = trace_scope_table(&view->scopes), ops = ops_of(view);
    view->in_scopes = rect_holds(view->scope_table.area, x, y);
    table_click(&view->scope_table, &scopes, x, y);
    table_click(&view->op_table, &ops, x, y);
}

static const struct hint hints[] = {
    {ACTION_VARIANT, ACTION_NONE, "threads"}, {ACTION_SORT}, {ACTION_FILTER}, {ACTION_SELECT}, {ACTION_REVERSE}, {0},
};

const struct view trace_view = {"Trace", hints, create, destroy, available, draw, act, typed, click};
