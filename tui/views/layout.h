/* Where the parts of each view go: pure functions from a size to rectangles. A part with no room is empty. No two
 * parts overlap, except that stacked plots share an edge. */
#ifndef RFTOP_TUI_VIEWS_LAYOUT_H
#define RFTOP_TUI_VIEWS_LAYOUT_H

#include "tui/core/rect.h"

#define LAYOUT_RANK_CELL 9  /* the width of a rank's cell in the strip, with its timing */
#define LAYOUT_RANK_LABEL 9 /* of what the cells hold, which is written before them */

/* How many ranks' cells fit in a row. */
int layout_rank_cells(int width, int ranks);

/* Shares an area among stacked plots by weight. Those with no room are empty, the lightest first. */
void layout_stack(struct rect area, const int *weights, int count, struct rect *plots);

struct live_layout {
    struct rect phases, caption, chart, strip, side;
};
/* `phase_cells` is the width that the phases would take in one row. */
struct live_layout layout_live(struct rect area, int phase_cells, int ranks);

struct ranks_layout {
    struct rect summary, strip, table, groups, heat, plot; /* the strip is for ranks that nothing else shows */
};
/* `timed` ranks print timings, and the ranks form `groups` rows. */
struct ranks_layout layout_ranks(struct rect area, int ranks, int timed, int groups);

struct compare_layout {
    struct rect figures, table;
};
/* With no room for both, the one that has the keys is shown. */
struct compare_layout layout_compare(struct rect area, bool has_table, bool in_table);

struct metrics_layout {
    struct rect summary, table, chart;
};
struct metrics_layout layout_metrics(struct rect area, int rows, int plots);

/* The Trace view's two tables, each with a row for its caption. */
struct scope_layout {
    struct rect scopes, ops;
};
struct scope_layout layout_trace(struct rect area, int scopes, bool in_scopes);

#endif
