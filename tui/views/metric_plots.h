/* Named series as stacked plots over one axis: the points of the longest, with each other series' points placed beside
 * those that were logged nearest to them. */
#ifndef RFTOP_TUI_VIEWS_METRIC_PLOTS_H
#define RFTOP_TUI_VIEWS_METRIC_PLOTS_H

#include "analysis/metrics.h"
#include "tui/core/canvas.h"
#include "tui/widgets/plot_window.h"

#define METRIC_PLOTS 4

/* It borrows the metrics, so it lives for one frame. */
struct metric_plots {
    const struct metric *metrics[METRIC_PLOTS];
    int count;
    enum metric_reading reading;
    const struct run *baseline; /* or NULL */
};

/* The series whose points make the axis; NULL if there is none. */
const struct metric *metric_plots_lead(const struct metric_plots *plots);
void metric_plots_place(const struct metric_plots *plots, struct plot_window *window, bool growing);
void metric_plots_draw(const struct metric_plots *plots, const struct plot_window *window, struct canvas *canvas,
                       struct rect area);
unsigned metric_plots_style(int which);

#endif
