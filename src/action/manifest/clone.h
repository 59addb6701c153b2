/* The git commands with which a Job gets its code, and the words in them that choose the branch. */
#ifndef RFTOP_ACTION_MANIFEST_CLONE_H
#define RFTOP_ACTION_MANIFEST_CLONE_H

#include "action/manifest/step.h"

#define BRANCH_VARIABLE "BRANCH"

/* A word of a script, or an item of `command` or `args`. It owns its strings. */
struct clone_word {
    struct spot spot;
    size_t offset;
    char *source;   /* as it is written; NULL for an item */
    char *variable; /* that it ends with; or NULL */
    char *prefix;   /* what stands before the branch: "--branch=", "origin/", "NAME=" or "" */
    char *value;    /* the rest, expanded */
};
typedef VEC(struct clone_word) clone_words;

struct clone {
    const cJSON *container;
    char *url, *directory;
    struct clone_word verb;  /* the word `clone` */
    clone_words branches;    /* of its -b, and of each checkout before the first run; the last decides */
    clone_words others;      /* the operands of other git commands before the first run, which may repeat the branch */
    clone_words assignments; /* all those in its script before the last of `branches` */
    int moved;               /* the script's line where a command moves the checkout in some other way; or 0 */
    bool entered;            /* the first run starts in its directory */
};
typedef VEC(struct clone) clones;

/* In the order in which they would run. They point into the Job. */
clones clones_find(const cJSON *job);
/* The one that gets the code to be measured, or NULL if there is none. `rival` gets another that is as likely, or NULL.
 */
const struct clone *clones_choose(const clones *list, const struct clone **rival);
/* Whether they put the same repository in the same place, as when one retries the other. */
bool clones_alike(const struct clone *a, const struct clone *b);
void clones_free(clones *list);

#endif
