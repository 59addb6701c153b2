/* Questions to git about the checkout around the working directory. git is an optional program: without it, as outside
 * a checkout, nothing is known. It runs as a child, is never given a terminal, and never goes to the network. */
#ifndef RFTOP_BASE_GIT_H
#define RFTOP_BASE_GIT_H

#include "base/child.h"

/* It lives in its owner, who zeroes it first and calls checkout_cancel before freeing it. */
struct checkout {
    char branch[256]; /* "" when HEAD is detached; show it as untrusted text */
    char head[65];    /* in hex; "" unless a commit was asked about */
    char commit[65];  /* the one that was asked about, or "" */
    bool has_commit;
    bool asked; /* it has been answered, or soon will be */

    struct child *child;
    loop_callback *answered;
    void *context;
};

/* Asks for the branch and, given a commit, for HEAD and whether the repository has that commit. Returns whether
 * `answered` is yet to be called, from the loop; otherwise nothing is known. */
bool checkout_ask(struct checkout *checkout, struct loop *loop, const char *commit, loop_callback *answered,
                  void *context);
/* Drops a question that has not been answered. */
void checkout_cancel(struct checkout *checkout);
/* Asks and waits, for a command that has no screen. */
struct checkout checkout_wait(const char *commit);
/* HEAD, if the repository seems to be the one that the commit and this branch (which may be NULL) came from; or NULL.
 */
const char *checkout_head_if_related(const struct checkout *checkout, const char *branch);

/* Gets a file's text, up to CHILD_MAX_OUTPUT, as it was at a commit. The path starts at the top of the repository. The
 * exit code is 0 if git has it. NULL, with no callback, if there is no git or `commit` is not one in hex. */
struct child *git_show_file(struct loop *loop, const char *commit, const char *path, child_callback *done,
                            void *context);

#endif
