/* Asks before quitting while an action is under way. */
#ifndef RFTOP_TUI_APP_QUIT_DIALOG_H
#define RFTOP_TUI_APP_QUIT_DIALOG_H

#include "tui/app/app.h"

void quit_dialog_open(struct app *app);

#endif
