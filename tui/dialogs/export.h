/* Writes the run, as of the moment on screen, to a file in one of the report's formats. */
#ifndef RFTOP_TUI_DIALOGS_EXPORT_H
#define RFTOP_TUI_DIALOGS_EXPORT_H

#include "tui/app.h"

void export_dialog_open(struct app *app);

#endif
