/* What the relaunch dialog holds, and its drawing. Private to the dialog. */
#ifndef RFTOP_TUI_DIALOGS_LAUNCH_FORM_H
#define RFTOP_TUI_DIALOGS_LAUNCH_FORM_H

#include "action/launch/launch.h"
#include "tui/dialogs/dialog.h"

/* One entry of `env` that has a value of its own. */
struct launch_variable {
    const cJSON *entry; /* in the launch's manifest */
    char *shown;        /* its value, masked */
    bool hidden;        /* that is not its real value, so typing starts afresh and is not shown either */
    struct field field;
};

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
    VEC(struct launch_variable) variables;
    bool filled; /* `variables`, from the manifest */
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
