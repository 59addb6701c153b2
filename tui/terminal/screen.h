/* Puts canvases on the terminal with curses, which sends only what changed. This is all of rftop that uses curses.
 * There is one screen in a process, and its calls may block: after screen_open, only the painter's thread makes them.
 */
#ifndef RFTOP_TUI_TERMINAL_SCREEN_H
#define RFTOP_TUI_TERMINAL_SCREEN_H

#include "tui/core/canvas.h"

struct screen_traits {
    const char *fallback; /* the terminal type used because TERM's is unknown; or NULL */
    enum depth depth;
    char leave[256]; /* the bytes that put the terminal back, for when curses cannot be called */
};

/* False for a terminal that cannot move its cursor. */
bool screen_possible(void);
/* Takes the descriptor. Leaves the terminal's modes changed. */
bool screen_open(int fd, bool colour, bool mouse, struct screen_traits *traits, struct error *error);
/* Takes the terminal's present modes as the ones to return to after screen_leave. */
void screen_keep_modes(void);
void screen_close(void);

/* Enters the screen first, if need be. With `afresh`, trusts nothing that is on it.
 * Returns whether it may have wiped pixels off cells that are STYLE_COVERED. */
bool screen_paint(const struct canvas *canvas, const struct look *looks, bool afresh);
/* Bytes that curses need not know of, since they leave the cursor and the colours as they were. */
void screen_send(const char *bytes);
void screen_bell(void);
/* The title must be printable ASCII. */
void screen_title(const char *title);
void screen_leave(void);

#endif
