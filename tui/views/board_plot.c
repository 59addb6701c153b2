#include "tui/views/board_plot.h"

#include <math.h>

#include "analysis/stats.h"
#include "base/redact.h"
#include "tui/core/strip.h"
#include "tui/views/board_table.h"
#include "tui/views/change.h"
#include "tui/widgets/plot.h"

#define LEAST_WIDTH_FOR_SIDE 64
#define WIDEST_SIDE 44
#define LEAST_PLOT_HEIGHT 5
#define MOST_STATE_ROWS 2
#define STATE_WIDTH 16
#define TICK_GAP 9

/* ---- Courses on one pair of axes ---- */

/* Courses differ in length, and a plot's arrays must not. */
struct layers {
    struct plot plot;
    VEC(double *) arrays;
    const struct course *longest;
};

static void consider(struct layers *layers, const struct course *course)
{
    if (course->count <= layers->plot.slots)
        return;
    layers->plot.slots = course->count;
    layers->longest = course;
}

/* The trend of a pass starts among its compile blocks, so the scale holds only what is within the course's values. */
static const double *add_layer(struct layers *layers, const struct course *course, const double *values)
{
    double *array = mem_array(layers->plot.slots + 1, sizeof *array);
    struct extent usual = EXTENT_EMPTY;
    for (size_t slot = 0; slot < course->count; slot++)
        extent_add(&usual, course->values[slot]);
    for (size_t slot = 0; slot < layers->plot.slots; slot++) {
        array[slot] = slot < course->count ? values[slot] : NAN;
        extent_add(&layers->plot.extent, array[slot] >= usual.low && array[slot] <= usual.high ? array[slot] : NAN);
    }
    vec_push(&layers->arrays, array);
    return array;
}

static void draw_ticks(const struct course *course, struct canvas *canvas, struct plot_parts parts)
{
    struct rect edge = parts.bottom;
    double span = course->last - course->first;
    plot_note(canvas, &edge, ROLE_AXIS, "%s", course->counted);
    if (!(span >= 1 && fabs(course->first) + span < 1e15))
        return;
    double every = (double)plot_round_count(span * TICK_GAP / parts.inside.width);
    for (long nth = 1; (floor(course->first / every) + (double)nth) * every <= course->last; nth++) {
        double at = (floor(course->first / every) + (double)nth) * every;
        size_t slot = (size_t)lround((at - course->first) / span * (double)(course->count - 1));
        plot_tick(canvas, &edge, parts.inside.x + plot_column(slot, course->count, parts.inside.width),
                  units_number(at, 0).text);
    }
}

/* Frees the layers, and returns the top edge, for a legend. */
static struct rect draw_layers(struct layers *layers, struct canvas *canvas, struct rect area)
{
    struct plot_parts parts = plot_parts(area);
    layers->plot.cursor = PLOT_NO_CURSOR;
    plot_draw(&layers->plot, canvas, area, false);
    if (layers->longest && !rect_empty(parts.inside))
        draw_ticks(layers->longest, canvas, parts);
    vec_each (array, &layers->arrays)
        free(*array);
    vec_free(&layers->arrays);
    return rect_empty(parts.inside) ? (struct rect){0} : parts.top;
}

static struct rect take_side(struct rect *area)
{
    struct rect side =
        rect_take_right(area, area->width < LEAST_WIDTH_FOR_SIDE ? 0 : MIN_OF(area->width * 35 / 100, WIDEST_SIDE));
    rect_take_left(&side, side.width < WIDEST_SIDE ? 1 : 2);
    return side;
}

/* ---- One run ---- */

static const struct course *baseline_course(struct board_panel *panel, const struct panel_subject *subject)
{
    const struct run *run = subject->baseline.run;
    if (panel->baseline_revision != subject->data->revision) {
        course_free(&panel->baseline_course);
        panel->baseline_course = course_of(run, run_headline_pass(run), &subject->baseline.objective);
    }
    panel->baseline_revision = subject->data->revision;
    return &panel->baseline_course;
}

static void draw_course(struct board_panel *panel, const struct panel_subject *subject, const struct board_run *run,
                        const struct course *course, struct canvas *canvas, struct rect area)
{
    const struct objective *objective = &run->entry.summary->objective, *base = &subject->baseline.objective;
    bool against = subject->baseline.run && objective_comparable(base, objective) &&
                   !board_run_is_baseline(run, &subject->baseline);
    const struct course *other = against ? baseline_course(panel, subject) : course;
    struct units_text value = objective_text(objective);
    struct layers layers = {{.style = ROLE_BAND, .sparse = true, .extent = EXTENT_EMPTY}};
    consider(&layers, course);
    consider(&layers, other);
    layers.plot.line = add_layer(&layers, course, course->values);
    layers.plot.curves[0] =
        (struct plot_curve){add_layer(&layers, course, course->trend), STROKE_HEAVY, ROLE_FPS | STYLE_BOLD, value.text};
    if (against)
        layers.plot.curves[1] =
            (struct plot_curve){add_layer(&layers, other, other->trend), STROKE_DASHED, ROLE_BASELINE};
    struct rect edge = draw_layers(&layers, canvas, area);
    double change = board_run_change(run, &subject->baseline);
    plot_item(canvas, &edge, ROLE_FPS | STYLE_BOLD, "%s %s %s%s", plot_stroke_sample(STROKE_HEAVY), value.text,
              objective->name, objective->partial ? " (partial)" : "");
    if (against && isfinite(change))
        plot_item(canvas, &edge, change_style(change, objective->better == BETTER_HIGHER ? 1 : -1), "%s",
                  units_change(change).text);
    if (against)
        plot_item(canvas, &edge, ROLE_BASELINE, "%s baseline %s", plot_stroke_sample(STROKE_DASHED),
                  objective_text(base).text);
}

