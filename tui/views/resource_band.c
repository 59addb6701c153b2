#include "tui/views/resource_band.h"

#include <math.h>
#include <wchar.h>

#include "report/share_table.h"
#include "tui/widgets/area.h"
#include "tui/widgets/bar.h"

#define WIDE_PANEL 40 /* has room for bars */
#define VALUE_WIDTH 10
#define BAR_WIDTH 10
#define STALE_SHARE 0.05
#define LONGEST_HOLD (2 * MINUTE) /* samples further apart than this, and than their neighbours, leave a gap */

static const unsigned styles[RESOURCES] = {
    [RESOURCE_MEMORY] = ROLE_DIT,        [RESOURCE_SHM] = ROLE_DIT,   [RESOURCE_DISK] = ROLE_DIT,
    [RESOURCE_DEVICE_MEMORY] = ROLE_VAE, [RESOURCE_BUSY] = ROLE_FPS,  [RESOURCE_POWER] = ROLE_MEDIAN,
    [RESOURCE_CACHE] = ROLE_HEAT_2,      [RESOURCE_ERRORS] = ROLE_BAD};

int time_axis_column(const struct time_axis *axis, nanos time, int width)
{
    double place = (double)(time - axis->from) / (double)(axis->until - axis->from);
    return place < 0 ? -1 : place > 1 ? width : MIN_OF((int)(place * width), width - 1);
}

/* The sample that stands for a time: the last up to then, unless the tap was away. NULL for none. */
static const struct usage *sample_at(const struct resource_band *band, const struct usage *from, nanos time)
{
    const struct usage *first = band->curve.points.items, *last = vec_last(&band->curve.points);
    while (from && from < last && from[1].time <= time)
        from++;
    if (!from || from->time > time)
        return NULL;
    nanos usual = from > first ? from->time - from[-1].time : 0, next = from < last ? from[1].time : time;
    bool only_changes = band->resource == RESOURCE_ERRORS;
    return only_changes || next - from->time <= LONGEST_HOLD + 3 * usual || time - from->time <= usual ? from : NULL;
}

/* What the top of the chart stands for. */
static double whole_of(const struct resource_band *band)
{
    if (band->curve.limit > 0)
        return band->curve.limit;
    if (text_equal(resource_infos[band->resource].unit, "percent"))
        return 100;
    /* A round number, so that the chart is seldom rescaled. */
    double peak = fmax(curve_peak(&band->curve), 1);
    double step = text_equal(resource_infos[band->resource].unit, "bytes") ? exp2(floor(log2(peak)) - 2)
                                                                           : pow(10, floor(log10(peak)));
    return (floor(peak / step) + 1) * step;
}

/* Each slot shows the highest of its samples, so that no peak is hidden. */
static void draw_chart(const struct resource_band *band, const struct time_axis *axis, struct canvas *canvas,
                       struct rect chart)
{
    int slots = chart.width * AREA_ACROSS;
    double *fractions = mem_array((size_t)slots, sizeof *fractions), whole = whole_of(band);
    const struct usage *point = band->curve.points.items, *end = point + band->curve.points.count;
    for (int slot = 0; slot < slots; slot++) {
        nanos until = axis->from + (nanos)((double)(axis->until - axis->from) * (slot + 1) / slots);
        double highest = NAN;
        for (; point < end && point->time <= until; point++)
            highest = point->time >= axis->from ? fmax(highest, point->high) : highest;
        const struct usage *held = point > band->curve.points.items ? sample_at(band, point - 1, until) : NULL;
        fractions[slot] = (isnan(highest) && held ? held->value : highest) / whole;
    }
    area_draw(canvas, chart, band->curve.limit > 0 ? AREA_HEAT : styles[band->resource], fractions);
    free(fractions);
}

/* Says what the chart's top stands for, in a corner that the curve leaves free. */
static void draw_scale(const struct resource_band *band, struct canvas *canvas, struct rect chart)
{
    enum { LEAST_ROWS = 3 };
    double whole = whole_of(band);
    char *label = band->curve.limit > 0 ? mem_printf(" limit %s ", quantity_of_bytes(whole).text)
                                        : mem_printf(" %s ", resource_infos[band->resource].format(whole).text);
    int width = canvas_measure(canvas, label), free_cells = 0;
    while (free_cells < MIN_OF(width, chart.width) && canvas_at(canvas, chart.x + free_cells, chart.y).character == ' ')
        free_cells++;
    if (chart.height >= LEAST_ROWS && free_cells == width)
        canvas_text(canvas, chart, ALIGN_LEFT, ROLE_AXIS, label);
    free(label);
}

static void draw_figures(const struct resource_band *band, double value, struct canvas *canvas, struct rect line)
{
    const struct resource_info *info = &resource_infos[band->resource];
    bool bad = band->alerted || (band->resource == RESOURCE_ERRORS && value > 0);
    struct rect rest = line;
    canvas_add(canvas, &rest, bad ? ROLE_BAD : ROLE_TITLE, "%s%s", info->name, band->alerted ? " !" : "");
    if (band->curve.limit > 0) {
        char *limit =
            mem_printf(line.width >= WIDE_PANEL ? " of %s" : "/%s", quantity_of_bytes(band->curve.limit).text);
        canvas_text(canvas, rect_take_right(&rest, canvas_measure(canvas, limit)), ALIGN_RIGHT, ROLE_DIM, limit);
        free(limit);
    }
    canvas_text(canvas, rest, ALIGN_RIGHT, bad ? ROLE_BAD : ROLE_VALUE, info->format(value).text);
    if (band->selected)
        canvas_mark(canvas, line, STYLE_SELECTED);
}

