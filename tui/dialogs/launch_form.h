/* What the relaunch dialog holds, and its drawing. Private to the dialog. */
#ifndef RFTOP_TUI_DIALOGS_LAUNCH_FORM_H
#define RFTOP_TUI_DIALOGS_LAUNCH_FORM_H

#include "tui/dialogs/launch_variables.h"

/* In the order of focus. The variables come between the first two, as CONTROL_COUNT and on. */
enum launch_control {
    CONTROL_FROM,
    CONTROL_ADD,
    CONTROL_INSTRUMENT,
    CONTROL_FORCE,
    CONTROL_CANCEL,
    CONTROL_LAUNCH,
    CONTROL_COUNT
};

struct launch_form {
    struct launch *launch; /* NULL until there is something to launch */
    char *opened;          /* what `from` held when it was opened */
    struct field from, added;
    launch_variables variables;
    bool instrument, force;
    int focus;
    int height, first_variable, scroll; /* drawing keeps these in range */
    char *problem;                      /* with what was typed */
};

/* Whether the plan on show is for exactly what the form says, and may be carried out. */
bool launch_form_ready(const struct launch_form *form);
bool launch_form_offers_force(const struct launch_form *form);
void launch_form_draw(struct launch_form *form, struct canvas *canvas, struct rect area);

#endif
