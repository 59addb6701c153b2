#include "tui/views/block_plots.h"

#include "analysis/sample.h"
#include "tui/views/change.h"
#include "tui/widgets/plot.h"

#define EARLY_BLOCKS 32
#define EARLY_MARGIN 0.05

#define LEAST_SPREAD 0.03   /* between the ranks, for a band: less is jitter */
#define LEAST_CURVED_ROWS 5 /* a lower plot has its medians on the axis only */

static const struct kind {
    const char *title;
    enum measure measure;
    unsigned style;
    int decimals, better;
    unsigned median_style;
} kinds[BLOCK_PLOTS] = {
    {"fps", MEASURE_FPS, ROLE_FPS, 2, +1, ROLE_MEDIAN | STYLE_BOLD},
    {"DiT ms", MEASURE_DIT_MS, ROLE_DIT, 1, -1, ROLE_DIT | STYLE_BOLD},
    {"VAE ms", MEASURE_VAE_MS, ROLE_VAE, 1, -1, ROLE_VAE | STYLE_BOLD},
};

enum { LINE, MEDIAN, BASELINE_MEDIAN, BAND_LOW, BAND_HIGH, LAYERS };

/* One plot's numbers. */
struct figures {
    double *layers[LAYERS];
    struct extent usual, all; /* of the steady blocks that did not compile, and of every block */
};

/* Everything that the plots show. */
struct drawing {
    struct figures figures[BLOCK_PLOTS];
    const struct block **baseline; /* by slot; NULL without one */
    const struct series *baseline_series;
    bool banded;
    size_t read; /* the slot that the titles speak of: the cursor's, or the newest */
};

static bool is_usual(const struct pass *pass, const struct block *block, double compile_ms)
{
    return block_is_steady(pass, block) && !(block_measure(block, MEASURE_TOTAL_MS) > compile_ms);
}

/* A prompt's first block is no part of the median and would break the line each time, so it is drawn only on the log
 * scale or under the cursor. */
static void add_blocks(struct drawing *drawing, int layer, const struct block_plots *plots, const struct block **blocks)
{
    const struct pass *pass = plots->track->pass;
    for (size_t slot = 0; slot < plots->track->slots; slot++) {
        bool asked_for = plots->window->log || slot == plot_window_cursor(plots->window);
        if (!blocks[slot] || !(asked_for || block_is_steady(pass, blocks[slot])))
            continue;
        bool usual = is_usual(pass, blocks[slot], plots->figures->compile_ms);
        for (int i = 0; i < BLOCK_PLOTS; i++) {
            struct figures *figures = &drawing->figures[i];
            double value = block_measure(blocks[slot], kinds[i].measure), *low = &figures->layers[layer][slot];
            *low = fmin(*low, value);
            if (layer == BAND_LOW)
                figures->layers[BAND_HIGH][slot] = fmax(figures->layers[BAND_HIGH][slot], value);
            if (layer == BAND_LOW && kinds[i].measure != MEASURE_DIT_MS) /* which alone draws its band */
                continue;
            extent_add(&figures->usual, usual ? value : NAN);
            extent_add(&figures->all, value > 0 ? value : NAN);
        }
    }
}

/* Among a pass's first blocks so many have compiled that the median may lie far from any usual block. It is drawn once
 * it lies among them. */
static void add_medians(struct drawing *drawing, int layer, const struct pass *pass, const struct series *series,
                        const struct block **blocks, size_t slots, double compile_ms)
{
    for (int i = 0; i < BLOCK_PLOTS; i++) {
        struct figures *figures = &drawing->figures[i];
        struct extent usual = EXTENT_EMPTY;
        for (size_t slot = 0; slot < slots; slot++) {
            if (!blocks[slot])
                continue;
            double median = series_median_at(series, blocks[slot], kinds[i].measure);
            bool early = blocks[slot] - series->blocks.items < EARLY_BLOCKS;
            if (early && is_usual(pass, blocks[slot], compile_ms))
                extent_add(&usual, block_measure(blocks[slot], kinds[i].measure));
            if (early && !(median >= usual.low * (1 - EARLY_MARGIN) && median <= usual.high * (1 + EARLY_MARGIN)))
                continue;
            figures->layers[layer][slot] = median;
        }
    }
}

/* The baseline is a level to beat: its median as it stood at this slot, or else when it was next known. */
static void level_baseline(double *medians, size_t slots, size_t slot)
{
    while (slot + 1 < slots && isnan(medians[slot]))
        slot++;
    while (slot && isnan(medians[slot]))
        slot--;
    double level = medians[slot];
    for (size_t at = 0; at < slots; at++)
        medians[at] = level;
}

