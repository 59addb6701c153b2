/* The Live view: phases, the plots of a pass, a cell for each rank, and the statistics beside them or in their place.
 */
#include "analysis/compiling.h"
#include "tui/views/block_plots.h"
#include "tui/views/details.h"
#include "tui/views/layout.h"
#include "tui/views/live_kind.h"
#include "tui/views/phase_strip.h"
#include "tui/views/roster.h"
#include "tui/views/views.h"
#include "tui/widgets/plot.h"

struct live {
    struct pass_figures figures;
    struct plot_window window;
    int plotted_pass;
    bool details; /* in place of the plots */
    int details_top;
    struct rect chart;
};

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct live));
}

static void destroy(void *state)
{
    struct live *live = state;
    pass_figures_clear(&live->figures);
    free(live);
}

/* Brings the state up to date, and returns the series to plot, or NULL if there are no blocks. */
static const struct series *update(struct live *live, const struct view_data *data)
{
    const struct pass *pass = pass_figures_update(&live->figures, data, CHOOSE_PLOTTED);
    if (live->plotted_pass != live->figures.pass)
        live->window = (struct plot_window){.log = live->window.log};
    live->plotted_pass = live->figures.pass;
    if (!pass || !pass_lead_series(pass)->blocks.count) {
        plot_window_place(&live->window, 0, 0, PLOT_MOST_SLOTS);
        return NULL;
    }
    const struct series *series = data->focus->rank == NO_RANK ? NULL : pass_series(pass, data->focus->rank);
    series = series && series->blocks.count ? series : pass_lead_series(pass);
    track_place(&live->window, data, &live->figures, series);
    return series;
}

static void explain_no_pass(const struct view_data *data, struct canvas *canvas, struct rect area)
{
    const struct run *run = data->run;
    if (run->neff_rows.count)
        canvas_message(canvas, area, "No blocks to plot", "This source has only a NEFF table: see the NEFFs view.");
    else if (run->info.closed)
        canvas_message(canvas, area, "No blocks to plot",
                       "It ended before any pass began. The Log view has its lines.");
    else
        canvas_message(canvas, area, run->now ? "No pass has begun yet" : "Waiting for the first line",
                       "DiT, VAE and fps are plotted here from the first timed block.");
}

static void explain_no_blocks(const struct view_data *data, int index, struct canvas *canvas, struct rect area)
{
    const struct pass *pass = &data->run->passes.items[index];
    const char *cause = pass_no_blocks_cause(data->run, index);
    bool open = pass_is_open(data->run, pass), warmup = pass->info.kind == PASS_WARMUP;
    struct buf text = {0};
    if (open && pass->info.activity)
        buf_printf(&text, "%s\n", pass->info.activity);
    if (isfinite(pass->info.reported_fps))
        buf_printf(&text, "The Job printed a median of %.2f fps.\n", pass->info.reported_fps);
    if (!open && pass->stages[STAGE_VIDEO].count)
        buf_add_text(&text, "It has MFU figures, among the statistics (v).\n");
    buf_add_text(&text, cause ? cause : warmup ? "A warmup compiles the model, and times nothing." : "");
    canvas_message(canvas, area,
                   !open    ? "This pass has no block lines"
                   : warmup ? "Warming up"
                            : "Waiting for the first block",
                   buf_text(&text));
    buf_free(&text);
}

static void explain_compiling(const struct series *series, struct canvas *canvas, struct rect area)
{
    char *text = mem_printf("%zu block%s so far, the last in %s. The plots begin with the first steady blocks; y shows "
                            "these on a log scale.",
                            series->blocks.count, series->blocks.count == 1 ? "" : "s",
                            units_duration(block_measure(vec_last(&series->blocks), MEASURE_TOTAL_MS) / 1000).text);
    canvas_message(canvas, area, "Compiling", text);
    free(text);
}

/* Says why an earlier pass is still on screen. */
static void describe_newest_pass(const struct live *live, const struct view_data *data, struct canvas *canvas,
                                 struct rect *line)
{
    const struct pass *newest = vec_last(&data->run->passes);
    if (data->focus->pass == NO_PASS && newest != &data->run->passes.items[live->figures.pass] &&
        pass_is_open(data->run, newest) && pass_is_compiling(newest))
        canvas_add(canvas, line, ROLE_ACCENT, "  %s is compiling", pass_label(newest).text);
}

