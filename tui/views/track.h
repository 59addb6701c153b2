/* The blocks that a plot's window shows, a slot each, and other ranks' or another run's blocks lined up with them by
 * prompt and index. It borrows the run, so it lives for one frame. */
#ifndef RFTOP_TUI_VIEWS_TRACK_H
#define RFTOP_TUI_VIEWS_TRACK_H

#include "base/units.h"
#include "tui/views/pass_figures.h"
#include "tui/widgets/plot_window.h"

struct track_key {
    int64_t key;
    size_t slot;
};

struct track {
    const struct pass *pass;
    const struct series *series;
    size_t first, slots, count;  /* the window; slots past `count` are for blocks to come */
    const struct block **blocks; /* `slots` of them, NULL past `count` */
    struct track_key *keys;      /* `count` of them, in order */
};

/* Places the window over the series, with room for the rest of a pass that is under way. */
void track_place(struct plot_window *window, const struct view_data *data, const struct pass_figures *figures,
                 const struct series *series);
struct track track_open(const struct pass *pass, const struct series *series, const struct plot_window *window);
void track_close(struct track *track);

/* Fills `out`, which has room for track.slots, with the other series' block for each slot, or NULL. With `ahead`, its
 * later blocks go on into the slots still to come. */
void track_align(const struct track *track, const struct series *other, bool ahead, const struct block **out);
struct units_text track_prompt_text(const struct block *block);
/* Marks where prompts start on the edge below cells that show the track. */
void track_draw_prompts(const struct track *track, struct canvas *canvas, struct rect edge);

#endif
