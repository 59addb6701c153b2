/* One container's resources over time, each a band under a ruler of the run's phases. */
#include "tui/views/resources.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "tui/views/resource_band.h"
#include "tui/widgets/plot.h"

#define SHORTEST_AXIS (30 * SECOND)
#define TICK_SPACING 14
#define LEAST_CHART 10
#define LEAST_SET_APART 7 /* rows of a band that can spare two for rules */

/* In the order shown, with each one's share of the rows that are left when all have one. */
static const struct {
    enum resource resource;
    int weight;
} order[RESOURCES] = {{RESOURCE_MEMORY, 7}, {RESOURCE_DISK, 4},  {RESOURCE_SHM, 1},   {RESOURCE_DEVICE_MEMORY, 6},
                      {RESOURCE_BUSY, 3},   {RESOURCE_POWER, 2}, {RESOURCE_CACHE, 2}, {RESOURCE_ERRORS, 0}};

struct resources_state {
    size_t history;
    bool chosen; /* the user has picked a pod or a resource, so an alert no longer does */
    enum resource selected;
    int zoom; /* how often the axis has been halved */
    nanos cursor;
    struct rect charts, areas[RESOURCES]; /* as last drawn */
    char argument[64];
};

struct shown {
    const struct resource_history *history;
    struct resource_band bands[RESOURCES];
    int weights[RESOURCES];
    int count, selected;
    struct time_axis axis;
    nanos first, last; /* of all that there is to show */
};

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct resources_state));
}

static bool available(const struct view_data *data)
{
    vec_each (history, &data->run->resources)
        for (enum resource resource = 0; resource < RESOURCES; resource++)
            if (resource_is_shown(data->run, history, resource))
                return true;
    return false;
}

static void follow_trouble(struct resources_state *state, const struct view_data *data, const resource_alerts *alerts)
{
    struct shortage shortage;
    if (data->summary->failed && run_shortage(data->run, &data->summary->diagnosis, &shortage)) {
        state->history = (size_t)(shortage.history - data->run->resources.items);
        state->selected = shortage.resource;
    } else if (alerts->count) {
        state->history = alerts->items[0].history;
        state->selected = alerts->items[0].resource;
    }
}

static void place_axis(struct shown *shown, const struct resources_state *state)
{
    nanos length = MAX_OF((shown->last - shown->first) >> state->zoom, SHORTEST_AXIS);
    nanos cursor = state->cursor ? MAX_OF(MIN_OF(state->cursor, shown->last), shown->first) : 0;
    /* Zoomed in, the axis turns a page at a time, so that the cursor moves and the charts stay. */
    nanos until = shown->last - (cursor ? MAX_OF(shown->last - cursor - 1, 0) / length * length : 0);
    nanos from = MAX_OF(until - length, shown->first);
    shown->axis = (struct time_axis){from, from + length, cursor};
}

/* False if there is nothing to show. */
static bool find_shown(struct shown *shown, struct resources_state *state, const struct view_data *data)
{
    const struct run *run = data->run;
    if (!run->resources.count)
        return false;
    resource_alerts alerts = run_resource_alerts(run);
    if (!state->chosen)
        follow_trouble(state, data, &alerts);
    state->history %= run->resources.count;
    *shown = (struct shown){&run->resources.items[state->history], .first = INT64_MAX};
    for (int at = 0; at < RESOURCES; at++) {
        enum resource resource = order[at].resource;
        struct resource_band band = {resource, resource_curve(run, shown->history, resource), shown->history};
        if (!resource_is_shown(run, shown->history, resource))
            continue;
        vec_each (alert, &alerts)
            band.alerted |= alert->history == state->history && alert->resource == resource;
        if (band.curve.points.count) {
            shown->first = MIN_OF(shown->first, band.curve.points.items[0].time);
            shown->last = MAX_OF(shown->last, vec_last(&band.curve.points)->time);
        }
        shown->selected = resource == state->selected ? shown->count : shown->selected;
        shown->weights[shown->count] = band.curve.points.count ? order[at].weight + 3 * band.alerted : 0;
        shown->bands[shown->count++] = band;
    }
    vec_free(&alerts);
    if (!shown->count)
        return false;
    shown->bands[shown->selected].selected = true;
    place_axis(shown, state);
    return true;
}

/* With little room, the selected band has all that is spare. Returns whether there are rules between the bands. */
static bool share_rows(const struct shown *shown, int rows, int *heights)
{
    bool ruled = rows >= 3 * shown->count;
    int spare = MAX_OF(rows - shown->count - (ruled ? shown->count - 1 : 0), 0), weights = 0;
    for (int at = 0; at < shown->count; at++)
        weights += shown->weights[at];
    int left = spare;
    for (int at = 0; at < shown->count; at++) {
        heights[at] = 1 + (ruled && weights ? spare * shown->weights[at] / weights : 0);
        left -= heights[at] - 1;
    }
    heights[ruled ? 0 : shown->selected] += left;
    return ruled;
}

