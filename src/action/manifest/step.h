/* One command of a container's script, or one entry of its `env`, described by a few texts called facts. */
#ifndef RFTOP_ACTION_MANIFEST_STEP_H
#define RFTOP_ACTION_MANIFEST_STEP_H

#include "base/json.h"
#include "base/text.h"
#include "base/vec.h"

/* check.yaml describes each. The last three are left empty by script_walk, for the checker to fill. */
enum fact_kind {
    FACT_COMMAND,
    FACT_WRITTEN,
    FACT_SETS,
    FACT_ENVIRONMENT,
    FACT_UPSTREAM,
    FACT_DOWNSTREAM,
    FACT_OUTPUT,
    FACT_HEREDOC,
    FACT_STATE,
    FACT_SECRET,
    FACT_SPEC,
    FACT_BANNER,
    FACT_FOUND,
    FACT_KINDS
};
extern const char *const fact_names[]; /* ended by NULL */

/* A value in the container's spec, and a line within it, from 0. */
struct spot {
    const cJSON *value;
    int line;
};

struct fact_mark {
    size_t offset;
    struct spot spot;
};

/* A text that knows where each stretch of it came from. A zeroed one is empty. */
struct fact {
    struct buf text;
    VEC(struct fact_mark) marks;
};

struct script_node;

/* A word of a command, expanded. */
struct step_word {
    struct buf text;
    struct spot spot;
    const struct script_node *node; /* that it came from; NULL for an item of `command` or `args` */
    char *secret;                   /* the name of a secret that is in it, or NULL */
};
typedef VEC(struct step_word) step_words;
void step_words_free(step_words *words);

struct step {
    struct spot spot;
    step_words words;
    size_t program; /* the word that names it, past any assignments and wrappers */
    struct fact facts[FACT_KINDS];
};

/* Says where the text that is added next comes from. */
void fact_mark(struct fact *fact, struct spot spot);
struct spot step_spot(const struct step *step, enum fact_kind kind, size_t offset);
void step_free(struct step *step);

#endif
