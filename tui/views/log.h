/* The Log view: the lines of the log, or of a pass file, read from the session as they are needed. */
#ifndef RFTOP_TUI_VIEWS_LOG_H
#define RFTOP_TUI_VIEWS_LOG_H

#include "tui/views/view.h"

extern const struct view log_view;

/* Puts the cursor on that line. */
void log_show(void *state, struct place place);

#endif