static void draw_rule(struct canvas *canvas, struct rect row, int divider)
{
    canvas_fill(canvas, row, ROLE_BORDER, L'─');
    canvas_put(canvas, row.x - 1, row.y, ROLE_BORDER, L'├');
    canvas_put(canvas, divider, row.y, ROLE_BORDER, L'┼');
    canvas_put(canvas, row.x + row.width, row.y, ROLE_BORDER, L'┤');
}

static bool is_blank(const struct canvas *canvas, int x, int y)
{
    return canvas_at(canvas, x, y).character == ' ';
}

/* Names the phases along the top edge, and marks where each begins wherever the charts leave room. */
static void draw_phases(const struct run *run, const struct time_axis *axis, struct canvas *canvas, struct rect charts)
{
    for (size_t at = 0; at < run->phases.count; at++) {
        const struct phase *phase = &run->phases.items[at];
        int from = time_axis_column(axis, phase->time, charts.width);
        int until = at + 1 < run->phases.count ? time_axis_column(axis, phase[1].time, charts.width) : charts.width;
        struct rect edge = {charts.x + MAX_OF(from, 0), charts.y - 1, until - MAX_OF(from, 0), 1};
        if (!phase->time || edge.width <= 0)
            continue;
        if (from > 0) {
            canvas_add(canvas, &edge, ROLE_BORDER, "┬");
            for (int y = charts.y; y < charts.y + charts.height; y++)
                if (is_blank(canvas, charts.x + from, y) && is_blank(canvas, charts.x + from - 1, y) &&
                    is_blank(canvas, charts.x + from + 1, y))
                    canvas_put(canvas, charts.x + from, y, ROLE_BORDER, L'┊');
        }
        unsigned style = at + 1 == run->phases.count && !run_is_over(run) ? ROLE_ACCENT | STYLE_BOLD : ROLE_TITLE;
        if (edge.width >= canvas_measure(canvas, phase->label) + 2)
            plot_item(canvas, &edge, style, "%s", phase->label);
        else if (edge.width > 3)
            canvas_text(canvas, edge, ALIGN_LEFT, style, phase->label);
    }
}

static struct units_text since_start(const struct run *run, const struct shown *shown, nanos time)
{
    nanos start = run->first_time ? MIN_OF(run->first_time, shown->first) : shown->first;
    return units_duration(round((double)(time - start) / (double)SECOND));
}

static void draw_ticks(const struct run *run, const struct shown *shown, struct canvas *canvas, struct rect edge)
{
    static const int steps[] = {5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400};
    const struct time_axis *axis = &shown->axis;
    nanos start = run->first_time ? MIN_OF(run->first_time, shown->first) : shown->first;
    nanos least = (axis->until - axis->from) / edge.width * TICK_SPACING, step = steps[0] * SECOND;
    for (size_t at = 1; step < least; at++)
        step = at < COUNT_OF(steps) ? steps[at] * SECOND : 2 * step;
    struct rect rest = edge;
    for (nanos time = start + (axis->from - start + step - 1) / step * step; time <= axis->until; time += step)
        plot_tick(canvas, &rest, edge.x + time_axis_column(axis, time, edge.width), since_start(run, shown, time).text);
}

static void draw_captions(const struct resources_state *state, const struct view_data *data, const struct shown *shown,
                          struct canvas *canvas, struct rect panel)
{
    struct rect top = {panel.x, panel.y - 1, panel.width, 1},
                bottom = {panel.x, panel.y + panel.height, panel.width, 1};
    const char *pod = resource_pod(data->run, shown->history);
    if (pod)
        canvas_add(canvas, &top, ROLE_TITLE, " %zu/%zu %s ", state->history + 1, data->run->resources.count, pod);
    if (shown->axis.cursor)
        plot_item(canvas, &bottom, ROLE_CURSOR, "● at %s", since_start(data->run, shown, shown->axis.cursor).text);
    else if (shown->history->driver)
        plot_item(canvas, &bottom, ROLE_DIM, "driver %s", shown->history->driver);
}

