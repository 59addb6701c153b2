/* The git checkout that a directory is in, read from its files, so that nothing is run and nothing blocks. */
#ifndef RFTOP_BASE_CHECKOUT_H
#define RFTOP_BASE_CHECKOUT_H

#include <stdbool.h>

/* Both come from files that anyone may have written: show them as untrusted text. */
struct checkout {
    char branch[256]; /* "" when HEAD is detached */
    char head[65];    /* the commit in hex; "" on a branch with no commit yet */
};

/* Looks in `directory` ("." for the current one) and then above it. Gives false, and empty strings, outside a checkout
 * and in one whose references are not kept as files. */
bool checkout_read(const char *directory, struct checkout *checkout);

#endif
