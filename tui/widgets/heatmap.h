/* A grid of percentages in five shades, a row for each labelled thing. Rows that do not fit go in panels side by side.
 * A cell that stands for several values shows the highest. It borrows its arrays. */
#ifndef RFTOP_TUI_WIDGETS_HEATMAP_H
#define RFTOP_TUI_WIDGETS_HEATMAP_H

#include "tui/core/canvas.h"

struct heatmap_row {
    char label[12];
    unsigned style;
};

struct heatmap {
    const struct heatmap_row *rows;
    int row_count;
    size_t slots;
    const float *percents; /* `slots` for each row in turn; NAN is left blank */
    int selected;          /* a row, which is kept in sight; or -1 */
};

/* The least height that shows every row at this width, in wide panels or in the narrowest. */
int heatmap_height(int row_count, int width, bool wide);
/* Returns where the first panel's cells are. */
struct rect heatmap_draw(const struct heatmap *map, struct canvas *canvas, struct rect area);
/* Writes at the right of an edge, if there is room. */
void heatmap_legend(struct canvas *canvas, struct rect edge);

#endif
