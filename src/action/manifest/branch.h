/* Reading and changing the branch that a Job clones, however its script chooses it. Each change is proven by reading
 * the script again. The Job is annotated with the branch that was asked for, so that its run can be held to it. */
#ifndef RFTOP_ACTION_MANIFEST_BRANCH_H
#define RFTOP_ACTION_MANIFEST_BRANCH_H

#include "action/manifest/clone.h"

/* Whether git takes it as a branch's name, and a shell as one plain word. */
bool branch_is_name(const char *name);

/* For the caller to free; NULL for the repository's default, or if it cannot be told. `container` is the benchmark's,
 * whose BRANCH stands in where no script clones. */
char *branch_of(const cJSON *job, const cJSON *container);
/* `container` is the benchmark's name. */
bool branch_set(cJSON *job, const char *container, const char *branch, strings *notes, struct error *error);
/* After BRANCH has been set, or with NULL removed: notes a script that clones something else all the same. */
void branch_note_variable(cJSON *job, const cJSON *container, const char *value, strings *notes);
/* Drops the annotation from a Job that has been edited to another branch since. */
void branch_forget_stale(cJSON *job, const cJSON *container);

#endif
