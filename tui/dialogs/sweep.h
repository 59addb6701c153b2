/* The sweep dialog: a form and a plan over action/sweep/sweep.h, and then a task that drives the sweep. */
#ifndef RFTOP_TUI_DIALOGS_SWEEP_H
#define RFTOP_TUI_DIALOGS_SWEEP_H

#include "tui/dialogs/host.h"

/* With no source, the user must type one. */
void sweep_dialog_open(struct dialog_host *host, const struct dialog_subject *subject);

#endif
