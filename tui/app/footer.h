/* The foot of the screen: the keys that matter now, the scrub bar, and a line for each action under way. */
#ifndef RFTOP_TUI_APP_FOOTER_H
#define RFTOP_TUI_APP_FOOTER_H

#include "tui/app/screen_state.h"
#include "tui/dialogs/host.h"

/* The view's hints and the app's own, as many as fit. `way_back` is the name of the view that Esc returns to, or NULL.
 */
void footer_draw_keys(const struct screen_state *screen, const struct hint *hints, const char *way_back, bool read_only,
                      struct canvas *canvas, struct rect line);
/* Keys as a dialog lists them. */
void footer_draw_listed(const char *keys, struct canvas *canvas, struct rect line);
void footer_draw_task(struct task *task, struct canvas *canvas, struct rect line);

/* Returns where the bar itself is. */
struct rect footer_draw_scrub(const struct screen_state *screen, struct canvas *canvas, struct rect line);
/* The moment that a column of that bar stands for. */
moment footer_scrub_moment(const struct run *run, struct rect bar, int x);

#endif
