/* Runs a command in a container, over a WebSocket on the loop. Output is handed on as it arrives and never piles up:
 * while the `output` handler runs, the sender waits. The connection is pinged, and given up after half a minute of
 * silence. The caller owns an exec and ends it with kube_exec_free, before or after `done`, also from a handler. */
#ifndef RFTOP_KUBE_EXEC_H
#define RFTOP_KUBE_EXEC_H

#include "base/error.h"
#include "base/text.h"

struct kube;
struct kube_exec;

enum kube_exec_end {
    KUBE_EXEC_EXITED,  /* the command ran and gave `exit_code`. Even so, a proxy may have dropped output: check sizes */
    KUBE_EXEC_FAILED,  /* the runtime could not run it: no such program, or the container has stopped */
    KUBE_EXEC_REFUSED, /* the server answered with `http_status`, or the context is read-only */
    KUBE_EXEC_BROKEN,  /* no connection, or one that ended without a status: worth another try */
};

struct kube_exec_result {
    enum kube_exec_end end;
    int exit_code;      /* -1 unless it exited */
    int http_status;    /* 0 unless the server refused */
    struct error error; /* status is STATUS_OK only for exit code 0; the message ends with the last of standard error */
};

struct kube_exec_request {
    const char *pod;
    const char *container;      /* NULL if the pod has only one */
    const char *const *command; /* ended by NULL; it travels in the URL, so keep it to a few kilobytes */
    bool input;                 /* open standard input, for kube_exec_write */

    void (*output)(void *context, struct slice bytes);                  /* standard output, in pieces of any size */
    void (*done)(void *context, const struct kube_exec_result *result); /* once, and last */
    void *context;
};

/* Copies the request. Never fails and never calls a handler before it returns. */
struct kube_exec *kube_exec_start(struct kube *kube, const struct kube_exec_request *request);
/* Queues bytes for standard input, also before the connection is up. Not every server can signal the end of input, so
 * have the command stop at a word of your own. containerd ends the input once the command closes either output. */
void kube_exec_write(struct kube_exec *exec, const void *data, size_t length);
/* Drops the connection; no handler is called afterwards. Accepts NULL. */
void kube_exec_free(struct kube_exec *exec);

#endif
