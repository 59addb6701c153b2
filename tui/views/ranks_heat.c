#include "tui/views/ranks_heat.h"

#include <math.h>
#include <stdio.h>

#include "analysis/sample.h"
#include "tui/views/change.h"
#include "tui/views/track.h"
#include "tui/widgets/heatmap.h"
#include "tui/widgets/plot.h"

/* Each rank's DiT ms for each slot, rank by rank. */
static float *gather(const struct track *track)
{
    float *values = mem_array(track->pass->series.count, track->slots * sizeof *values), *next = values;
    const struct block **aligned = mem_array(track->slots, sizeof *aligned);
    vec_each (series, &track->pass->series) {
        track_align(track, series, false, aligned);
        for (size_t slot = 0; slot < track->slots; slot++)
            *next++ = aligned[slot] && decimal_value(aligned[slot]->dit_ms) < 1e30
                          ? (float)decimal_value(aligned[slot]->dit_ms)
                          : NAN;
    }
    free(aligned);
    return values;
}

static void compare_with_peers(float *values, size_t ranks, size_t slots)
{
    double *peers = mem_array(ranks, sizeof *peers);
    for (size_t slot = 0; slot < slots; slot++) {
        size_t count = 0;
        for (size_t rank = 0; rank < ranks; rank++)
            if (!isnan(values[rank * slots + slot]))
                peers[count++] = values[rank * slots + slot];
        double median = count > 1 ? sample_median(peers, count) : NAN;
        for (size_t rank = 0; rank < ranks; rank++)
            values[rank * slots + slot] = (float)percent_change(median, values[rank * slots + slot]);
    }
    free(peers);
}

static struct heatmap_row *label_rows(const struct roster *roster, int selected, int *selected_row)
{
    struct heatmap_row *rows = mem_array(roster->pass->series.count, sizeof *rows), *row = rows;
    vec_each (series, &roster->pass->series) {
        enum condition shown = series->rank < roster->count ? roster->members[series->rank].shown : CONDITION_UNKNOWN;
        bool grave = shown >= CONDITION_STRAGGLER;
        snprintf(row->label, sizeof row->label, "r%d%s", series->rank, grave ? condition_looks[shown].mark : "");
        row->style = grave ? condition_looks[shown].style : ROLE_DIM;
        if (series->rank == selected)
            *selected_row = (int)(row - rows);
        row++;
    }
    return rows;
}

void ranks_heat_draw(const struct roster *roster, const struct plot_window *window, int selected, struct canvas *canvas,
                     struct rect area)
{
    const struct pass *pass = roster->pass;
    if (!pass || pass->series.count < 2) {
        canvas_message(canvas, area, "A heat map needs timings from several ranks",
                       "The Job prints only rank 0's. Launch or relaunch it with --instrument to time them all.");
        return;
    }
    struct track track = track_open(pass, pass_lead_series(pass), window);
    struct heatmap map = {.row_count = (int)pass->series.count, .slots = track.slots, .selected = -1};
    struct heatmap_row *rows = label_rows(roster, selected, &map.selected);
    float *percents = gather(&track);
    compare_with_peers(percents, pass->series.count, track.slots);
    map.rows = rows;
    map.percents = percents;

    int panels = area.height > 2 ? (map.row_count + area.height - 3) / (area.height - 2) : 1;
    area = rect_take_top(
        &area, MAX_OF((map.row_count + panels - 1) / panels, heatmap_height(map.row_count, area.width - 2, false)) + 2);
    struct rect cells = heatmap_draw(&map, canvas, canvas_box(canvas, area, NULL));
    if (!rect_empty(cells)) {
        struct rect top = rect_row(rect_inset(area, 1, 0), 0);
        struct rect bottom = {cells.x, area.y + area.height - 1, cells.width, 1};
        canvas_add(canvas, &top, ROLE_TITLE, " DiT above the ranks' median ");
        size_t slot = plot_window_cursor(window);
        if (slot < track.count && map.selected >= 0)
            plot_item(canvas, &top, ROLE_CURSOR | STYLE_BOLD, "r%d, prompt %s block %d: %s", selected,
                      track_prompt_text(track.blocks[slot]).text, track.blocks[slot]->index,
                      units_change(percents[(size_t)map.selected * track.slots + slot]).text);
        heatmap_legend(canvas, top);
        track_draw_prompts(&track, canvas, bottom);
        if (window->has_cursor)
            canvas_put(canvas, bottom.x + plot_column(plot_window_cursor(window), track.slots, bottom.width), bottom.y,
                       ROLE_CURSOR | STYLE_BOLD, L'▲');
    }
    free(percents);
    free(rows);
    track_close(&track);
}
