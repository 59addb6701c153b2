/* The Runs view, which is the board: every Job of the namespace and every recording. It asks nothing of the cluster
 * until it is first shown. */
#ifndef RFTOP_TUI_VIEWS_RUNS_H
#define RFTOP_TUI_VIEWS_RUNS_H

#include "store/index/catalog.h"
#include "tui/views/view.h"

extern const struct view runs_view;

/* The view's own catalog, opened if need be. */
const struct catalog *runs_catalog(void *state);
/* NULL until then. */
const struct catalog *runs_catalog_if_open(void *state);
/* As if the user had typed it. */
void runs_filter(void *state, const char *filter);

#endif