static void describe_cursor(const struct live *live, const struct track *track, struct canvas *canvas,
                            struct rect *line)
{
    const struct block *block = track->blocks[plot_window_cursor(&live->window)];
    canvas_add(canvas, line, ROLE_CURSOR | STYLE_BOLD, "  prompt %s block %d", track_prompt_text(block).text,
               block->index);
    if (block->frames)
        canvas_add(canvas, line, ROLE_DIM, ", %d frames", block->frames);
    if (block_measure(block, MEASURE_TOTAL_MS) > live->figures.compile_ms)
        canvas_add(canvas, line, ROLE_DIM, ", compiling");
    if (!block_is_steady(track->pass, block))
        canvas_add(canvas, line, ROLE_DIM, ", not counted");
}

static void draw_caption(const struct live *live, const struct view_data *data, const struct track *track,
                         struct canvas *canvas, struct rect *line)
{
    const struct pass *pass = &data->run->passes.items[live->figures.pass];
    canvas_add(canvas, line, ROLE_TITLE, "%s", pass_label(pass).text);
    if (data->run->passes.count > 1)
        canvas_add(canvas, line, ROLE_DIM, "%s %d of %zu", pass->info.kind == PASS_OTHER ? "" : ", pass",
                   live->figures.pass + 1, data->run->passes.count);
    if (!track)
        return;
    if (pass->series.count > 1 || track->series->rank)
        canvas_add(canvas, line, ROLE_TEXT, "  rank %d", track->series->rank);
    if (live->window.has_cursor)
        describe_cursor(live, track, canvas, line);
    else if (track->count < track->series->blocks.count)
        canvas_add(canvas, line, ROLE_DIM, "  blocks %zu-%zu of %zu", track->first + 1, track->first + track->count,
                   track->series->blocks.count);
    else
        canvas_add(canvas, line, ROLE_DIM, "  %zu block%s", track->count, track->count == 1 ? "" : "s");
    describe_newest_pass(live, data, canvas, line);
}

/* With no room for the statistics beside the plots, their most important news goes in the caption. */
static void draw_news(const struct pass_figures *figures, struct canvas *canvas, struct rect line)
{
    const warning_list *warnings = &figures->warnings;
    bool p5_compiled = figures->stats.steady_compile_blocks && figures->stats.p5_fps < figures->stats.median_fps / 2;
    rect_take_left(&line, 2);
    if (line.width < 16)
        return;
    if (warnings->count == 1)
        canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_WARN, "! %s (v)", warnings->items[0].code);
    else if (warnings->count)
        canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_WARN, "! %zu warnings (v)", warnings->count);
    else if (figures->stats.steady_blocks > 1 && !figures->partial && !p5_compiled && line.width >= 24)
        canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_DIM, "p5 %s  p95 %s fps",
                      units_number(figures->stats.p5_fps, 2).text, units_number(figures->stats.p95_fps, 2).text);
}

static void draw_chart(struct live *live, const struct view_data *data, const struct series *series,
                       struct canvas *canvas, struct live_layout *layout)
{
    enum { ROOMY = 24 }; /* in fewer rows, fps takes all that the others can spare */
    const int weights[BLOCK_PLOTS] = {layout->chart.height >= ROOMY ? 6 : 60, 3, 2};
    if (live->figures.pass == NO_PASS) {
        explain_no_pass(data, canvas, layout->chart);
        return;
    }
    if (!series) {
        draw_caption(live, data, NULL, canvas, &layout->caption);
        explain_no_blocks(data, live->figures.pass, canvas, layout->chart);
        return;
    }
    const struct pass *pass = &data->run->passes.items[live->figures.pass];
    if (pass_is_open(data->run, pass) && pass_is_compiling(pass) && !live->window.log && !live->window.has_cursor) {
        draw_caption(live, data, NULL, canvas, &layout->caption);
        explain_compiling(series, canvas, layout->chart);
        return;
    }
    struct track track = track_open(pass, series, &live->window);
    struct rect areas[BLOCK_PLOTS];
    layout_stack(layout->chart, weights, BLOCK_PLOTS, areas);
    draw_caption(live, data, &track, canvas, &layout->caption);
    block_plots_draw(&(struct block_plots){data, &live->figures, &track, &live->window, data->focus->rank == NO_RANK},
                     canvas, areas);
    track_close(&track);
    live->chart = plot_parts(layout->chart).inside;
}

