#include "tui/widgets/plot.h"

#include <stdio.h>
#include <stdlib.h>

#define DOTS_ACROSS 2
#define DOTS_DOWN 4
#define LEAST_BAND_DOTS DOTS_DOWN /* a thinner band would only blur the line */
#define BRAILLE_BLANK 0x2800U

/* A cell's dots are bits: two for each row from the top, the left one first. */
struct raster {
    int width, height;
    uint8_t *cells;
};

struct dot {
    int x, y;
};

struct plot_parts plot_parts(struct rect area)
{
    struct plot_parts parts;
    parts.labels = rect_inset(rect_take_left(&area, PLOT_GUTTER), 0, 1);
    area = rect_inset(area, 1, 0);
    parts.top = rect_take_top(&area, 1);
    parts.bottom = rect_take_bottom(&area, 1);
    parts.inside = area;
    return parts;
}

static int dot_column(size_t slot, size_t slots, int width)
{
    return (int)((2 * slot + 1) * (size_t)width * DOTS_ACROSS / (2 * MAX_OF(slots, 1)));
}

int plot_column(size_t slot, size_t slots, int width)
{
    return dot_column(slot, slots, width) / DOTS_ACROSS;
}

size_t plot_slot(int column, size_t slots, int width)
{
    return (size_t)(2 * column + 1) * slots / (size_t)(2 * MAX_OF(width, 1));
}

static uint32_t glyph_of(unsigned dots, enum glyphs glyphs)
{
    static const uint8_t braille[] = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    /* By which rows have a dot, the top one being the lowest bit. Every console font has the half blocks. */
    static const wchar_t blocks[] = L" ▀▀▀▄██▀▄███▄█▄█", ascii[] = L" '-'-:-|_::|.|||";
    unsigned pattern = 0, rows = 0;
    for (unsigned bit = 0; bit < COUNT_OF(braille); bit++)
        if (dots & 1U << bit) {
            pattern |= braille[bit];
            rows |= 1U << bit / DOTS_ACROSS;
        }
    return glyphs == GLYPHS_BRAILLE ? BRAILLE_BLANK + pattern
                                    : (uint32_t)(glyphs == GLYPHS_BLOCKS ? blocks : ascii)[rows];
}

static uint8_t *cell_of(const struct raster *raster, struct dot dot)
{
    return &raster->cells[dot.y / DOTS_DOWN * raster->width + dot.x / DOTS_ACROSS];
}

static uint8_t bit_of(struct dot dot)
{
    return (uint8_t)(1U << (dot.y % DOTS_DOWN * DOTS_ACROSS + dot.x % DOTS_ACROSS));
}

static void set_dot(struct raster *raster, struct dot dot)
{
    *cell_of(raster, dot) |= bit_of(dot);
}

static void join_dots(struct raster *raster, struct dot from, struct dot to)
{
    int steps = MAX_OF(abs(to.x - from.x), abs(to.y - from.y));
    for (int step = 1; step < steps; step++)
        set_dot(raster, (struct dot){from.x + (int)lround((double)(to.x - from.x) * step / steps),
                                     from.y + (int)lround((double)(to.y - from.y) * step / steps)});
    set_dot(raster, to);
}

/* Counted from the top: -1 above the scale, and the number of dots below it. */
static int dot_row(const struct plot_scale *scale, double value)
{
    double dots = scale->rows * DOTS_DOWN, height = plot_scale_height(scale, value) * DOTS_DOWN;
    /* Rounding must not push off the scale the very value that it was fitted to. */
    return height > dots + 1e-6 ? -1
           : height < -1e-6     ? (int)dots
                                : (int)(dots - 1 - fmin(fmax(floor(height), 0), dots - 1));
}

static bool on_scale(const struct plot_scale *scale, int row)
{
    return row >= 0 && row < scale->rows * DOTS_DOWN;
}

static struct raster raster_new(struct rect inside)
{
    return (struct raster){inside.width, inside.height, mem_array((size_t)inside.width, (size_t)inside.height)};
}

