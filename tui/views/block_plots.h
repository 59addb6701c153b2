/* A pass's blocks as stacked plots over one axis: fps, DiT ms and VAE ms, with the running median, the spread of the
 * ranks, the baseline, and the cursor's readings. */
#ifndef RFTOP_TUI_VIEWS_BLOCK_PLOTS_H
#define RFTOP_TUI_VIEWS_BLOCK_PLOTS_H

#include "tui/views/track.h"

#define BLOCK_PLOTS 3

struct block_plots {
    const struct view_data *data;
    const struct pass_figures *figures;
    const struct track *track;
    const struct plot_window *window;
    bool spread; /* draw the range of all ranks as a band, if several print */
    bool named;  /* say in the title whose line it is */
};

/* The areas are for fps, DiT and VAE, top to bottom, each sharing an edge with the one before; any may be empty. */
void block_plots_draw(const struct block_plots *plots, struct canvas *canvas, const struct rect *areas);

#endif
