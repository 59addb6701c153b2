/* What the board knows: the catalog's entries, with the figures of open sessions laid over them, filtered and put in
 * order. The other board_ files draw it, and runs.c is the view. */
#ifndef RFTOP_TUI_VIEWS_BOARD_H
#define RFTOP_TUI_VIEWS_BOARD_H

#include "report/setup_columns.h"
#include "source/fleet.h"
#include "tui/views/board_queue.h"

#define BOARD_MOST_MARKS 64

enum line_kind { LINE_RUN, LINE_SWEEP };

/* A row on the screen: a run, or the heading of a sweep, whose runs follow it. */
struct board_line {
    enum line_kind kind;
    const struct board_run *run; /* of a heading, the first of its runs */
    size_t members;              /* of a heading */
    const char *branch_mark;     /* of a sweep's run: what ties it to the heading */
};

/* Lives in its owner, who zeroes it and sets `host`. All but the first group of fields is valid from board_update until
 * the loop turns. */
struct board {
    const struct view_host *host;
    struct catalog *catalog;
    struct fleet *fleet; /* NULL until the board may attach, and where there is no cluster */
    char *filter;
    bool ungrouped; /* sweeps get no headings, as when the table is sorted */
    strings marks;  /* see board_run_key */
    bool stale;     /* set it after changing the filter or the grouping */

    VEC(struct board_run) runs; /* newest first */
    catalog_rows matching;      /* those that the filter lets through */
    struct setup_columns differing;
    VEC(struct board_line) lines;
    unsigned long revision; /* differs whenever those four are made again */

    VEC(struct live_run *) lives;
    struct board_queue queue;
    unsigned long sessions_revision;
    bool fleet_tried;
    strings texts;
};

/* Opens the catalog, unless it is open. */
const struct catalog *board_catalog(struct board *board);
void board_update(struct board *board);
void board_free(struct board *board);

bool board_is_marked(const struct board *board, const struct board_run *run);
/* Returns false if there are too many already. */
bool board_toggle_mark(struct board *board, const struct board_run *run);
/* The marked runs that still exist, in the order in which they were marked. The caller frees the array. */
catalog_rows board_marked(const struct board *board);
/* The run of a line, or those of a heading. The caller frees the array. */
catalog_rows board_runs_of(const struct board_line *line);
/* A column for each key that differs among the runs, the branch first. A lone run has only its branch. */
struct setup_columns board_differing(const catalog_rows *rows);

#endif