/* Draws the cells that have a dot, and frees the raster. */
static void raster_show(struct raster *raster, struct canvas *canvas, struct rect inside, unsigned style)
{
    for (int cell = 0; cell < raster->width * raster->height; cell++)
        if (raster->cells[cell])
            canvas_put(canvas, inside.x + cell % raster->width, inside.y + cell / raster->width, style,
                       glyph_of(raster->cells[cell], canvas->glyphs));
    free(raster->cells);
}

/* Sets every dot that is below one. */
static void fill_down(struct raster *raster)
{
    for (int x = 0; x < raster->width * DOTS_ACROSS; x++) {
        bool below = false;
        for (struct dot dot = {x, 0}; dot.y < raster->height * DOTS_DOWN; dot.y++) {
            below = below || *cell_of(raster, dot) & bit_of(dot);
            if (below)
                set_dot(raster, dot);
        }
    }
}

static void draw_line(const struct plot *plot, const struct plot_scale *scale, struct canvas *canvas,
                      struct rect inside)
{
    struct raster raster = raster_new(inside);
    struct dot last = {-1, -1};
    size_t shown = 0;
    struct dot only = last;
    for (size_t slot = 0; plot->line && slot < plot->slots; slot++) {
        struct dot dot = {dot_column(slot, plot->slots, inside.width),
                          isnan(plot->line[slot]) ? -1 : dot_row(scale, plot->line[slot])};
        if (on_scale(scale, dot.y)) {
            join_dots(&raster, on_scale(scale, last.y) ? last : dot, dot);
            only = dot;
            shown++;
        }
        if (!plot->sparse || !isnan(plot->line[slot]))
            last = dot;
    }
    if (plot->filled && canvas->glyphs == GLYPHS_BRAILLE) /* solid cells would outweigh the curves */
        fill_down(&raster);
    raster_show(&raster, canvas, inside, plot->style);
    if (shown == 1) /* one dot alone is easily missed */
        canvas_put(canvas, inside.x + only.x / DOTS_ACROSS, inside.y + only.y / DOTS_DOWN, plot->style, L'•');
}

/* Drawn before the line, which they must not hide. */
static struct plot_overflow draw_edge_marks(const struct plot *plot, const struct plot_scale *scale,
                                            struct canvas *canvas, struct rect inside)
{
    struct plot_overflow overflow = {0};
    for (size_t slot = 0; plot->line && slot < plot->slots; slot++) {
        int row = isnan(plot->line[slot]) ? 0 : dot_row(scale, plot->line[slot]);
        if (on_scale(scale, row))
            continue;
        ++*(row < 0 ? &overflow.above : &overflow.below);
        canvas_put(canvas, inside.x + plot_column(slot, plot->slots, inside.width),
                   row < 0 ? inside.y : inside.y + inside.height - 1, ROLE_DIM, row < 0 ? L'▲' : L'▼');
    }
    return overflow;
}

/* The columns from one slot up to the next, so that what is drawn by cells has no holes when slots are wide. */
static struct rect slot_columns(const struct plot *plot, size_t slot, struct rect inside)
{
    int from = (int)(slot * (size_t)inside.width / plot->slots),
        to = (int)((slot + 1) * (size_t)inside.width / plot->slots);
    return (struct rect){inside.x + from, inside.y, MAX_OF(to - from, 1), 1};
}

/* One dot in every other cell, so that the line stands out from it. */
static void draw_band(const struct plot *plot, const struct plot_scale *scale, struct canvas *canvas,
                      struct rect inside)
{
    for (size_t slot = 0; plot->band_low && slot < plot->slots; slot++) {
        if (!(plot->band_low[slot] <= plot->band_high[slot]))
            continue;
        int top = MAX_OF(dot_row(scale, plot->band_high[slot]), 0);
        int bottom = MIN_OF(dot_row(scale, plot->band_low[slot]), scale->rows * DOTS_DOWN - 1);
        struct rect columns = slot_columns(plot, slot, inside);
        for (int row = top / DOTS_DOWN; bottom - top >= LEAST_BAND_DOTS && row <= bottom / DOTS_DOWN; row++)
            for (int x = columns.x + (columns.x + row) % 2; x < columns.x + columns.width; x += 2)
                canvas_put(canvas, x, inside.y + row, ROLE_BAND, L'·');
    }
}

