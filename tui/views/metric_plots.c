#include "tui/views/metric_plots.h"

#include "tui/views/layout.h"
#include "tui/widgets/plot.h"

#define MOST_SLOTS 32768
#define TICK_SPACING 10
#define NO_POINT ((size_t)-1)

unsigned metric_plots_style(int which)
{
    static const unsigned styles[METRIC_PLOTS] = {ROLE_DIT, ROLE_FPS, ROLE_VAE, ROLE_MEDIAN};
    return styles[which];
}

const struct metric *metric_plots_lead(const struct metric_plots *plots)
{
    const struct metric *lead = NULL;
    for (int i = 0; i < plots->count; i++)
        if (!lead || plots->metrics[i]->points.count > lead->points.count)
            lead = plots->metrics[i];
    return lead;
}

void metric_plots_place(const struct metric_plots *plots, struct plot_window *window, bool growing)
{
    const struct metric *lead = metric_plots_lead(plots);
    size_t count = lead ? lead->points.count : 0;
    plot_window_place(window, count, growing ? 0 : count, MOST_SLOTS);
}

static size_t nearest_point(const struct metric *metric, moment when)
{
    size_t after = RUN_COUNT_UNTIL(&metric->points, when);
    const struct point *points = metric->points.items;
    if (after == metric->points.count || (after && when - points[after - 1].moment <= points[after].moment - when))
        return after - 1;
    return after;
}

/* For each slot, the index of the series' point there. Series of one length are taken to be logged together. */
static size_t *place_points(const struct metric *metric, const struct metric *lead, const struct plot_window *window)
{
    size_t *indexes = mem_array(window->slots, sizeof *indexes), count = metric->points.count;
    bool together = count == lead->points.count;
    for (size_t slot = 0; slot < window->slots; slot++)
        indexes[slot] = together && window->first + slot < count ? window->first + slot : NO_POINT;
    size_t start = window->first ? RUN_COUNT_UNTIL(&metric->points, lead->points.items[window->first - 1].moment) : 0;
    for (size_t i = start; !together && i < count; i++) {
        size_t place = nearest_point(lead, metric->points.items[i].moment);
        if (place >= window->first + window->slots)
            break;
        if (place >= window->first)
            indexes[place - window->first] = i;
    }
    return indexes;
}

/* `metric` may be NULL, or too short. */
static double *read_values(const struct metric *metric, enum metric_reading reading, const size_t *indexes,
                           struct plot *plot)
{
    double *values = mem_array(plot->slots, sizeof *values);
    for (size_t slot = 0; slot < plot->slots; slot++) {
        double value =
            metric && indexes[slot] < metric->points.count ? metric_value(metric, indexes[slot], reading) : NAN;
        values[slot] = isfinite(value) ? value : NAN;
        extent_add(&plot->extent, plot->log && value <= 0 ? NAN : value);
    }
    return values;
}

static void draw_title(const struct metric_plots *plots, const struct metric *metric, const struct plot *plot,
                       const size_t *indexes, struct canvas *canvas, struct rect *edge)
{
    bool cursor = plot->cursor != PLOT_NO_CURSOR;
    size_t slot = cursor ? plot->cursor : plot->slots - 1;
    while (slot && indexes[slot] == NO_POINT)
        slot--;
    struct rect name = rect_take_left(edge, MIN_OF(canvas_measure(canvas, metric->name) + 2, edge->width * 2 / 3));
    canvas_printf(canvas, name, ALIGN_LEFT, plot->style | STYLE_BOLD, " %s ", metric->name);
    if (*metric->unit || metric->cumulative)
        plot_item(canvas, edge, ROLE_DIM, "%s%s%s", metric->unit, *metric->unit && metric->cumulative ? " " : "",
                  !metric->cumulative                   ? ""
                  : plots->reading == METRIC_PER_REPORT ? "per report"
                                                        : "in all");
    if (indexes[slot] == NO_POINT)
        return;
    plot_item(canvas, edge, cursor ? ROLE_CURSOR | STYLE_BOLD : ROLE_TEXT, "%s %s", cursor ? "●" : "last",
              isnan(plot->line[slot]) ? "not a number" : metric_format(metric, plot->line[slot]).text);
    if (cursor)
        plot_item(canvas, edge, ROLE_DIM, "point %zu", indexes[slot] + 1);
    const struct plot_curve *baseline = &plot->curves[0];
    if (!isnan(baseline->values[slot]))
        plot_item(canvas, edge, ROLE_BASELINE, "%s baseline %s", plot_stroke_sample(baseline->stroke),
                  metric_format(metric, baseline->values[slot]).text);
}

static void draw_plot(const struct metric_plots *plots, int which, const struct plot_window *window,
                      struct canvas *canvas, struct rect area)
{
    const struct metric *metric = plots->metrics[which], *lead = metric_plots_lead(plots);
    const struct metric *base = plots->baseline ? metrics_find(plots->baseline, metric->group, metric->name) : NULL;
    size_t *indexes = place_points(metric, lead, window);
    struct plot plot = {.slots = window->slots,
                        .sparse = metric->points.count < lead->points.count,
                        .style = metric_plots_style(which),
                        .extent = EXTENT_EMPTY,
                        .log = window->log,
                        .cursor = plot_window_cursor(window)};
    double *line = read_values(metric, plots->reading, indexes, &plot);
    double *overlay = read_values(base, plots->reading, indexes, &plot);
    plot.line = line;
    plot.curves[0] = (struct plot_curve){overlay, STROKE_DASHED, ROLE_BASELINE};
    plot_draw(&plot, canvas, area, which > 0);
    struct rect edge = plot_parts(area).top;
    draw_title(plots, metric, &plot, indexes, canvas, &edge);
    if (plot.log)
        plot_note(canvas, &edge, ROLE_DIM, "log scale");
    free(line);
    free(overlay);
    free(indexes);
}

static void draw_axis(const struct plot_window *window, struct canvas *canvas, struct rect edge)
{
    struct rect rest = edge;
    size_t every = (size_t)plot_round_count((double)(TICK_SPACING * window->slots) / MAX_OF(edge.width, 1));
    size_t end = MIN_OF(window->first + window->slots, window->count);
    for (size_t number = window->first + 1; number <= end; number += every - number % every) {
        char *label = mem_printf("%s%zu", number == window->first + 1 ? "point " : "", number);
        plot_tick(canvas, &rest, edge.x + plot_column(number - 1 - window->first, window->slots, edge.width), label);
        free(label);
    }
}

void metric_plots_draw(const struct metric_plots *plots, const struct plot_window *window, struct canvas *canvas,
                       struct rect area)
{
    static const int weights[METRIC_PLOTS] = {1, 1, 1, 1};
    struct rect areas[METRIC_PLOTS], axis = {0};
    layout_stack(area, weights, plots->count, areas);
    for (int i = 0; i < plots->count && window->count; i++)
        if (!rect_empty(plot_parts(areas[i]).inside)) {
            draw_plot(plots, i, window, canvas, areas[i]);
            axis = plot_parts(areas[i]).bottom;
        }
    draw_axis(window, canvas, axis);
}