static bool ranks_differ(const struct figures *figures, size_t slots)
{
    size_t known = 0, apart = 0;
    for (size_t slot = 0; slot < slots; slot++) {
        known += figures->layers[BAND_LOW][slot] > 0;
        apart += figures->layers[BAND_HIGH][slot] > figures->layers[BAND_LOW][slot] * (1 + LEAST_SPREAD);
    }
    return 2 * apart > known;
}

static void add_spread(struct drawing *drawing, const struct block_plots *plots)
{
    const struct track *track = plots->track;
    const struct block **aligned = mem_array(track->slots, sizeof *aligned);
    vec_each (series, &track->pass->series) {
        track_align(track, series, false, aligned);
        add_blocks(drawing, BAND_LOW, plots, aligned);
    }
    free(aligned);
    drawing->banded = true;
}

static void add_baseline(struct drawing *drawing, const struct block_plots *plots)
{
    const struct pass *pass = &plots->data->baseline->passes.items[plots->figures->baseline_pass];
    const struct series *series = pass_series(pass, plots->track->series->rank);
    if (!pass->series.count)
        return;
    drawing->baseline = mem_array(plots->track->slots, sizeof *drawing->baseline);
    drawing->baseline_series = series = series ? series : pass_lead_series(pass);
    track_align(plots->track, series, true, drawing->baseline);
    add_medians(drawing, BASELINE_MEDIAN, pass, series, drawing->baseline, plots->track->slots,
                plots->figures->baseline_compile_ms);
    for (int i = 0; i < BLOCK_PLOTS; i++)
        level_baseline(drawing->figures[i].layers[BASELINE_MEDIAN], plots->track->slots, plots->track->count - 1);
}

static struct drawing drawing_of(const struct block_plots *plots)
{
    const struct track *track = plots->track;
    struct drawing drawing = {.read = MIN_OF(plot_window_cursor(plots->window), track->count - 1)};
    for (int i = 0; i < BLOCK_PLOTS; i++) {
        struct figures *figures = &drawing.figures[i];
        double *values = mem_array(track->slots, LAYERS * sizeof *values);
        for (size_t at = 0; at < LAYERS * track->slots; at++)
            values[at] = NAN;
        for (size_t layer = 0; layer < LAYERS; layer++)
            figures->layers[layer] = values + layer * track->slots;
        figures->usual = figures->all = EXTENT_EMPTY;
    }
    add_blocks(&drawing, LINE, plots, track->blocks);
    add_medians(&drawing, MEDIAN, track->pass, track->series, track->blocks, track->slots, plots->figures->compile_ms);
    if (plots->spread && track->pass->series.count > 1)
        add_spread(&drawing, plots);
    if (plots->figures->baseline_pass != NO_PASS)
        add_baseline(&drawing, plots);
    for (struct figures *figures = drawing.figures; figures < drawing.figures + BLOCK_PLOTS; figures++)
        for (size_t slot = 0; slot < track->slots; slot++)
            for (int layer = MEDIAN; layer <= BASELINE_MEDIAN; layer++) {
                extent_add(&figures->usual, figures->layers[layer][slot]);
                extent_add(&figures->all, figures->layers[layer][slot]);
            }
    return drawing;
}

/* Under the cursor, block against block. Otherwise median against median as the baseline's stood at the same block,
 * which is fair from a run's first minute, when both still have their compile blocks in them. */
static void add_delta(const struct block_plots *plots, const struct drawing *drawing, int which, struct canvas *canvas,
                      struct rect *edge)
{
    const struct kind *kind = &kinds[which];
    bool cursor = plots->window->has_cursor;
    size_t slot = drawing->read;
    while (!cursor && slot && !drawing->baseline[slot])
        slot--;
    if (!drawing->baseline[slot])
        return;
    const struct block *block = plots->track->blocks[slot], *other = drawing->baseline[slot];
    double base =
        cursor ? block_measure(other, kind->measure) : series_median_at(drawing->baseline_series, other, kind->measure);
    double change = percent_change(base, cursor ? block_measure(block, kind->measure)
                                                : series_median_at(plots->track->series, block, kind->measure));
    if (isnan(base))
        return;
    plot_item(canvas, edge, ROLE_BASELINE, "%s baseline %.*f", cursor ? "●" : plot_stroke_sample(STROKE_DASHED),
              kind->decimals, base);
    edge->x--;
    edge->width++;
    if (isfinite(change))
        plot_item(canvas, edge, change_style(change, kind->better), "%s", units_change(change).text);
}

