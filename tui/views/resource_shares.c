/* What one resource's use consisted of at one time: processes, folders, cores or counters. */
#include "report/share_table.h"
#include "tui/views/resources.h"
#include "tui/widgets/table.h"

struct shares_state {
    size_t history;
    enum resource resource;
    nanos time; /* or 0 */
    struct table table;
    struct share_table shares;
};

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct shares_state));
}

static void destroy(void *context)
{
    table_free(&((struct shares_state *)context)->table);
    free(context);
}

static void enter(void *context, const char *argument)
{
    struct shares_state *state = context;
    char *rest;
    state->history = strtoul(argument, &rest, 10);
    state->resource = (enum resource)(strtoul(rest, &rest, 10) % RESOURCES);
    state->time = strtoll(rest, NULL, 10);
    state->table = (struct table){.sorted = state->resource == RESOURCE_ERRORS, .sort_column = SHARE_VALUE};
}

static struct table_source source_of(struct shares_state *state, const struct run *run)
{
    struct curve curve = {0};
    if (state->history < run->resources.count)
        curve = resource_curve(run, &run->resources.items[state->history], state->resource);
    state->shares =
        (struct share_table){state->resource, curve_breakdown_at(&curve, state->time ? state->time : INT64_MAX)};
    return share_source(&state->shares);
}

static void draw(void *context, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct shares_state *state = context;
    struct table_source source = source_of(state, data->run);
    struct buf caption = {0};
    if (!state->shares.breakdown) {
        canvas_message(canvas, area, "No sample by this time", NULL);
        return;
    }
    table_describe(&state->table, &source, "rows", &caption);
    canvas_printf(canvas, rect_take_top(&area, 1), ALIGN_LEFT, ROLE_DIM, "%s, sampled at %s", buf_text(&caption),
                  timestamp_format_seconds(state->shares.breakdown->time).text);
    table_draw(&state->table, &source, canvas, area);
    buf_free(&caption);
}

static bool act(void *context, const struct view_data *data, enum action action, struct request *request)
{
    struct shares_state *state = context;
    struct table_source source = source_of(state, data->run);
    return table_act(&state->table, &source, action, request);
}

static void typed(void *context, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    (void)data;
    (void)request;
    table_typed(&((struct shares_state *)context)->table, typing, text);
}

static void click(void *context, const struct view_data *data, int x, int y)
{
    struct shares_state *state = context;
    struct table_source source = source_of(state, data->run);
    table_click(&state->table, &source, x, y);
}

static const struct hint hints[] = {{ACTION_UP, ACTION_DOWN}, {ACTION_SORT}, {ACTION_FILTER}, {0}};

const struct view resource_shares_view = {"Details", hints, create, destroy, NULL, draw, act, typed, click, enter};
