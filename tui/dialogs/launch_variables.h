/* What the relaunch dialog lets the user edit: the Job's name, the keys of a variant, and its variables. */
#ifndef RFTOP_TUI_DIALOGS_LAUNCH_VARIABLES_H
#define RFTOP_TUI_DIALOGS_LAUNCH_VARIABLES_H

#include "action/launch/launch.h"
#include "tui/dialogs/dialog.h"

/* In the order in which they are shown, since a small screen has room for four. */
enum launch_interest {
    INTEREST_BRANCH,
    INTEREST_CHANGED, /* by typing, from the script's default, or from the Job that is replaced */
    INTEREST_READ,    /* by the script */
    INTEREST_KEY,     /* the name, the claim and so on */
    INTEREST_OTHER,
};

struct launch_variable {
    char *key;   /* as a variant takes it; NULL for the Job's name */
    char *shown; /* its value, masked */
    bool hidden; /* that is not its real value, so typing starts afresh and is not shown either */
    enum launch_interest usual, interest; /* in the manifest alone, and now */
    size_t place;                         /* in the manifest */
    struct field field;
};
typedef VEC(struct launch_variable) launch_variables;

/* From the launch's manifest, which must have been read. */
launch_variables launch_variables_of(const struct launch *launch);
void launch_variables_sort(launch_variables *variables, const struct launch *launch);
const char *launch_variable_label(const struct launch_variable *variable);
/* Adds what has been typed to the variant. */
void launch_variables_read(const launch_variables *variables, struct variant *variant);
void launch_variables_free(launch_variables *variables);

#endif
