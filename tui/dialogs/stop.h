/* Stopping the Job on screen: the plan and the question, and then a task. */
#ifndef RFTOP_TUI_DIALOGS_STOP_H
#define RFTOP_TUI_DIALOGS_STOP_H

#include "tui/dialogs/host.h"

void stop_dialog_open(struct dialog_host *host, const struct dialog_subject *subject);

#endif
