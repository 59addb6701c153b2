/* The top of the screen, which is the same in every view. Those that may need more or less than a row draw at the top
 * of the area and return how many rows they took. */
#ifndef RFTOP_TUI_APP_HEADER_H
#define RFTOP_TUI_APP_HEADER_H

#include "tui/app/screen_state.h"

/* What is being watched, and how the link to it is doing. */
void header_draw_identity(const struct screen_state *screen, bool read_only, struct canvas *canvas, struct rect line);
/* The first real cause: in one row, or `whole` with its line and what to try. */
int header_draw_failure(const struct screen_state *screen, bool whole, struct canvas *canvas, struct rect area);
int header_draw_headline(const struct screen_state *screen, struct canvas *canvas, struct rect area);
/* Why the link or the run is quiet. The first message goes in `corner` if it fits there. */
int header_draw_alerts(const struct screen_state *screen, struct canvas *canvas, struct rect corner, struct rect area);
/* The evidence that the run was hung at the moment shown, if it was, and where the ranks are. Returns the rows that it
 * took. */
int header_draw_hang(const struct screen_state *screen, struct canvas *canvas, struct rect area);

#endif