static void draw_row(const struct resource_band *band, const char *name, double value, double whole,
                     struct canvas *canvas, struct rect line)
{
    bool wide = line.width >= WIDE_PANEL;
    rect_take_left(&line, 1);
    canvas_text(canvas, rect_take_right(&line, VALUE_WIDTH), ALIGN_RIGHT, ROLE_TEXT,
                resource_infos[band->resource].format(value).text);
    if (wide && whole > 0)
        bar_draw(canvas, rect_take_right(&line, BAR_WIDTH), styles[band->resource], value / whole);
    rect_take_right(&line, wide);
    const char *aside = band->resource == RESOURCE_MEMORY ? strstr(name, " (") : NULL;
    bool fits = canvas_measure(canvas, name) <= line.width;
    canvas_printf(canvas, line, ALIGN_LEFT, ROLE_DIM, "%.*s", aside && !fits ? (int)(aside - name) : -1, name);
}

static bool has_cell(const struct resource_band *band, const struct share *share)
{
    return band->resource == RESOURCE_BUSY || band->resource == RESOURCE_POWER ||
           (band->resource == RESOURCE_DEVICE_MEMORY && share_is_total(share));
}

/* A cell for each core, or for power each device, with a space between devices, in as many rows as that takes. */
static void draw_cores(const struct resource_band *band, const struct breakdown *breakdown, struct canvas *canvas,
                       struct rect *panel)
{
    static const wchar_t levels[] = L"▁▂▃▄▅▆▇", plain_levels[] = L"_░░▒▒▓█";
    const char *label = band->resource == RESOURCE_POWER ? " by device " : " by core ";
    double whole = band->resource == RESOURCE_DEVICE_MEMORY ? 1 : 100;
    struct rect line = {0};
    int device = -1;
    vec_each (share, &breakdown->shares)
        whole = has_cell(band, share) ? fmax(whole, share->value) : whole;
    vec_each (share, &breakdown->shares) {
        if (!has_cell(band, share))
            continue;
        rect_take_left(&line, share->device != device);
        if (rect_empty(line)) {
            line = rect_take_top(panel, 1);
            canvas_text(canvas, rect_take_left(&line, (int)strlen(label)), ALIGN_LEFT, ROLE_DIM,
                        device < 0 ? label : "");
        }
        size_t level = (size_t)lround(fmax(share->value / whole, 0) * (double)(wcslen(levels) - 1));
        canvas_fill(canvas, rect_take_left(&line, 1), styles[band->resource],
                    (uint32_t)(canvas->glyphs == GLYPHS_BRAILLE ? levels : plain_levels)[level]);
        device = share->device;
    }
}

static void draw_shares(const struct resource_band *band, const struct breakdown *breakdown, struct canvas *canvas,
                        struct rect panel)
{
    struct breakdown kinds = breakdown_by_kind(band->resource == RESOURCE_DEVICE_MEMORY ? breakdown : NULL);
    const struct breakdown *listed = band->resource == RESOURCE_DEVICE_MEMORY ? &kinds : breakdown;
    double whole = 0;
    draw_cores(band, breakdown, canvas, &panel);
    vec_each (share, &listed->shares)
        whole = band->resource == RESOURCE_ERRORS ? 0 : fmax(whole, share->value);
    vec_each (share, &listed->shares)
        if (panel.height && !has_cell(band, share) && share->value > 0)
            draw_row(band, share_name(share).text, share->value, whole, canvas, rect_take_top(&panel, 1));
    vec_free(&kinds.shares);
}

static void say_unavailable(const struct resource_band *band, struct canvas *canvas, struct rect chart)
{
    if (band->resource == RESOURCE_BUSY)
        canvas_printf(canvas, chart, ALIGN_LEFT, ROLE_DIM, " not available: needs driver 2.30.2; this is %s",
                      band->history->driver ? band->history->driver : "unknown");
    else
        canvas_text(canvas, chart, ALIGN_LEFT, ROLE_DIM, " not available");
}

void resource_band_draw(const struct resource_band *band, const struct time_axis *axis, struct canvas *canvas,
                        struct rect panel, struct rect chart)
{
    const struct usage *sample =
        axis->cursor ? sample_at(band, band->curve.points.items, axis->cursor) : vec_last(&band->curve.points);
    const struct breakdown *breakdown = sample ? curve_breakdown_at(&band->curve, sample->time) : NULL;
    draw_figures(band, sample ? sample->value : NAN, canvas, rect_take_top(&panel, 1));
    if (!band->curve.points.count) {
        say_unavailable(band, canvas, chart);
        return;
    }
    if (panel.height && band->resource != RESOURCE_ERRORS)
        draw_row(band, "peak", curve_peak(&band->curve), 0, canvas, rect_take_top(&panel, 1));
    /* Older breakdowns are thinned, so the nearest may be of another state of things. */
    if (breakdown && panel.height && fabs(breakdown->total - sample->value) > STALE_SHARE * sample->value)
        canvas_printf(canvas, rect_take_top(&panel, 1), ALIGN_LEFT, ROLE_DIM, " %s earlier:",
                      units_duration(round((double)(sample->time - breakdown->time) / (double)SECOND)).text);
    if (breakdown && panel.height)
        draw_shares(band, breakdown, canvas, panel);
    if (band->resource == RESOURCE_ERRORS && curve_peak(&band->curve) == 0) {
        canvas_text(canvas, chart, ALIGN_LEFT, ROLE_DIM, " no counter has risen since the first sample");
        return;
    }
    draw_chart(band, axis, canvas, chart);
    draw_scale(band, canvas, chart);
}
