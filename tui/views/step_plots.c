#include "tui/views/step_plots.h"

#include <math.h>

#include "analysis/metrics.h"
#include "tui/views/layout.h"
#include "tui/views/metric_plots.h"
#include "tui/widgets/plot.h"

#define SLOTS_A_COLUMN 4
#define TICK_SPACING 12
#define MOST_OUT_OF_STEP 64 /* how far a rank's line may be from the one that first gave its step */
#define COMPILE_FACTOR 4    /* a step that takes this many times the median is left off the scale */

/* The values of a plot's slots. Where a slot has several steps, neighbours hold their lowest and highest. */
struct bins {
    const struct plot_window *window;
    size_t slots;
    double *raw, *smooth, *weights;
    size_t slot, first_index, end_index; /* that was last added to, and steps that fall in it */
};

static struct bins bins_new(const struct plot_window *window, size_t slots)
{
    struct bins bins = {window, slots, mem_array(slots, sizeof(double)), mem_array(slots, sizeof(double)),
                        mem_array(slots, sizeof(double))};
    for (size_t slot = 0; slot < slots; slot++)
        bins.raw[slot] = bins.smooth[slot] = NAN;
    return bins;
}

static void bins_free(struct bins *bins)
{
    free(bins->raw);
    free(bins->smooth);
    free(bins->weights);
}

static size_t slot_of(const struct plot_window *window, size_t slots, size_t index)
{
    return (index - window->first) * slots / window->slots;
}

static void bins_add(struct bins *bins, size_t index, double raw, double smooth)
{
    if (index < bins->first_index || index >= bins->end_index) { /* most points share the last one's slot */
        size_t steps = bins->window->slots;
        bins->slot = slot_of(bins->window, bins->slots, index);
        bins->first_index = index;
        bins->end_index = bins->window->first + ((bins->slot + 1) * steps + bins->slots - 1) / bins->slots;
    }
    size_t slot = bins->slot, low = slot & ~(size_t)1;
    if (bins->slots < bins->window->slots && low + 1 < bins->slots) {
        bins->raw[low] = raw > bins->raw[low] ? bins->raw[low] : raw;
        bins->raw[low + 1] = raw < bins->raw[low + 1] ? bins->raw[low + 1] : raw;
    } else {
        bins->raw[slot] = raw;
    }
    bins->smooth[slot] = smooth + (bins->weights[slot]++ > 0 ? bins->smooth[slot] : 0);
}

/* The mean of the last `length` values. */
struct smoother {
    double values[METRIC_MOST_SMOOTHED], sum;
    size_t length, count, next;
};

static double smooth(struct smoother *smoother, double value)
{
    smoother->sum += value - smoother->values[smoother->next];
    smoother->values[smoother->next] = value;
    smoother->count = MIN_OF(smoother->count + 1, smoother->length);
    if (++smoother->next == smoother->length) { /* afresh, so that one huge value does not spoil every later sum */
        smoother->sum = 0;
        for (; smoother->next; smoother->next--)
            smoother->sum += smoother->values[smoother->next - 1];
    }
    return smoother->sum / (double)smoother->count;
}

/* Moves from a step near the wanted one to it, or to the last before it. */
static size_t find_step(const struct training *training, size_t index, double number, size_t reach)
{
    const struct training_step *steps = training->steps.items;
    for (size_t left = reach; left && index + 1 < training->steps.count && steps[index + 1].number <= number &&
                              steps[index + 1].number > steps[index].number;
         left--)
        index++;
    for (size_t left = reach;
         left && index && steps[index].number > number && steps[index - 1].number < steps[index].number; left--)
        index--;
    return index;
}

/* A run's own points are placed by when they came, since training may start again at an earlier step. A baseline's go
 * by their step's number. */
