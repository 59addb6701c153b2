/* Which view is a run's first. A training run keeps its own when time travel goes back to before its first step. */
#ifndef RFTOP_TUI_VIEWS_LIVE_KIND_H
#define RFTOP_TUI_VIEWS_LIVE_KIND_H

#include "tui/views/view.h"

enum live_kind { LIVE_BLOCKS, LIVE_TRAINING, LIVE_RESULTS, LIVE_METRICS };

enum live_kind live_kind(const struct view_data *data);

extern const struct view training_view, results_view;

#endif
