/* The monitor: it owns the terminal, the open sessions and the views. This is what commands see of it. */
#ifndef RFTOP_TUI_APP_APP_H
#define RFTOP_TUI_APP_APP_H

#include "base/loop.h"
#include "base/settings.h"

struct app_options {
    const char *source; /* NULL: the namespace's one running benchmark Job, or else the Runs view */
    bool demo;
    bool replay;
    double speed;                    /* of a replay; 0 for the default */
    const char *context, *namespace; /* of `source` alone; NULL for the user's own */
};

/* Whether standard output is a terminal that can hold a screen, and there is a keyboard. */
bool app_possible(void);
/* Runs the monitor until the user quits, and returns the exit status. */
enum status app_run(struct loop *loop, const struct settings *settings, const struct app_options *options,
                    struct error *error);

#endif