static void fill(struct bins *bins, const struct run *run, const struct metric *metric, bool own)
{
    const struct training *training = &run->training;
    const struct training_step *steps = training->steps.items;
    struct smoother smoother = {.length = metric_smoothing(metric, metric->points.count)};
    size_t index = 0, end = bins->window->first + bins->window->slots;
    vec_each (point, &metric->points) {
        if (!isfinite(point->value))
            continue;
        double level = smooth(&smoother, point->value);
        while (own && index + 1 < training->steps.count && steps[index + 1].moment <= point->moment)
            index++;
        size_t place = steps[index].number == point->step
                           ? index
                           : find_step(training, index, point->step, own ? MOST_OUT_OF_STEP : SIZE_MAX);
        index = own ? index : place;
        bool is_beyond = !own && (point->step < steps[0].number || point->step > vec_last(&training->steps)->number);
        if (place >= bins->window->first && place < end && !is_beyond)
            bins_add(bins, place, point->value, level);
    }
    for (size_t slot = 0; slot < bins->slots; slot++)
        bins->smooth[slot] /= fmax(bins->weights[slot], 1);
}

static size_t last_filled(const double *values, size_t slot)
{
    while (slot && isnan(values[slot]))
        slot--;
    return slot;
}

/* The point of the cursor's step, or the last one before it. */
static const struct point *point_at_cursor(const struct step_plots *plots, const struct metric *metric)
{
    const struct training_step *step = &plots->run->training.steps.items[plots->window->cursor];
    size_t count = metric_points_until(metric, step->moment, step->number);
    return count ? &metric->points.items[count - 1] : NULL;
}

static void draw_title(const struct step_plots *plots, const struct metric *metric, const struct plot *plot,
                       struct canvas *canvas, struct rect edge)
{
    const struct point *turned = training_turned_non_finite(plots->run, metric);
    const struct point *point = plots->window->has_cursor ? point_at_cursor(plots, metric) : NULL;
    struct metric_label label = metric_label(metric);
    struct rect name = rect_take_left(&edge, MIN_OF(canvas_measure(canvas, label.text) + 2, edge.width * 2 / 3));
    size_t samples, slot = plots->window->has_cursor ? plot->cursor : plot->slots - 1;
    double level = metric_level(metric, metric->points.count, &samples);
    canvas_printf(canvas, name, ALIGN_LEFT, plot->style | STYLE_BOLD, " %s ", label.text);
    if (point)
        plot_item(canvas, &edge, ROLE_CURSOR | STYLE_BOLD, "● %s at %.0f",
                  isfinite(point->value) ? metric_format(metric, point->value).text : "not finite", point->step);
    else if (turned)
        plot_item(canvas, &edge, ROLE_BAD | STYLE_BOLD, "not finite since step %.0f", turned->step);
    else if (!plots->window->has_cursor)
        plot_item(canvas, &edge, ROLE_TEXT, "%s%s %s", samples > 1 ? plot_stroke_sample(STROKE_HEAVY) : "",
                  samples > 1 ? " smoothed" : "last", metric_format(metric, level).text);
    const double *baseline = plot->curves[1].values;
    if (!isnan(baseline[last_filled(baseline, slot)]))
        plot_item(canvas, &edge, ROLE_BASELINE, "%s baseline %s", plot_stroke_sample(STROKE_DASHED),
                  metric_format(metric, baseline[last_filled(baseline, slot)]).text);
    if (plot->log)
        plot_note(canvas, &edge, ROLE_DIM, "log scale");
}

static void draw_plot(const struct step_plots *plots, int which, struct canvas *canvas, struct rect area)
{
    const struct metric *metric = plots->metrics[which];
    const struct metric *base = plots->baseline ? metrics_counterpart(plots->baseline, metric) : NULL;
    const struct plot_window *window = plots->window;
    size_t slots = MIN_OF(window->slots, (size_t)plot_parts(area).inside.width * SLOTS_A_COLUMN);
    struct bins own = bins_new(window, slots), other = bins_new(window, slots);
    fill(&own, plots->run, metric, true);
    if (base)
        fill(&other, plots->run, base, false);
    bool smoothed = metric_smoothing(metric, metric->points.count) > 1;
    struct plot plot = {.slots = slots,
                        .line = own.raw,
                        .curves = {{smoothed ? own.smooth : NULL, STROKE_HEAVY, ROLE_MEDIAN},
                                   {other.smooth, STROKE_DASHED, ROLE_BASELINE}},
                        .sparse = true,
                        .style = metric_plots_style(which % (METRIC_PLOTS - 1)),
                        .extent = EXTENT_EMPTY,
                        .log = window->log,
                        .cursor = window->has_cursor ? slot_of(window, slots, window->cursor) : PLOT_NO_CURSOR};
    double most = metric == training_step_times(plots->run) && !window->log
                      ? COMPILE_FACTOR * training_seconds_a_step(plots->run)
                      : NAN;
    for (size_t slot = 0; slot < slots; slot++) {
        const double values[] = {own.raw[slot], own.smooth[slot], other.smooth[slot]};
        for (size_t at = 0; at < COUNT_OF(values); at++)
            extent_add(&plot.extent, (plot.log && values[at] <= 0) || values[at] > most ? NAN : values[at]);
    }
    plot_draw(&plot, canvas, area, which > 0);
    draw_title(plots, metric, &plot, canvas, plot_parts(area).top);
    bins_free(&own);
    bins_free(&other);
}

