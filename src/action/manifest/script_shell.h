/* The state of the imagined shell, and its expansion of words. Private to the script reader. */
#ifndef RFTOP_ACTION_MANIFEST_SCRIPT_SHELL_H
#define RFTOP_ACTION_MANIFEST_SCRIPT_SHELL_H

#include "action/manifest/script.h"
#include "action/manifest/script_tree.h"

#define SHELL_MAX_VALUE ((size_t)16 << 10) /* bytes kept of a variable */
#define SHELL_MAX_WORK ((size_t)16 << 20)  /* bytes expanded and variables searched, in all */
#define SHELL_MAX_DEPTH 200

struct shell_variable {
    char *name;
    char *value;  /* NULL once unset */
    char *secret; /* the name of a secret that is in its value, or NULL */
    struct spot spot;
    bool exported, local, expired;
};

struct shell_function {
    const struct script_node *node;
    const cJSON *script;
    bool running; /* so that one that calls itself is read once */
};

struct shell_options {
    bool errexit, pipefail, xtrace, allexport;
};

/* What surrounds a command. It is passed down by value. */
struct shell_scope {
    const cJSON *script;
    const char *upstream, *downstream, *output; /* never NULL */
    strings *arguments;                         /* of the function being run, or NULL */
    bool tested, condition, captured;
};

struct shell;
/* Visits the commands in a node, and appends their text to `said`. */
typedef void shell_runner(struct shell *shell, struct shell_scope scope, const struct script_node *node,
                          struct buf *said);

struct shell {
    shell_runner *run; /* for the scripts inside a word or a command: $( ), a function, eval, sh -c */
    VEC(struct shell_variable) variables; /* a later one hides an earlier one, so a subshell ends by truncation */
    VEC(struct shell_function) functions;
    VEC(struct script_node *) trees;
    step_words traps; /* to be run when their shell ends */
    struct shell_options options;
    const cJSON *container;
    step_visitor *visit;
    void *context;
    size_t work;
    int depth;
    bool cut;
};

/* Counts work, and returns whether there is any left to do. */
bool shell_spend(struct shell *shell, size_t work);

/* The result is valid until the next shell_set. */
struct shell_variable *shell_find(struct shell *shell, struct slice name);
NEVER_NULL struct shell_variable *shell_set(struct shell *shell, struct slice name, const char *value,
                                            const char *secret, struct spot spot);
void shell_forget_after(struct shell *shell, size_t count);
void shell_describe_environment(struct shell *shell, struct fact *fact);

/* Appends the word's fields: exactly one, unless `split`. */
void shell_expand(struct shell *shell, struct shell_scope scope, const struct script_node *word, bool split,
                  step_words *words);

void shell_run_command(struct shell *shell, struct shell_scope scope, const struct script_node *node, struct buf *said);
/* Visits the container's env, and then its command. */
void shell_run_container(struct shell *shell);

#endif
