/* The relaunch dialog: a form and a plan over action/launch/launch.h, and then a task that shows the progress. */
#ifndef RFTOP_TUI_DIALOGS_LAUNCH_H
#define RFTOP_TUI_DIALOGS_LAUNCH_H

#include "action/launch/launch.h"
#include "tui/dialogs/host.h"

/* A saved log names no Job, so with no source the user must type one. */
void launch_dialog_open(struct dialog_host *host, const struct dialog_subject *subject);

/* Points the origin's file or source at what From holds. False if that is neither. */
bool launch_dialog_origin(const char *from, struct launch_origin *origin);

#endif