static void draw_cursor(const struct plot *plot, const struct plot_scale *scale, struct canvas *canvas,
                        struct rect inside)
{
    if (plot->cursor >= plot->slots)
        return;
    int x = inside.x + plot_column(plot->cursor, plot->slots, inside.width);
    canvas_fill(canvas, (struct rect){x, inside.y, 1, inside.height}, ROLE_CURSOR, L'│');
    if (!plot->line || isnan(plot->line[plot->cursor]))
        return;
    int row = dot_row(scale, plot->line[plot->cursor]);
    canvas_put(canvas, x, inside.y + MIN_OF(MAX_OF(row, 0) / DOTS_DOWN, inside.height - 1), ROLE_CURSOR | STYLE_BOLD,
               on_scale(scale, row) ? L'●'
               : row < 0            ? L'▲'
                                    : L'▼');
}

static void draw_frame(struct canvas *canvas, struct rect area, bool joined)
{
    rect_take_left(&area, PLOT_GUTTER);
    canvas_box(canvas, area, NULL);
    if (joined) {
        canvas_put(canvas, area.x, area.y, ROLE_BORDER, L'├');
        canvas_put(canvas, area.x + area.width - 1, area.y, ROLE_BORDER, L'┤');
    }
}

static void draw_labels(const struct plot_scale *scale, struct canvas *canvas, struct rect labels)
{
    for (int row = 0; row < scale->rows; row++) {
        if (!plot_scale_is_labelled(scale, row))
            continue;
        struct rect line = rect_row(labels, scale->rows - 1 - row);
        canvas_text(canvas, line, ALIGN_RIGHT, ROLE_AXIS, plot_scale_label(scale, row).text);
        canvas_put(canvas, line.x + line.width, line.y, ROLE_BORDER, L'┤');
    }
}

struct plot_overflow plot_draw(const struct plot *plot, struct canvas *canvas, struct rect area, bool joined)
{
    struct plot_parts parts = plot_parts(area);
    if (rect_empty(parts.inside))
        return (struct plot_overflow){0};
    draw_frame(canvas, area, joined);
    if (extent_is_empty(plot->extent))
        return (struct plot_overflow){0};
    struct plot_scale scale = plot_scale_fit(plot->extent, parts.inside.height, plot->log);
    draw_labels(&scale, canvas, parts.labels);
    draw_band(plot, &scale, canvas, parts.inside);
    struct plot_overflow overflow = draw_edge_marks(plot, &scale, canvas, parts.inside);
    draw_line(plot, &scale, canvas, parts.inside);
    for (int curve = PLOT_MOST_CURVES; curve--;)
        plot_curve_draw(&plot->curves[curve], plot->slots, &scale, canvas, parts.inside);
    draw_cursor(plot, &scale, canvas, parts.inside);
    return overflow;
}

void plot_tick(struct canvas *canvas, struct rect *edge, int x, const char *label)
{
    if (rect_empty(*edge) || x < edge->x || x + canvas_measure(canvas, label) + 1 > edge->x + edge->width)
        return;
    rect_take_left(edge, x - edge->x);
    canvas_add(canvas, edge, ROLE_BORDER, "┴");
    canvas_add(canvas, edge, ROLE_AXIS, "%s", label);
    rect_take_left(edge, 1);
}

static void PRINTF_LIKE(5, 0) write_on_edge(struct canvas *canvas, struct rect *edge, enum align side, unsigned style,
                                            const char *format, va_list arguments)
{
    char *text = mem_vprintf(format, arguments);
    int width = canvas_measure(canvas, text) + 2;
    if (width <= edge->width)
        canvas_printf(canvas, (side == ALIGN_LEFT ? rect_take_left : rect_take_right)(edge, width), ALIGN_LEFT, style,
                      " %s ", text);
    free(text);
}

void plot_item(struct canvas *canvas, struct rect *edge, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_on_edge(canvas, edge, ALIGN_LEFT, style, format, arguments);
    va_end(arguments);
}

void plot_note(struct canvas *canvas, struct rect *edge, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_on_edge(canvas, edge, ALIGN_RIGHT, style, format, arguments);
    va_end(arguments);
}
