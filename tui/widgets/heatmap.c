#include "tui/widgets/heatmap.h"

#include <math.h>

#define LABEL_WIDTH 5
#define LEAST_PANEL 14
#define WIDE_PANEL 36

static const struct {
    float from;
    uint32_t shade, ascii;
    const char *label;
} steps[HEAT_STEPS] = {
    {-INFINITY, L'·', '.', "<2"}, {2, L'░', ':', "2+"},    {5, L'▒', '=', "5+"},
    {10, L'▓', '%', "10+"},       {20, L'█', '#', "20+%"},
};

static void put_step(struct canvas *canvas, int x, int y, int step)
{
    canvas_put(canvas, x, y, ROLE_HEAT_1 + (unsigned)step,
               canvas->glyphs == GLYPHS_ASCII ? steps[step].ascii : steps[step].shade);
}

static int most_panels(int width, int panel)
{
    return MAX_OF((width + 1) / (panel + 1), 1);
}

static int divide_up(int count, int by)
{
    return (count + by - 1) / by;
}

int heatmap_height(int row_count, int width, bool wide)
{
    return divide_up(row_count, most_panels(width, wide ? WIDE_PANEL : LEAST_PANEL));
}

static void draw_cells(const float *percents, size_t slots, struct canvas *canvas, struct rect line)
{
    for (size_t x = 0, width = (size_t)line.width; x < width; x++) {
        size_t from = x * slots / width, to = MAX_OF((x + 1) * slots / width, from + 1);
        float highest = NAN;
        for (size_t slot = from; slot < to; slot++)
            highest = fmaxf(highest, percents[slot]);
        int step = HEAT_STEPS - 1;
        while (step && highest < steps[step].from)
            step--;
        if (!isnan(highest))
            put_step(canvas, line.x + (int)x, line.y, step);
    }
}

struct rect heatmap_draw(const struct heatmap *map, struct canvas *canvas, struct rect area)
{
    if (rect_empty(area) || !map->row_count || !map->slots)
        return (struct rect){0};
    int panels = MIN_OF(divide_up(map->row_count, area.height), most_panels(area.width, LEAST_PANEL));
    int height = MIN_OF(divide_up(map->row_count, panels), area.height), width = (area.width + 1) / panels - 1;
    int first = MAX_OF(map->selected, 0) / (panels * height) * panels * height;
    for (int i = 0; i < panels * height && first + i < map->row_count; i++) {
        const struct heatmap_row *row = &map->rows[first + i];
        struct rect line = {area.x + i / height * (width + 1), area.y + i % height, width, 1};
        canvas_text(canvas, rect_take_left(&line, LABEL_WIDTH), ALIGN_LEFT,
                    row->style | (first + i == map->selected ? STYLE_SELECTED : 0), row->label);
        draw_cells(map->percents + (size_t)(first + i) * map->slots, map->slots, canvas, line);
    }
    struct rect cells = {area.x, area.y, width, height};
    rect_take_left(&cells, LABEL_WIDTH);
    return cells;
}

void heatmap_legend(struct canvas *canvas, struct rect edge)
{
    int width = 1;
    for (int step = 0; step < HEAT_STEPS; step++)
        width += canvas_measure(canvas, steps[step].label) + 3;
    if (rect_empty(edge) || width > edge.width)
        return;
    struct rect line = rect_take_right(&edge, width);
    canvas_add(canvas, &line, ROLE_DIM, " ");
    for (int step = 0; step < HEAT_STEPS; step++) {
        put_step(canvas, rect_take_left(&line, 1).x, line.y, step);
        canvas_add(canvas, &line, ROLE_DIM, " %s ", steps[step].label);
    }
}
