/* Why a NEFF is slow, by the rules in causes.yaml. `config` is the config file's tree or NULL; its `causes` section
 * replaces thresholds. The strings here are constant. */
#ifndef RFTOP_ANALYSIS_CAUSES_H
#define RFTOP_ANALYSIS_CAUSES_H

#include "analysis/neff_figures.h"
#include "base/json.h"

#define MOST_CAUSES 12
#define MOST_CONDITIONS 4

struct cause_evidence {
    const struct neff_figure *figure;
    const char *comparison; /* "above", "at-least" or "below" */
    double value, threshold;
};

struct cause {
    const char *name, *means, *fix;
    bool safe; /* fixing it does not change the arithmetic */
    size_t evidence_count;
    struct cause_evidence evidence[MOST_CONDITIONS];
};

struct causes {
    size_t count;
    struct cause items[MOST_CAUSES]; /* the one to fix first comes first */
    size_t untested_count;
    const char *untested[MOST_CAUSES]; /* the causes whose figures are not known */
};

void neff_causes(const struct ranked_neff *row, const cJSON *config, struct causes *causes);

/* What its engine profile suggests. Both are NULL if it has none. */
struct kernel_kind {
    const char *name, *fix;
};
struct kernel_kind neff_kernel_kind(const struct ranked_neff *row);

/* Checks the config's `causes` section. `path` is the file's, for errors. */
bool causes_check_config(const char *path, const cJSON *config, struct error *error);

#endif
