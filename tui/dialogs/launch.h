/* The relaunch dialog: a form and a plan over action/launch/launch.h, and then a task that shows the progress. */
#ifndef RFTOP_TUI_DIALOGS_LAUNCH_H
#define RFTOP_TUI_DIALOGS_LAUNCH_H

#include "tui/dialogs/host.h"

/* Opens it on the Job that is being monitored. A saved log names none, so there the user must type one. */
void launch_dialog_open(struct dialog_host *host);

#endif
