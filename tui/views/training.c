/* The Live view of a training run: its main curves against the step, and its pace, checkpoints and troubles. */
#include <math.h>

#include "analysis/metrics.h"
#include "tui/core/strip.h"
#include "tui/views/details.h"
#include "tui/views/layout.h"
#include "tui/views/live_kind.h"
#include "tui/views/phase_strip.h"
#include "tui/views/step_plots.h"
#include "tui/widgets/plot.h"

#define LEAST_PLOT_ROWS 5
#define LEAST_ROOM 32
#define ROOM_SHARE 8
#define MOST_STEPS_SHOWN ((size_t)RUN_MAX_POINTS)
#define MOST_CHECKPOINTS_LISTED 200

struct training_view {
    struct plot_window window;
    size_t first_curve; /* of those shown */
    int plots;
    bool details; /* in place of the plots */
    int details_top;
    struct rect chart;
    warning_list warnings;
    unsigned long revision; /* that the warnings are of */
    bool warned;
};

/* What a frame needs. It borrows from the run. */
struct figures {
    const struct metric *curves[TRAINING_MOST_CURVES + 1]; /* the step time among them */
    size_t curve_count;
    struct training_pace pace;
    struct checkpoints checkpoints;
};

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct training_view));
}

static void destroy(void *state)
{
    struct training_view *view = state;
    warnings_free(&view->warnings);
    free(view);
}

static size_t list_curves(const struct run *run, const struct metric **curves)
{
    enum { PLACE_OF_STEP_TIME = 3 };
    size_t count = training_curves(run, curves), at = count;
    if (!training_step_times(run))
        return count;
    for (; at > PLACE_OF_STEP_TIME; at--)
        curves[at] = curves[at - 1];
    curves[at] = training_step_times(run);
    return count + 1;
}

static void place_window(struct training_view *view, const struct run *run)
{
    size_t count = run->training.steps.count;
    size_t stride = LEAST_ROOM; /* the axis grows by jumps, so that most steps leave the plots where they are */
    while (stride * ROOM_SHARE < count)
        stride *= 2;
    plot_window_place(&view->window, count, run_is_over(run) ? count : (count / stride + 1) * stride, MOST_STEPS_SHOWN);
}

static void draw_caption(const struct training_view *view, const struct view_data *data, const struct figures *figures,
                         bool has_side, struct canvas *canvas, struct rect line)
{
    const struct training_pace *pace = &figures->pace;
    const struct checkpoint *newest = vec_last(&figures->checkpoints.all), *best = figures->checkpoints.best;
    struct strip strip = {0};
    if (view->window.has_cursor)
        strip_add(&strip, STRIP_ESSENTIAL, ROLE_CURSOR | STYLE_BOLD, "step %.0f",
                  data->run->training.steps.items[view->window.cursor].number);
    if (isfinite(pace->seconds_to_checkpoint))
        strip_add(&strip, 90, ROLE_ACCENT, "next checkpoint in %s, at %.0f",
                  units_duration(pace->seconds_to_checkpoint).text, pace->next_checkpoint);
    if (newest)
        strip_add(&strip, 50, ROLE_TEXT, "▲ last checkpoint %.0f", newest->step);
    else
        strip_add(&strip, 50, ROLE_DIM, "no checkpoint%s", run_is_over(data->run) ? "" : " yet");
    if (best && figures->checkpoints.all.count > 1)
        strip_add(&strip, 60, ROLE_GOOD, "● best %.0f by %.24s", best->step, figures->checkpoints.ranking->name);
    strip.right = true;
    if (view->warnings.count && !has_side)
        strip_add(&strip, 95, ROLE_WARN, "! %s%s (v)", view->warnings.items[0].code,
                  view->warnings.count > 1 ? ", …" : "");
    strip_draw(&strip, canvas, line);
}

static void write_pace(struct sheet *sheet, const struct run *run, const struct training_pace *pace)
{
    sheet_heading(sheet, "Pace");
    sheet_pair(sheet, "step", ROLE_VALUE, "%.0f of %s", pace->step, units_number(pace->total, 0).text);
    if (isfinite(pace->seconds_a_step)) {
        sheet_pair(sheet, "seconds a step", ROLE_VALUE, "%.4g", training_seconds_a_step(run));
        sheet_pair(sheet, "on average, of late", ROLE_TEXT, "%.4g", pace->seconds_a_step);
    }
    if (isfinite(pace->seconds_to_checkpoint))
        sheet_pair(sheet, "to the next checkpoint", ROLE_VALUE, "%s", units_duration(pace->seconds_to_checkpoint).text);
    if (isfinite(pace->seconds_left))
        sheet_pair(sheet, "to the last step", ROLE_TEXT, "%s", units_duration(pace->seconds_left).text);
}

