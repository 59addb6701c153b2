/* Asks before quitting while an action is under way. */
#ifndef RFTOP_TUI_DIALOGS_QUIT_H
#define RFTOP_TUI_DIALOGS_QUIT_H

#include "tui/dialogs/host.h"

void quit_dialog_open(struct dialog_host *host);

#endif
