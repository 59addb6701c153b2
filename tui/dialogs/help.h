/* Every key and what it does, from the action table. */
#ifndef RFTOP_TUI_DIALOGS_HELP_H
#define RFTOP_TUI_DIALOGS_HELP_H

#include "tui/dialogs/host.h"

void help_dialog_open(struct dialog_host *host);

#endif
