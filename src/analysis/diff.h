/* Two runs compared, headline pass against headline pass: the figures side by side, whether the change in fps is more
 * than noise, what differed in the set-up, and the NEFFs by hash. The same runs always give the same answer. */
#ifndef RFTOP_ANALYSIS_DIFF_H
#define RFTOP_ANALYSIS_DIFF_H

#include "analysis/neffs.h"
#include "analysis/repeats.h"
#include "analysis/warnings.h"
#include "base/json.h"

/* One figure on both sides. */
struct diff_row {
    const char *key;   /* in JSON: "dit_ms" */
    const char *label; /* for people: "DiT ms" */
    int decimals;
    int better; /* +1 if more is better, -1 if less is, 0 if neither */
    double base, new, change_percent;
    bool bytes;
};
typedef VEC(struct diff_row) diff_rows;

enum neff_change_kind { NEFF_ADDED, NEFF_REMOVED, NEFF_GROWN, NEFF_SHRUNK, NEFF_RECOMPILED, NEFF_CHANGE_KINDS };
extern const char *const neff_change_names[];

struct neff_change {
    enum neff_change_kind kind;
    const char *id;
    enum neff_class class;  /* the new run's, if it has it */
    double base_us, new_us; /* weighted by population; NAN on the side that lacks it */
    double delta_us, change_percent;
    const char *base_id; /* of a recompiled one; else NULL */
};

/* Strings that are not its own are borrowed from the runs, and last as long as they do. */
struct diff {
    int base_pass, new_pass; /* the headline passes, or NO_PASS */
    struct judged_change fps;
    struct objective base_objective, new_objective;
    struct judged_change objective; /* its verdict rests on repeats alone */
    diff_rows figures;              /* fps, DiT, VAE, MFU and the rest: those that either side has */
    diff_rows phases;               /* seconds, by label */
    setup_changes setup;
    strings setup_unseen;          /* what bears on speed and could not be compared: "claim", "image digest" */
    bool different_measure;        /* one side counts latent frames and the other does not */
    bool phases_inferred;          /* neither log has stamps, and those are sums of block times */
    bool env_compared;             /* both sides have a manifest */
    bool neffs_compared;           /* both sides have a table; otherwise the next three are empty */
    diff_rows classes;             /* weighted microseconds by class, then in all */
    VEC(struct neff_change) neffs; /* the largest change in time first */
    size_t neffs_unchanged;
    warning_list warnings; /* why the comparison may mislead */
};

struct diff_side {
    const struct run *run;
    struct job_facts job;
    const struct repeats *repeats; /* of the base only: the ledger's, or NULL */
};

struct diff *diff_runs(struct diff_side base, struct diff_side new);
void diff_free(struct diff *diff);

#endif
