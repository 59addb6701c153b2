#include "tui/views/layout.h"

#include "base/mem.h"
#include "tui/widgets/heatmap.h"

#define LEAST_PLOT 3 /* an edge and two rows */
#define SIDE_GAP 2
#define LIVE_SIDE 36
#define LIVE_LEAST_CHART 80
#define COMPARE_FIGURES 56
#define COMPARE_LEAST_TABLE 72
#define LEAST_TABLE 9
#define LEAST_RANK_PLOT 6
#define ROOMY_RANK_PLOT 9

static int divide_up(int count, int by)
{
    return by > 0 ? (count + by - 1) / by : 0;
}

static bool heavier(const int *weights, int a, int b)
{
    return weights[a] > weights[b] || (weights[a] == weights[b] && a < b);
}

static bool is_kept(const int *weights, int count, int which, int room)
{
    int ahead = 0;
    for (int i = 0; i < count; i++)
        ahead += heavier(weights, i, which);
    return ahead < room;
}

void layout_stack(struct rect area, const int *weights, int count, struct rect *plots)
{
    int rows = area.height - 1, room = rows < 2 ? 0 : MAX_OF(rows / LEAST_PLOT, 1), total = 0;
    for (int i = 0; i < count; i++)
        total += is_kept(weights, count, i, room) ? weights[i] : 0;
    int least = MIN_OF(rows, LEAST_PLOT), spare = rows - least * MIN_OF(room, count);
    for (int i = 0; i < count; i++) {
        plots[i] = (struct rect){area.x, area.y, 0, 0};
        if (!total || !is_kept(weights, count, i, room))
            continue;
        int share = (spare * weights[i] + total / 2) / total;
        spare -= share;
        total -= weights[i];
        plots[i] = rect_take_top(&area, least + share);
        plots[i].height++;
    }
}

static struct rect take_side(struct rect *area, int width, int least_left)
{
    if (area->width < least_left + SIDE_GAP + width)
        return (struct rect){area->x, area->y, 0, 0};
    struct rect side = rect_take_right(area, width);
    rect_take_right(area, SIDE_GAP);
    return side;
}

int layout_rank_cells(int width, int ranks)
{
    return MAX_OF(width + 1 - LAYOUT_RANK_LABEL, 0) / (LAYOUT_RANK_CELL + (ranks > 10));
}

struct live_layout layout_live(struct rect area, int phase_cells, int ranks)
{
    struct live_layout layout;
    int height = area.height, most_phase_rows = height >= 30 ? 2 : height >= 6;
    layout.phases = rect_take_top(&area, MIN_OF(divide_up(phase_cells, area.width), most_phase_rows));
    rect_take_top(&area, height >= 30);
    layout.side = take_side(&area, LIVE_SIDE, LIVE_LEAST_CHART);

    /* Cells with timings, and a row for the legend, if they take little from the plots; else a glyph for each rank. */
    int cell_rows = divide_up(ranks, layout_rank_cells(area.width, ranks));
    int most_strip_rows = height >= 36 ? 5 : height >= 26 ? 3 : height >= 18 ? 2 : height >= 8;
    int strip_rows = cell_rows < most_strip_rows ? cell_rows + 1 : MIN_OF(most_strip_rows, 2);
    layout.strip = rect_take_bottom(&area, ranks > 1 ? strip_rows : MIN_OF(ranks, strip_rows));
    layout.caption = rect_take_top(&area, height >= 10);
    layout.chart = area;
    return layout;
}

/* Rows for a heat map: one panel if the table and a plot still fit whole; else wide panels; else narrow ones. */
static int heat_rows(struct rect area, int timed, int table, int least_table)
{
    int wide = heatmap_height(timed, area.width - 2, true), narrow = heatmap_height(timed, area.width - 2, false);
    if (timed < 2)
        return 0;
    if (timed + 2 + table + (area.height >= 28 ? LEAST_RANK_PLOT : 0) <= area.height)
        return timed + 2;
    return wide + 2 + least_table <= area.height ? wide + 2 : narrow + 2 + least_table <= area.height ? narrow + 2 : 0;
}

struct ranks_layout layout_ranks(struct rect area, int ranks, int timed, int groups)
{
    struct ranks_layout layout;
    layout.summary = rect_take_top(&area, area.height >= 6);
    rect_take_top(&area, area.height >= 28);
    int table = ranks + 1, least_table = MIN_OF(table, LEAST_TABLE);
    int heat = heat_rows(area, timed, table, least_table), rest = area.height - heat;
    int grid = groups > 1 && groups + 2 + table + (timed ? ROOMY_RANK_PLOT : 0) <= rest ? groups + 2 : 0;
    int plot = rest - grid - table;
    if (plot < LEAST_RANK_PLOT)
        plot = rest - least_table >= ROOMY_RANK_PLOT ? ROOMY_RANK_PLOT : 0;
    plot = timed ? plot : 0;
    bool hidden = !heat && table > rest - plot;
    layout.strip = rect_take_top(&area, hidden && area.height >= 8 ? 2 : 0);
    layout.table = rect_take_top(&area, MIN_OF(table, area.height - heat - grid - plot));
    layout.groups = rect_take_top(&area, grid);
    layout.heat = rect_take_top(&area, heat);
    layout.plot = rect_take_top(&area, plot);
    return layout;
}

struct compare_layout layout_compare(struct rect area, bool has_table, bool in_table)
{
    struct compare_layout layout;
    bool both = has_table && area.width >= COMPARE_FIGURES + SIDE_GAP + COMPARE_LEAST_TABLE;
    layout.figures = rect_take_left(&area, both ? COMPARE_FIGURES : in_table ? 0 : area.width);
    rect_take_left(&area, both ? SIDE_GAP + 1 : 0);
    layout.table = area;
    return layout;
}

struct metrics_layout layout_metrics(struct rect area, int rows, int plots)
{
    struct metrics_layout layout;
    layout.summary = rect_take_top(&area, area.height >= 10);
    int most = area.height < 2 * LEAST_PLOT + 1 || !plots
                   ? area.height
                   : MAX_OF(MIN_OF(area.height * 2 / 5, area.height - plots * LEAST_PLOT - 1), LEAST_PLOT);
    layout.table = rect_take_top(&area, MIN_OF(rows + 1, most));
    layout.chart = area;
    return layout;
}

struct scope_layout layout_trace(struct rect area, int scopes, bool in_scopes)
{
    struct scope_layout layout;
    int most = area.height >= 24 ? area.height * 2 / 5 : in_scopes ? area.height : 0;
    layout.scopes = rect_take_top(&area, MIN_OF(scopes + 2, most));
    rect_take_top(&area, area.height >= 16 && most);
    layout.ops = rect_take_top(&area, area.height >= LEAST_PLOT || !most ? area.height : 0);
    return layout;
}