/* `area` loses the row. */
static void draw_pair(struct canvas *canvas, struct rect *area, const char *label, unsigned style, const char *value)
{
    if (!value)
        return;
    struct rect line = rect_take_top(area, 1);
    int room =
        MAX_OF(line.width - canvas_measure(canvas, value) - 1, MIN_OF(canvas_measure(canvas, label), line.width / 3));
    rect_take_left(
        &line, canvas_text(canvas, (struct rect){line.x, line.y, room, line.height}, ALIGN_LEFT, ROLE_DIM, label) + 1);
    canvas_text(canvas, line, ALIGN_RIGHT, style, value);
}

static void draw_key(const struct setup *setup, const char *key, unsigned style, struct canvas *canvas,
                     struct rect *area)
{
    struct table_cell cell = {TABLE_SCREEN};
    setup_key_cell(setup, key, &cell);
    draw_pair(canvas, area, key, style, cell.text);
}

/* What sets it apart from the others comes first, and is bold. */
static void draw_setup(const struct board *board, const struct board_run *run, struct canvas *canvas, struct rect area)
{
    const struct catalog_entry *entry = &run->entry;
    const struct setup *setup = entry->summary ? &entry->summary->setup : &(struct setup){0};
    struct table_cell started = {TABLE_SCREEN};
    vec_each (key, &board->differing.keys)
        draw_key(setup, *key, ROLE_VALUE, canvas, &area);
    vec_each (each, &setup->entries) {
        char *key = setup_entry_key(setup, each);
        if (!setup_columns_have(&board->differing, key))
            draw_key(setup, key, ROLE_TEXT, canvas, &area);
        free(key);
    }
    rect_take_top(&area, setup->entries.count ? 1 : 0);
    run_cell(entry, RUN_STARTED, &started);
    draw_pair(canvas, &area, "started", ROLE_TEXT, started.text);
    draw_pair(canvas, &area, "run directory", ROLE_TEXT, entry->run_directory);
    draw_pair(canvas, &area, "recorded", ROLE_TEXT, isfinite(entry->bytes) ? units_bytes(entry->bytes).text : NULL);
    draw_pair(canvas, &area, "source", ROLE_TEXT, entry->source);
}

static void draw_facts(const struct board_run *run, const struct run_state *state, const char *trouble,
                       struct canvas *canvas, struct rect line)
{
    const struct summary *summary = run->entry.summary;
    struct strip strip = {0};
    strip_add(&strip, STRIP_ESSENTIAL, state->style | STYLE_BOLD, "%s %s", state->mark, state->word);
    if (*state->detail && !state->troubled)
        strip_add(&strip, 90, ROLE_ACCENT, "%s", state->detail);
    if (*trouble)
        strip_add(&strip, STRIP_ESSENTIAL, ROLE_TEXT, "%s", trouble);
    if (run->entry.tags)
        strip_add(&strip, 80, ROLE_KEY, "#%s", run->entry.tags);
    if (run->entry.note)
        strip_add(&strip, STRIP_ESSENTIAL, ROLE_TEXT, "%s", run->entry.note);
    strip.right = true;
    if (run->entry.ranks)
        strip_add(&strip, 70, ROLE_DIM, "%d rank%s", run->entry.ranks, run->entry.ranks == 1 ? "" : "s");
    if (run->live && run->live->session->status.tap_on)
        strip_add(&strip, 60, ROLE_GOOD, "tap on");
    if (summary && summary->seconds >= 1)
        strip_add(&strip, 50, ROLE_DIM, "%s", units_duration(summary->seconds).text);
    strip_draw(&strip, canvas, line);
}

/* A trouble that is too long to stand beside the state gets rows of its own. */
static void draw_state(const struct board_run *run, const struct preview *preview, struct canvas *canvas,
                       struct rect *area)
{
    struct run_state state = board_run_state(run);
    struct buf text = {0};
    buf_add_text(&text, state.troubled ? state.detail : "");
    if (preview && preview->failure) {
        buf_add_text(&text, text.length ? ": " : "");
        redact_add_safe(&text, slice_of(preview->failure));
    }
    bool beside = canvas_measure(canvas, buf_text(&text)) + STATE_WIDTH <= area->width && !run->entry.note;
    draw_facts(run, &state, beside ? buf_text(&text) : "", canvas, rect_take_top(area, 1));
    if (text.length && !beside) {
        int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width - 2, 0}, ROLE_TEXT, text.data);
        struct rect place = rect_take_top(area, MIN_OF(rows, MOST_STATE_ROWS));
        rect_take_left(&place, 2);
        canvas_wrap(canvas, place, ROLE_TEXT, text.data);
    }
    buf_free(&text);
}

