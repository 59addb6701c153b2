/* NEFFs taken together: families with a like engine profile and time, and the source lines that they come from. Both
 * borrow from a ranking. */
#ifndef RFTOP_ANALYSIS_NEFF_GROUPS_H
#define RFTOP_ANALYSIS_NEFF_GROUPS_H

#include "analysis/causes.h"

#define NEFF_ADD_LINES "Compile with NEURON_FRAMEWORK_DEBUG=1, which is AWS's way to add them."

struct neff_family {
    VEC(const struct ranked_neff *) members; /* heaviest first */
    const struct ranked_neff *leader;        /* the heaviest, which the others are like */
    double weighted_us, share_percent, weighted_waste_us, calls;
    double least_us, most_us;       /* of one execution */
    double percents[ENGINES];       /* weighted by time */
    struct kernel_kind kind;        /* suggested by the leader's engines */
    const char *cause;              /* the leader's first, or NULL */
    const char *fix;                /* for that cause, or else for the kind; or NULL */
    const struct source_line *line; /* the hottest of its heaviest member that has one; or NULL */
    bool safe;                      /* it can be sped up without changing the arithmetic */
};

/* An instruction count is not a time. The times here share each NEFF's out by its instructions, and are estimates. */
struct line_group {
    const struct source_line *source; /* as its first NEFF has it */
    size_t neffs;
    double instructions;
    double weighted_us, share_percent, weighted_waste_us;
    const struct ranked_neff *leader; /* the NEFF that gives it the most time */
    double leader_us;
};

struct neff_groups {
    VEC(struct neff_family) families; /* heaviest first, of the NEFF_MAX_FILES heaviest rows */
    /* What to do first: up to NEFF_PRIORITIES families of weight, the safe ones before the others. */
    VEC(const struct neff_family *) targets;
    VEC(struct line_group) lines; /* heaviest first; the compiler's own files are left out */
    bool has_causes;              /* some row has figures that a cause could be told from */
    size_t graphs;                /* rows whose .neff was read */
};

struct neff_groups neff_groups_of(const struct neff_ranking *ranking, const cJSON *config);
void neff_groups_free(struct neff_groups *groups);

/* As neff_dominant. */
enum engine neff_family_dominant(const struct neff_family *family);
/* Why a graph shows no line of the user's code, and what to do; NULL if it does show one. */
const char *neff_graph_lack_of_lines(const struct neff_graph *graph);

#endif
