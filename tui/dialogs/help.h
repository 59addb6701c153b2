/* The keys that matter in the open view, and a search through all the others. */
#ifndef RFTOP_TUI_DIALOGS_HELP_H
#define RFTOP_TUI_DIALOGS_HELP_H

#include "tui/dialogs/host.h"
#include "tui/views/view.h"

void help_dialog_open(struct dialog_host *host, const struct view *view);

#endif