static void draw(void *context, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct resources_state *state = context;
    struct shown shown;
    int heights[RESOURCES] = {0};
    if (!find_shown(&shown, state, data)) {
        canvas_message(canvas, area, "No samples yet", "The tap takes them while it is attached to a running pod.");
        return;
    }
    struct rect inside = canvas_box(canvas, area, NULL), charts = inside;
    struct rect panel = rect_take_left(&charts, inside.width >= 130 ? 48 : inside.width >= 96 ? 34 : 28);
    struct rect divider = rect_take_left(&charts, 1);
    if (charts.width < LEAST_CHART || rect_empty(inside))
        return;
    canvas_fill(canvas, divider, ROLE_BORDER, L'│');
    canvas_put(canvas, divider.x, area.y, ROLE_BORDER, L'┬');
    canvas_put(canvas, divider.x, area.y + area.height - 1, ROLE_BORDER, L'┴');
    bool ruled = share_rows(&shown, inside.height, heights);
    memset(state->areas, 0, sizeof state->areas);
    for (int at = MAX_OF(shown.selected + 1 - inside.height, 0); at < shown.count && inside.height; at++) {
        struct rect row = rect_take_top(&inside, heights[at]);
        bool set_apart = !ruled && heights[at] >= LEAST_SET_APART;
        if (set_apart && at)
            draw_rule(canvas, rect_take_top(&row, 1), divider.x);
        if (set_apart && inside.height)
            draw_rule(canvas, rect_take_bottom(&row, 1), divider.x);
        state->areas[shown.bands[at].resource] = row;
        resource_band_draw(&shown.bands[at], &shown.axis, canvas,
                           (struct rect){panel.x + 1, row.y, panel.width - 2, row.height},
                           (struct rect){charts.x, row.y, charts.width, row.height});
        if (ruled && inside.height)
            draw_rule(canvas, rect_take_top(&inside, 1), divider.x);
    }
    draw_phases(data->run, &shown.axis, canvas, charts);
    draw_ticks(data->run, &shown, canvas, (struct rect){charts.x, charts.y + charts.height, charts.width, 1});
    draw_captions(state, data, &shown, canvas, panel);
    if (shown.axis.cursor)
        canvas_fill(canvas,
                    (struct rect){charts.x + time_axis_column(&shown.axis, shown.axis.cursor, charts.width), charts.y,
                                  1, charts.height},
                    ROLE_CURSOR, L'│');
    state->charts = charts;
}

static void move_cursor(struct resources_state *state, const struct shown *shown, int columns)
{
    nanos column = (shown->axis.until - shown->axis.from) / MAX_OF(state->charts.width, LEAST_CHART);
    state->cursor = shown->axis.cursor ? MAX_OF(shown->axis.cursor + columns * column, shown->first) : shown->last;
}

static void open_shares(struct resources_state *state, const struct shown *shown, struct request *request)
{
    const struct resource_band *band = &shown->bands[shown->selected];
    if (!band->curve.breakdowns.count) {
        request->notice = "There is no more detail of this one.";
        return;
    }
    snprintf(state->argument, sizeof state->argument, "%zu %d %" PRId64, state->history, (int)band->resource,
             shown->axis.cursor);
    request->push = &resource_shares_view;
    request->argument = state->argument;
    request->title = resource_infos[band->resource].name;
}

static bool act(void *context, const struct view_data *data, enum action action, struct request *request)
{
    enum { PAGE_COLUMNS = 10 };
    struct resources_state *state = context;
    struct shown shown;
    if (!find_shown(&shown, state, data))
        return false;
    switch (action) {
    case ACTION_UP:
    case ACTION_DOWN:
        shown.selected = MIN_OF(MAX_OF(shown.selected + (action == ACTION_UP ? -1 : 1), 0), shown.count - 1);
        state->selected = shown.bands[shown.selected].resource;
        break;
    case ACTION_LEFT:
    case ACTION_RIGHT:
        move_cursor(state, &shown, action == ACTION_LEFT ? -1 : 1);
        break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        move_cursor(state, &shown, action == ACTION_PAGE_UP ? -PAGE_COLUMNS : PAGE_COLUMNS);
        break;
    case ACTION_FIRST:
    case ACTION_LAST:
        state->cursor = action == ACTION_FIRST ? shown.first : shown.last;
        break;
    case ACTION_ZOOM_IN:
        state->zoom += shown.axis.until - shown.axis.from > SHORTEST_AXIS;
        break;
    case ACTION_ZOOM_OUT:
        state->zoom -= state->zoom > 0;
        break;
    case ACTION_VARIANT:
        state->history++;
        request->notice = data->run->resources.count > 1 ? NULL : "This run has samples of one pod only.";
        break;
    case ACTION_SELECT:
        open_shares(state, &shown, request);
        break;
    case ACTION_BACK:
        if (!state->cursor && !state->zoom)
            return false;
        state->cursor = state->zoom = 0;
        break;
    default:
        return false;
    }
    state->chosen = true;
    return true;
}

static void click(void *context, const struct view_data *data, int x, int y)
{
    struct resources_state *state = context;
    struct shown shown;
    if (!find_shown(&shown, state, data))
        return;
    state->chosen = true;
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        state->selected = rect_holds(state->areas[resource], x, y) ? resource : state->selected;
    if (rect_holds(state->charts, x, y))
        state->cursor = shown.axis.from + (shown.axis.until - shown.axis.from) / state->charts.width / 2 *
                                              (2 * (x - state->charts.x) + 1);
}

static const struct hint hints[] = {{ACTION_UP, ACTION_DOWN, "resource"}, {ACTION_LEFT, ACTION_RIGHT},
                                    {ACTION_SELECT, .label = "details"},  {ACTION_ZOOM_IN, ACTION_ZOOM_OUT},
                                    {ACTION_VARIANT, .label = "pod"},     {0}};

const struct view resources_view = {"Resources", hints, create, free, available, draw, act, .click = click};
