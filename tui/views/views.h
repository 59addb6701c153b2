/* The views of a run. */
#ifndef RFTOP_TUI_VIEWS_VIEWS_H
#define RFTOP_TUI_VIEWS_VIEWS_H

#include "tui/views/view.h"

extern const struct view live_view, ranks_view, neffs_view, compare_view, errors_view, trace_view;
extern const struct view frames_view;
/* Pushed with a NEFF's id. */
extern const struct view neff_page_view;
/* The same view twice: the first tab of a log that has nothing else, and a later tab beside a benchmark's. */
extern const struct view metrics_first_view, metrics_view;
/* Pushed: a rank's page, whose argument is its number, and every rank's stack. */
extern const struct view rank_page_view, stacks_view;

#endif
