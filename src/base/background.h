/* A long task of which only one may run for each name, and which can leave the terminal and outlive the login. Its
 * files are NAME.lock and NAME.log in background/ of the state directory. A lock on the first is the only sign of life
 * that is trusted, so kill -9 and a reboot leave nothing to clean up. */
#ifndef RFTOP_BASE_BACKGROUND_H
#define RFTOP_BASE_BACKGROUND_H

#include <sys/types.h>

#include "base/clock.h"
#include "base/error.h"

/* The process that has, or last had, a name. */
struct background_holder {
    pid_t pid;      /* 0 when unknown */
    char host[256]; /* a home directory may be shared between machines */
    nanos started;
};

/* A claim on a name. Lives in its owner. */
struct background {
    char *name;
    int lock;
    nanos started;
    nanos predecessor_started; /* of the last holder, if that never called background_release; else 0 */
};

/* Any text is a name. Fails if it is taken, and `what` ("the recorder of ...") then words the error. */
bool background_claim(struct background *background, const char *name, const char *what, struct error *error);
/* Forks, and returns in the child alone, which has no terminal and writes its output to the log. The parent exits with
 * status 0 and cleans nothing up, so the connections stay usable. Nothing is executed, since a portable rftop's own
 * executable is its loader. Call it while no request or child process is under way. */
bool background_detach(struct background *background, struct error *error);
void background_release(struct background *background);

/* Whether some process has the name now. `holder` may be NULL. */
bool background_running(const char *name, struct background_holder *holder);
/* Sends SIGTERM and waits for the name to be free, for at most `patience`. It blocks. */
bool background_stop(const char *name, nanos patience, struct error *error);
/* For the caller to free. `suffix` is ".log", or one for a file of the task's own. */
NEVER_NULL char *background_path(const char *name, const char *suffix);

#endif
