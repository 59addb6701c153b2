/* What the commands that open the screen share. */
#ifndef RFTOP_CLI_MONITOR_H
#define RFTOP_CLI_MONITOR_H

#include <stdbool.h>

/* Whether the screen can be opened. If standard output is a terminal all the same, says why text follows instead. */
bool monitor_has_screen(void);

#endif
