/* The relaunch dialog: a form and a plan over action/launch/launch.h, and then a task that shows the progress. */
#ifndef RFTOP_TUI_DIALOGS_LAUNCH_H
#define RFTOP_TUI_DIALOGS_LAUNCH_H

#include "action/launch/launch.h"
#include "tui/dialogs/host.h"

/* Opens it on the Job that is being monitored. A saved log names none, so there the user must type one. */
void launch_dialog_open(struct dialog_host *host);

/* What From starts as for a run on screen, for the caller to free; NULL if the run names no Job. */
char *launch_dialog_source(const struct session_identity *identity);
/* Points the origin's file or source at what From holds. False if that is neither. */
bool launch_dialog_origin(const char *from, struct launch_origin *origin);

#endif