static int column_of(const struct plot_window *window, size_t index, struct rect edge)
{
    return edge.x + plot_column(index - window->first, window->slots, edge.width);
}

static void draw_axis(const struct step_plots *plots, struct canvas *canvas, struct rect edge)
{
    const struct plot_window *window = plots->window;
    const struct training_step *steps = plots->run->training.steps.items;
    size_t end = MIN_OF(window->first + window->slots, window->count);
    double stride = end - window->first > 1 ? fabs(steps[end - 1].number - steps[end - 2].number) : 1;
    double every =
        (double)plot_round_count(fmax(stride, 1) * (double)(TICK_SPACING * window->slots) / MAX_OF(edge.width, 1));
    struct rect rest = edge;
    for (size_t at = window->first; at < end; at++) {
        char label[40];
        if (at > window->first && floor(steps[at].number / every) == floor(steps[at - 1].number / every))
            continue;
        snprintf(label, sizeof label, "%s%.0f", at == window->first ? "step " : "", steps[at].number);
        plot_tick(canvas, &rest, column_of(window, at, edge), label);
    }
}

static void mark_checkpoint(const struct step_plots *plots, const struct checkpoint *checkpoint, struct canvas *canvas,
                            struct rect row)
{
    const struct training *training = &plots->run->training;
    size_t count = RUN_COUNT_UNTIL(&training->steps, checkpoint->moment);
    size_t index = find_step(training, count - (count > 0), checkpoint->step, MOST_OUT_OF_STEP);
    bool best = checkpoint == plots->checkpoints->best && plots->checkpoints->all.count > 1;
    if (index >= plots->window->first && index < plots->window->first + plots->window->slots)
        canvas_put(canvas, column_of(plots->window, index, row), row.y, best ? ROLE_GOOD | STYLE_BOLD : ROLE_ACCENT,
                   best ? L'●' : L'▲');
}

struct rect step_plots_draw(const struct step_plots *plots, struct canvas *canvas, struct rect area)
{
    static const int weights[STEP_PLOTS] = {4, 3, 3, 3};
    struct rect areas[STEP_PLOTS], axis = {0};
    struct rect marks = rect_take_bottom(&area, plots->checkpoints->all.count && area.height > 4 ? 1 : 0);
    layout_stack(area, weights, plots->count, areas);
    for (int at = 0; at < plots->count; at++)
        if (!rect_empty(plot_parts(areas[at]).inside)) {
            draw_plot(plots, at, canvas, areas[at]);
            axis = plot_parts(areas[at]).bottom;
        }
    if (rect_empty(axis))
        return axis;
    draw_axis(plots, canvas, axis);
    if (!rect_empty(marks)) {
        struct rect row = {axis.x, marks.y, axis.width, 1};
        canvas_printf(canvas, rect_take_left(&marks, axis.x - marks.x - 1), ALIGN_RIGHT, ROLE_DIM, "ckpt");
        vec_each (checkpoint, &plots->checkpoints->all)
            mark_checkpoint(plots, checkpoint, canvas, row);
        if (plots->checkpoints->best)
            mark_checkpoint(plots, plots->checkpoints->best, canvas, row);
    }
    return plot_parts(area).inside;
}