static void draw_title(const struct block_plots *plots, const struct drawing *drawing, int which, struct canvas *canvas,
                       struct rect *edge)
{
    const struct kind *kind = &kinds[which];
    double *const *layers = drawing->figures[which].layers;
    canvas_add(canvas, edge, kind->style | STYLE_BOLD, " %s ", kind->title);
    if (plots->named)
        plot_item(canvas, edge, kind->style, "rank %d", plots->track->series->rank);
    const struct block *block = plots->track->blocks[drawing->read];
    struct units_text reading = units_number(block_measure(block, kind->measure), kind->decimals);
    if (plots->window->has_cursor)
        plot_item(canvas, edge, ROLE_CURSOR | STYLE_BOLD, "● %s", reading.text);
    else
        plot_item(canvas, edge, ROLE_DIM, "last %s", reading.text);
    plot_item(canvas, edge, kind->median_style, "%smedian %s", kind->measure == MEASURE_FPS ? "━ running " : "",
              units_number(series_median_at(plots->track->series, block, kind->measure), kind->decimals).text);
    if (drawing->baseline)
        add_delta(plots, drawing, which, canvas, edge);
    if (drawing->banded && plots->window->has_cursor)
        plot_item(canvas, edge, ROLE_DIM, "ranks %s-%s",
                  units_number(layers[BAND_LOW][drawing->read], kind->decimals).text,
                  units_number(layers[BAND_HIGH][drawing->read], kind->decimals).text);
}

static struct units_text last_value(const double *values, size_t slots, int decimals)
{
    while (slots > 1 && isnan(values[slots - 1]))
        slots--;
    return units_number(values[slots - 1], decimals);
}

static void draw_plot(const struct block_plots *plots, const struct drawing *drawing, int which, struct canvas *canvas,
                      struct rect area, bool joined)
{
    const struct figures *figures = &drawing->figures[which];
    const struct kind *kind = &kinds[which];
    struct units_text median = last_value(figures->layers[MEDIAN], plots->track->slots, kind->decimals);
    struct units_text baseline = last_value(figures->layers[BASELINE_MEDIAN], plots->track->slots, kind->decimals);
    bool low = plot_parts(area).inside.height < LEAST_CURVED_ROWS, answer = kind->measure == MEASURE_FPS;
    bool banded = kind->measure == MEASURE_DIT_MS && !low && ranks_differ(figures, plots->track->slots);
    struct plot plot = {
        .slots = plots->track->slots,
        .line = figures->layers[LINE],
        .sparse = true,
        .filled = true,
        .curves = {{figures->layers[MEDIAN], STROKE_HEAVY, kind->median_style, median.text, !answer},
                   {figures->layers[BASELINE_MEDIAN], STROKE_DASHED, ROLE_BASELINE, baseline.text, low && !answer}},
        .band_low = banded ? figures->layers[BAND_LOW] : NULL,
        .band_high = figures->layers[BAND_HIGH],
        .style = kind->style,
        .extent = plots->window->log || extent_is_empty(figures->usual) ? figures->all : figures->usual,
        .log = plots->window->log,
        .cursor = plot_window_cursor(plots->window),
    };
    struct plot_overflow overflow = plot_draw(&plot, canvas, area, joined);
    struct rect edge = plot_parts(area).top;
    draw_title(plots, drawing, which, canvas, &edge);
    if (banded && !plots->window->has_cursor)
        plot_item(canvas, &edge, ROLE_DIM, PLOT_BAND " slower ranks");
    if (plot.log)
        plot_note(canvas, &edge, ROLE_DIM, "log scale");
    else if (overflow.above + overflow.below)
        plot_note(canvas, &edge, ROLE_DIM, "%s%s %zu off scale", overflow.above ? "▲" : "", overflow.below ? "▼" : "",
                  overflow.above + overflow.below);
}

void block_plots_draw(const struct block_plots *plots, struct canvas *canvas, const struct rect *areas)
{
    if (!plots->track->count)
        return;
    struct drawing drawing = drawing_of(plots);
    struct rect axis = {0};
    for (int i = 0; i < BLOCK_PLOTS; i++) {
        if (!rect_empty(plot_parts(areas[i]).inside)) {
            draw_plot(plots, &drawing, i, canvas, areas[i], !rect_empty(axis));
            axis = plot_parts(areas[i]).bottom;
        }
        free(drawing.figures[i].layers[0]);
    }
    track_draw_prompts(plots->track, canvas, axis);
    free(drawing.baseline);
}
