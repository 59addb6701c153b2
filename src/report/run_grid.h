/* The objective of some runs, laid out by two keys of their set-ups. */
#ifndef RFTOP_REPORT_RUN_GRID_H
#define RFTOP_REPORT_RUN_GRID_H

#include "report/page.h"
#include "store/index/catalog_query.h"

#define GRID_MAX_VALUES 200 /* of either key */

enum { GRID_DOWN, GRID_ACROSS };

struct grid_cell {
    VEC(double) results; /* the objectives of its finished runs */
    double median;       /* NAN if there are none */
    size_t runs;
    const char *outcome; /* of the newest */
    bool hung;
    struct objective stopped_at; /* its figure, if a sweep stopped it */
};

/* It lasts no longer than the rows' entries. The holder calls run_grid_free, also after a failure. */
struct run_grid {
    char *keys[2];
    strings values[2]; /* in order of size; NULL stands for unset or unknown */
    struct objective objective;
    struct grid_cell *cells; /* row by row */
    const struct grid_cell *best;
    strings others; /* keys that differ too between runs that share a cell */

    char *corner;
    VEC(struct table_column) columns;
};

/* With NULL for the keys it takes the two that vary, and fails unless there are just two. A key that only follows
 * from those before it, as a sequence length does from a width, is not counted. */
bool run_grid_of(struct run_grid *grid, const catalog_rows *rows, const char *down, const char *across,
                 struct error *error);
void run_grid_free(struct run_grid *grid);
struct table_source run_grid_source(const struct run_grid *grid);
void run_grid_write(struct page *page, const struct run_grid *grid);
/* The caller owns the result. */
cJSON *run_grid_json(const struct run_grid *grid);

#endif
