/* Pulls the open run's artifacts from the screen: pick a directory, tick files, and then a task line while monitoring
 * goes on. */
#ifndef RFTOP_TUI_DIALOGS_PULL_H
#define RFTOP_TUI_DIALOGS_PULL_H

#include "tui/dialogs/host.h"

/* Starts a pull, or shows the one that is under way, or says why there can be none. */
void pull_dialog_open(struct dialog_host *host);

#endif
