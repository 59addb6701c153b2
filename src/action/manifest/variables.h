/* Which variables a container's script reads, and why setting one may have no effect. */
#ifndef RFTOP_ACTION_MANIFEST_VARIABLES_H
#define RFTOP_ACTION_MANIFEST_VARIABLES_H

#include "base/json.h"
#include "base/vec.h"

struct script_variable {
    char *name;
    char *fallback; /* as in ${NAME:-80}, where the script leaves the variable to its caller; or NULL */
    bool read;      /* as $NAME, and not only assigned or named */
    bool assigned;  /* to something other than itself with a fallback */
};
typedef VEC(struct script_variable) script_variables;

/* Every word in the command's lines, comments aside, that could be a variable's name; in order of appearance. */
script_variables variables_of(const cJSON *container);
const struct script_variable *variables_find(const script_variables *variables, const char *name);
void variables_free(script_variables *variables);

/* Before setting it: notes a name that no container mentions, with the nearest among theirs and `others`. */
void variables_note_unknown(const cJSON *job, const char *name, const char *const *others, strings *notes);
/* After setting it: notes a script that gives the variable, or the option of its name, a value of its own. */
void variables_note_ignored(const cJSON *container, const char *name, const char *value, strings *notes);

#endif