static void draw_details(struct live *live, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct sheet sheet = sheet_open(canvas, area, DETAILS_WIDTH);
    details_write(&sheet, data, &live->figures, live->details);
    if (!sheet.rows && live->details)
        canvas_message(canvas, area, "No statistics yet", "v goes back to the plots.");
    sheet_show(&sheet, canvas, &live->details_top);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct live *live = state;
    const struct series *series = update(live, data);
    struct roster roster = roster_open(data, &live->figures);
    struct live_layout layout = layout_live(area, phase_strip_width(data, canvas), roster_strip_cells(&roster));
    phase_strip_draw(data, live->figures.pass, canvas, layout.phases);
    live->chart = (struct rect){0};
    if (live->details) {
        rect_take_top(&area, layout.caption.y - area.y);
        draw_details(live, data, canvas, area);
    } else {
        draw_chart(live, data, series, canvas, &layout);
        roster_draw_strip(&roster, data->focus->rank, canvas, layout.strip);
        if (rect_empty(layout.side))
            draw_news(&live->figures, canvas, layout.caption);
        else
            draw_details(live, data, canvas, layout.side);
    }
    roster_close(&roster);
}

static void choose_next_rank(const struct view_data *data, const struct pass *pass, struct request *request)
{
    if (pass->series.count < 2) {
        request->notice = "Only one rank prints timings. Relaunch with --instrument to time them all.";
        data->focus->rank = NO_RANK;
        return;
    }
    vec_each (series, &pass->series)
        if (series->rank > data->focus->rank) {
            data->focus->rank = series->rank;
            return;
        }
    data->focus->rank = NO_RANK;
}

static bool act_on_plots(struct live *live, const struct view_data *data, const struct series *series,
                         enum action action, struct request *request)
{
    const struct pass *pass = &data->run->passes.items[live->figures.pass];
    if (action == ACTION_NEXT_RANK) {
        choose_next_rank(data, pass, request);
        return true;
    }
    if (action == ACTION_SELECT && live->window.has_cursor) {
        struct track track = track_open(pass, series, &live->window);
        request->show_line = track.blocks[plot_window_cursor(&live->window)]->moment;
        track_close(&track);
        return true;
    }
    return plot_window_act(&live->window, action);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct live *live = state;
    const struct series *series = update(live, data);
    if (action == ACTION_VARIANT || (action == ACTION_BACK && live->details)) {
        live->details = !live->details;
        live->details_top = 0;
        return true;
    }
    if (series && !live->details && act_on_plots(live, data, series, action, request))
        return true;
    if (action == ACTION_ALL_RANKS) {
        data->focus->rank = NO_RANK;
        return true;
    }
    if (action == ACTION_BACK && (data->focus->pass != NO_PASS || data->focus->rank != NO_RANK)) {
        *data->focus = (struct focus){NO_PASS, NO_RANK};
        return !data->entered; /* the rank that Enter chose in Ranks goes with the way back there */
    }
    return pass_figures_switch_pass(&live->figures, data, action, request) || sheet_scroll(&live->details_top, action);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct live *live = state;
    if (update(live, data) && rect_holds(live->chart, x, y))
        plot_window_point_at(&live->window, plot_slot(x - live->chart.x, live->window.slots, live->chart.width));
}

static const struct hint hints[] = {
    {ACTION_LEFT, ACTION_RIGHT, "inspect"},
    {ACTION_VARIANT, ACTION_NONE, "stats"},
    {ACTION_ZOOM_IN},
    {ACTION_PREVIOUS_PASS, ACTION_NEXT_PASS, "pass"},
    {ACTION_LOG_SCALE},
    {ACTION_NEXT_RANK},
    {ACTION_BASELINE},
    {0},
};

static bool available(const struct view_data *data)
{
    return live_kind(data) == LIVE_BLOCKS;
}

const struct view live_view = {"Live", hints, create, destroy, available, draw, act, NULL, click};
