/* Gives the user back a working terminal when the program ends without closing it: by a crash, or by exit(). While the
 * screen is up it also holds back whatever is written to standard error, which would garble it. */
#ifndef RFTOP_TUI_TERMINAL_RESCUE_H
#define RFTOP_TUI_TERMINAL_RESCUE_H

#include <termios.h>

/* `painting` is the descriptor that the painter writes to; `leave` must stay valid while armed. */
void rescue_arm(int keyboard, const struct termios *modes, int painting, const char *leave);
/* Prints what was held back. */
void rescue_disarm(void);

#endif
