/* Reads a container's command as its shell would run it, without running anything: functions where they are called,
 * variables expanded where their values are known, every branch taken and every loop gone round once. Each command
 * becomes a step, described by a few texts that the rules of `rftop check` match. */
#ifndef RFTOP_ACTION_MANIFEST_SCRIPT_H
#define RFTOP_ACTION_MANIFEST_SCRIPT_H

#include "base/json.h"
#include "base/text.h"
#include "base/vec.h"

/* check.yaml describes each. The last three are left empty here, for the checker to fill. */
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

struct step {
    struct spot spot;
    struct fact facts[FACT_KINDS];
};

/* Says where the text that is added next comes from. */
void fact_mark(struct fact *fact, struct spot spot);
struct spot step_spot(const struct step *step, enum fact_kind kind, size_t offset);
void step_free(struct step *step);

typedef void step_visitor(void *context, struct step *step);

/* Visits a step for each entry of `env`, and then for each command. The values of secrets are in no step.
 * Returns false if the script is past the limits, and was read only in part. */
bool script_walk(const cJSON *container, step_visitor *visit, void *context);

#endif
