/* Writes the run, as of the moment on screen, to a file in one of the report's formats. */
#ifndef RFTOP_TUI_APP_EXPORT_DIALOG_H
#define RFTOP_TUI_APP_EXPORT_DIALOG_H

struct app;

void export_dialog_open(struct app *app);

#endif