static void write_checkpoints(struct sheet *sheet, const struct checkpoints *checkpoints)
{
    size_t count = checkpoints->all.count;
    if (count)
        sheet_heading(sheet, "Checkpoints%s%s", checkpoints->best ? ", by " : "",
                      checkpoints->best ? checkpoints->ranking->name : "");
    for (size_t at = count; at > count - MIN_OF(count, MOST_CHECKPOINTS_LISTED); at--) {
        const struct checkpoint *checkpoint = &checkpoints->all.items[at - 1];
        bool best = count > 1 && checkpoints->best && checkpoint == checkpoints->best;
        char label[48];
        snprintf(label, sizeof label, "step %.0f%s", checkpoint->step, best ? ", the best" : "");
        sheet_pair(sheet, label, best ? ROLE_GOOD : ROLE_TEXT, "%s",
                   checkpoints->best ? metric_format(checkpoints->ranking, checkpoint->value).text : "-");
    }
}

static void draw_details(struct training_view *view, const struct run *run, const struct figures *figures,
                         struct canvas *canvas, struct rect area)
{
    struct sheet sheet = sheet_open(canvas, area, DETAILS_WIDTH);
    if (view->warnings.count)
        sheet_heading(&sheet, "Warnings");
    vec_each (warning, &view->warnings)
        sheet_paragraph(&sheet, "! ", ROLE_WARN, warning->message);
    write_pace(&sheet, run, &figures->pace);
    if (figures->curve_count)
        sheet_heading(&sheet, "Curves, smoothed");
    for (size_t at = 0; at < figures->curve_count; at++) {
        const struct metric *metric = figures->curves[at];
        double level = training_turned_non_finite(run, metric) ? NAN : metric_level(metric, metric->points.count, NULL);
        sheet_pair(&sheet, metric_label(metric).text, ROLE_TEXT, "%s", metric_format(metric, level).text);
    }
    write_checkpoints(&sheet, &figures->checkpoints);
    sheet_show(&sheet, canvas, &view->details_top);
}

static void draw_chart(struct training_view *view, const struct view_data *data, const struct figures *figures,
                       struct canvas *canvas, struct rect area)
{
    if (!figures->curve_count) {
        canvas_message(canvas, area, "No curve yet", "No step line has had a finite value.");
        return;
    }
    view->plots = MIN_OF(MIN_OF(MAX_OF((area.height - 2) / LEAST_PLOT_ROWS, 1), STEP_PLOTS), (int)figures->curve_count);
    view->first_curve = MIN_OF(view->first_curve, figures->curve_count - (size_t)view->plots);
    struct step_plots plots = {data->run,   data->baseline,       &view->window, figures->curves + view->first_curve,
                               view->plots, &figures->checkpoints};
    view->chart = step_plots_draw(&plots, canvas, area);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct training_view *view = state;
    const struct run *run = data->run;
    struct live_layout layout = layout_live(area, phase_strip_width(data, canvas), 0);
    phase_strip_draw(data, NO_PASS, canvas, layout.phases);
    view->chart = (struct rect){0};
    if (!run_is_training(run)) {
        canvas_message(canvas, layout.chart, "Training has not begun",
                       "Its curves are plotted here from the first step.");
        return;
    }
    if (!view->warned || view->revision != data->revision) {
        warnings_free(&view->warnings);
        view->warnings = run_warnings(run, &(struct warning_context){NAN, data->local_head});
    }
    view->warned = true;
    view->revision = data->revision;
    struct figures figures = {.pace = training_pace(run), .checkpoints = training_checkpoints(run)};
    figures.curve_count = list_curves(run, figures.curves);
    place_window(view, run);
    if (view->details) {
        rect_take_top(&area, layout.caption.y - area.y);
        draw_details(view, run, &figures, canvas, area);
    } else {
        draw_caption(view, data, &figures, !rect_empty(layout.side), canvas, layout.caption);
        draw_chart(view, data, &figures, canvas, layout.chart);
        if (!rect_empty(layout.side))
            draw_details(view, run, &figures, canvas, layout.side);
    }
    vec_free(&figures.checkpoints.all);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct training_view *view = state;
    place_window(view, data->run);
    if (action == ACTION_VARIANT || (action == ACTION_BACK && view->details)) {
        view->details = !view->details;
        view->details_top = 0;
    } else if (view->details) {
        return sheet_scroll(&view->details_top, action);
    } else if (action == ACTION_NEXT_PASS || action == ACTION_DOWN) {
        view->first_curve++;
    } else if (action == ACTION_PREVIOUS_PASS || action == ACTION_UP) {
        view->first_curve -= view->first_curve > 0;
    } else if (action == ACTION_SELECT && view->window.has_cursor) {
        request->show_line = data->run->training.steps.items[view->window.cursor].moment;
    } else {
        return plot_window_act(&view->window, action);
    }
    return true;
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct training_view *view = state;
    place_window(view, data->run);
    if (rect_holds(view->chart, x, y))
        plot_window_point_at(&view->window, plot_slot(x - view->chart.x, view->window.slots, view->chart.width));
}

static const struct hint hints[] = {
    {ACTION_LEFT, ACTION_RIGHT, "inspect"},
    {ACTION_UP, ACTION_DOWN, "curves"},
    {ACTION_VARIANT, ACTION_NONE, "stats"},
    {ACTION_ZOOM_IN},
    {ACTION_LOG_SCALE},
    {ACTION_BASELINE},
    {0},
};

static bool available(const struct view_data *data)
{
    return live_kind(data) == LIVE_TRAINING;
}

const struct view training_view = {"Live", hints, create, destroy, available, draw, act, NULL, click};