void board_plot_run(struct board_panel *panel, const struct panel_subject *subject, const struct board_run *run,
                    struct canvas *canvas, struct rect area)
{
    const struct course *course = previews_course(&panel->previews, run);
    const struct summary *summary = run->entry.summary;
    draw_state(run, run->live ? NULL : previews_get(&panel->previews, run), canvas, &area);
    draw_setup(subject->board, run, canvas, take_side(&area));
    if (area.height < LEAST_PLOT_HEIGHT)
        return;
    if (summary && course->count) {
        draw_course(panel, subject, run, course, canvas, area);
        return;
    }
    draw_layers(&(struct layers){{.extent = EXTENT_EMPTY}}, canvas, area);
    canvas_text(canvas, rect_centre(plot_parts(area).inside, area.width, 1), ALIGN_CENTRE, ROLE_DIM,
                summary && summary->spark.count ? "reading…"
                : !summary                      ? "Its log has not been read."
                : board_run_is_under_way(run)   ? "Nothing is measured yet."
                                                : "There is no series to plot.");
}

/* ---- Several ---- */

static const struct {
    enum stroke stroke;
    unsigned style;
} pens[PLOT_MOST_CURVES] = {
    {STROKE_HEAVY, ROLE_FPS},    {STROKE_DOUBLE, ROLE_DIT},    {STROKE_THIN, ROLE_MEDIAN}, {STROKE_DASHED, ROLE_VAE},
    {STROKE_HEAVY, ROLE_HEAT_5}, {STROKE_DOUBLE, ROLE_HEAT_3}, {STROKE_THIN, ROLE_HEAT_2}, {STROKE_DASHED, ROLE_TEXT},
};

/* `code` chooses the branch and the commit, or all the others. */
static void add_legend_keys(const struct board_run *run, const strings *keys, bool code, struct canvas *canvas,
                            struct rect *line)
{
    vec_each (key, keys) {
        struct table_cell cell = {TABLE_SCREEN};
        setup_key_cell(&run->entry.summary->setup, *key, &cell);
        if (cell.text && code == (text_equal(*key, "branch") || text_equal(*key, "commit")))
            canvas_add(canvas, line, ROLE_DIM, " %s%s%s", code ? "" : *key, code ? "" : "=", cell.text);
    }
}

static void draw_legend(const catalog_rows *rows, struct canvas *canvas, struct rect area)
{
    struct setup_columns differing = board_differing(rows);
    bool roomy = (size_t)area.height >= 2 * rows->count;
    for (size_t at = 0; at < rows->count; at++) {
        const struct board_run *run = board_run_of(rows->items[at]);
        struct table_cell title = {0}, result = {0};
        struct rect line = rect_take_top(&area, 1);
        board_title_cell(run, &title);
        board_result_cell(run, false, &result);
        canvas_add(canvas, &line, pens[at].style, "%s ", plot_stroke_sample(pens[at].stroke));
        draw_pair(canvas, &line, title.text, pens[at].style | STYLE_BOLD, result.text);
        line = rect_take_top(&area, roomy);
        rect_take_left(&line, 1);
        /* The code comes last, since a sweep's points share it and the line may be cut. */
        add_legend_keys(run, &differing.keys, false, canvas, &line);
        add_legend_keys(run, &differing.keys, true, canvas, &line);
    }
    setup_columns_free(&differing);
}

void board_plot_overlay(struct board_panel *panel, const catalog_rows *rows, struct canvas *canvas, struct rect area)
{
    struct layers layers = {{.extent = EXTENT_EMPTY}};
    struct units_text tags[PLOT_MOST_CURVES];
    const struct objective *measure = NULL;
    catalog_rows drawn = {0};
    vec_each (row, rows) {
        const struct objective *objective = (*row)->summary ? &(*row)->summary->objective : NULL;
        if (!objective || !isfinite(objective->value) || drawn.count == PLOT_MOST_CURVES ||
            (measure && !objective_comparable(measure, objective)))
            continue;
        measure = objective;
        vec_push(&drawn, *row);
        consider(&layers, previews_course(&panel->previews, board_run_of(*row)));
    }
    for (size_t at = 0; at < drawn.count; at++) {
        const struct course *course = previews_course(&panel->previews, board_run_of(drawn.items[at]));
        tags[at] = objective_text(&drawn.items[at]->summary->objective);
        layers.plot.curves[at] = (struct plot_curve){add_layer(&layers, course, course->trend), pens[at].stroke,
                                                     pens[at].style, tags[at].text};
    }
    draw_legend(&drawn, canvas, take_side(&area));
    struct rect edge = draw_layers(&layers, canvas, area);
    plot_item(canvas, &edge, ROLE_TITLE, "%s", measure ? measure->name : "nothing is measured");
    if (drawn.count < rows->count)
        plot_note(canvas, &edge, ROLE_WARN, "%zu of %zu are drawn", drawn.count, rows->count);
    vec_free(&drawn);
}
