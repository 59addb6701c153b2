/* Every key and what it does, from the action table. */
#ifndef RFTOP_TUI_APP_HELP_DIALOG_H
#define RFTOP_TUI_APP_HELP_DIALOG_H

#include "tui/app/app.h"

void help_dialog_open(struct app *app);

#endif
