/* A training run's series as stacked plots against the step: each raw and smoothed, with the baseline's smoothed, and a
 * row that marks the checkpoints. The window counts the run's steps. Time is linear in the points shown. */
#ifndef RFTOP_TUI_VIEWS_STEP_PLOTS_H
#define RFTOP_TUI_VIEWS_STEP_PLOTS_H

#include "analysis/training.h"
#include "tui/core/canvas.h"
#include "tui/widgets/plot_window.h"

#define STEP_PLOTS 4

/* It borrows everything, and lives for one frame. */
struct step_plots {
    const struct run *run, *baseline; /* the baseline may be NULL */
    const struct plot_window *window;
    const struct metric *const *metrics;
    int count;
    const struct checkpoints *checkpoints;
};

/* Returns the columns that the steps are spread over. */
struct rect step_plots_draw(const struct step_plots *plots, struct canvas *canvas, struct rect area);

#endif
