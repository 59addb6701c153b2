#include "tui/widgets/plot_curve.h"

#include <wchar.h>

#define OFF_SCALE (-1)
#define STICKINESS 0.2 /* of a row: a value at the border of two must not make the curve jump to and fro */

/* A piece is named by the two sides of its cell that it joins. */
enum piece { LEFT_RIGHT, UP_DOWN, LEFT_DOWN, UP_RIGHT, LEFT_UP, DOWN_RIGHT };

static const struct {
    const char *sample;
    const wchar_t *pieces;
} strokes[STROKE_COUNT] = {
    [STROKE_HEAVY] = {"━", L"━┃┓┗┛┏"},
    [STROKE_THIN] = {"─", L"─│┐└┘┌"},
    [STROKE_DASHED] = {"╌", L"╌╎┐└┘┌"},
    [STROKE_DOUBLE] = {"═", L"═║╗╚╝╔"},
};

struct pen {
    const struct plot_curve *curve;
    struct canvas *canvas;
    struct rect inside;
    int column, row; /* where it last drew */
};

const char *plot_stroke_sample(enum stroke stroke)
{
    return strokes[stroke].sample;
}

static bool is_near(const struct plot_scale *scale, double height, int row)
{
    return row != OFF_SCALE && fabs(scale->rows - height - (row + 0.5)) < 0.5 + STICKINESS;
}

/* The final row comes first, so that the curve ends at the true height of its last value. */
static int row_of(const struct plot_scale *scale, double value, int final_row, int last_row)
{
    double height = plot_scale_height(scale, value);
    if (!(height > -1e-6 && height < scale->rows + 1e-6))
        return OFF_SCALE;
    if (is_near(scale, height, final_row))
        return final_row;
    if (is_near(scale, height, last_row))
        return last_row;
    return scale->rows - 1 - (int)fmin(fmax(floor(height), 0), scale->rows - 1);
}

static void put(const struct pen *pen, int row, enum piece piece)
{
    enum stroke stroke = pen->curve->stroke;
    if (pen->curve->tag_only)
        return;
    uint32_t character = (uint32_t)strokes[stroke].pieces[piece];
    if (pen->canvas->glyphs == GLYPHS_ASCII && piece == LEFT_RIGHT)
        character = (uint32_t) "=-~#"[stroke];
    canvas_put(pen->canvas, pen->inside.x + pen->column, pen->inside.y + row, pen->curve->style, character);
}

/* Draws the next column, which ends at this row. */
static void step(struct pen *pen, int row)
{
    int from = pen->row == OFF_SCALE ? row : pen->row;
    pen->column++;
    pen->row = row;
    if (row == OFF_SCALE)
        return;
    for (int between = MIN_OF(from, row) + 1; between < MAX_OF(from, row); between++)
        put(pen, between, UP_DOWN);
    if (from != row)
        put(pen, from, row > from ? LEFT_DOWN : LEFT_UP);
    put(pen, row, from == row ? LEFT_RIGHT : row > from ? UP_RIGHT : DOWN_RIGHT);
}

static int column_of(size_t slot, size_t slots, int width)
{
    return (int)((2 * slot + 1) * (size_t)width / (2 * slots));
}

static void draw_tag(const struct pen *pen)
{
    struct rect gutter = {pen->inside.x - 1 - PLOT_GUTTER, pen->inside.y + pen->row, PLOT_GUTTER, 1};
    if (!pen->curve->tag || pen->row == OFF_SCALE || canvas_measure(pen->canvas, pen->curve->tag) > PLOT_GUTTER)
        return;
    canvas_fill(pen->canvas, gutter, ROLE_TEXT, ' ');
    canvas_text(pen->canvas, gutter, ALIGN_RIGHT, pen->curve->style, pen->curve->tag);
    canvas_put(pen->canvas, gutter.x + PLOT_GUTTER, gutter.y, pen->curve->style, L'►');
}

void plot_curve_draw(const struct plot_curve *curve, size_t slots, const struct plot_scale *scale,
                     struct canvas *canvas, struct rect inside)
{
    struct pen pen = {curve, canvas, inside, -1, OFF_SCALE};
    size_t end = curve->values ? slots : 0;
    while (end && isnan(curve->values[end - 1]))
        end--;
    int final_row = end ? row_of(scale, curve->values[end - 1], OFF_SCALE, OFF_SCALE) : OFF_SCALE;
    for (size_t slot = 0, next; slot < end; slot = next) {
        for (next = slot + 1; next < end && isnan(curve->values[next]);)
            next++;
        int column = column_of(slot, slots, inside.width), row = row_of(scale, curve->values[slot], final_row, pen.row);
        /* Of the values that share a column, the last is drawn. */
        if (isnan(curve->values[slot]) || (next < end && column_of(next, slots, inside.width) == column))
            continue;
        if (pen.row == OFF_SCALE || row == OFF_SCALE)
            pen.column = column - 1;
        for (int from = pen.row, columns = column - pen.column, at = 1; at < columns; at++)
            step(&pen, from + (int)lround((double)(row - from) * at / columns));
        step(&pen, row);
    }
    draw_tag(&pen);
}
