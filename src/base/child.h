/* Runs a program on the loop, with no shell and no terminal, and captures what it prints.
 * It and whatever it started are killed when it is cancelled, when its time is up, and when rftop exits. */
#ifndef RFTOP_BASE_CHILD_H
#define RFTOP_BASE_CHILD_H

#include "base/buf.h"
#include "base/error.h"
#include "base/loop.h"

#define CHILD_MAX_OUTPUT ((size_t)1 << 20) /* kept of each of its two outputs */

struct child_result {
    int exit_code; /* negative for a signal */
    bool timed_out;
    struct buf out, err; /* untrusted text, valid during the callback */
};

struct child;
/* Called once, from the loop. The child is freed afterwards: forget the pointer here. */
typedef void child_callback(void *context, const struct child_result *result);

struct child_spec {
    const char *const *argv; /* ended by NULL; a first word with no slash is looked for on PATH */
    const char *const *env;  /* "NAME=value" on top of rftop's own, the last of a name winning; or NULL */
    nanos timeout;           /* 0 for none */
    child_callback *done;
    void *context;
    const char *input; /* its standard input; NULL for an empty one */
    /* Or NULL. Three borrowed descriptors for its input, output and errors, with -1 for each that is to be as usual. */
    const int *descriptors;
};

/* Fails, with STATUS_FAILED and errno set, if the program cannot be started. */
struct child *child_start(struct loop *loop, const struct child_spec *spec, struct error *error);
/* What it has written to standard error so far, such as a prompt to log in. */
const char *child_errors(const struct child *child);
/* Kills and frees it, with no callback. Accepts NULL. */
void child_cancel(struct child *child);

#endif
