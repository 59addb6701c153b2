/* A run's NEFFs weighed: the Job's table joined with the summaries, graphs and calls of its profile files, heaviest
 * first, and what that order rests on. */
#ifndef RFTOP_ANALYSIS_NEFFS_H
#define RFTOP_ANALYSIS_NEFFS_H

#include "model/neff_profile.h"
#include "model/run.h"

#define NEFF_CLASSES 3
#define NEFF_PRIORITIES 10 /* as many as the Job lists */

enum engine { ENGINE_TENSOR, ENGINE_GPSIMD, ENGINE_VECTOR, ENGINE_DMA, ENGINES };
extern const char *const engine_names[];

double neff_engine_percent(const struct neff *neff, enum engine engine);
/* The busiest engine; ENGINES, whose name is NULL, if none has a figure above 0 or the table does not name it. */
enum engine neff_dominant(const struct neff *neff);
/* Its time multiplied by its population. */
double neff_weighted_us(const struct neff *neff);
/* A share of the time in a summary, in percent. `stem` is its key without "_percent". */
double neff_summary_percent(const struct neff_summary *summary, const char *stem);

struct ranked_neff {
    const struct neff *neff;            /* the ranking's own; its strings are the run's */
    const struct neff_summary *summary; /* or NULL */
    const struct neff_graph *graph;     /* or NULL */
    bool profiled;                      /* a table or a summary has it; otherwise it has no engines and no class */
    double calls, measured_us;          /* in the traced process; NAN if the trace does not have it */
    double weighted_us;                 /* what it is ranked by; 0 if the ranking's basis does not cover it */
    double share_percent, cumulative_percent;
    double waste_us;          /* of one execution: the time in which its busiest computing engine is idle */
    double weighted_waste_us; /* the same part of `weighted_us` */
};

/* NULL for one that is not profiled. */
const char *ranked_neff_class(const struct ranked_neff *row);

struct class_total {
    size_t rows;
    double population, weighted_us, share_percent;
};

enum neff_basis { BASIS_ONE_EXECUTION, BASIS_POPULATION, BASIS_MEASURED };
extern const char *const neff_basis_names[];

struct neff_ranking {
    /* Every row, heaviest first. The first NEFF_PRIORITIES are the priorities; of those, the ones of class
     * NEFF_OVERHEAD are the safe targets. */
    VEC(struct ranked_neff) rows;
    struct class_total classes[NEFF_CLASSES]; /* by enum neff_class */
    double population, weighted_us;
    enum neff_basis basis;
    bool trace_unjoined; /* there is a trace, but the table's names do not lead to its models */
    bool trace_partial;
    size_t not_in_table, not_in_trace; /* rows that only one of the two has, when there are both */
    VEC(struct neff) neffs;
};

/* Of the newest table. It borrows from the run, for as long as that lasts. */
struct neff_ranking run_neff_ranking(const struct run *run);
/* The same, but never ranked by the trace, so that two runs can be compared whether or not each has one. */
struct neff_ranking run_neff_table_ranking(const struct run *run);
void neff_ranking_free(struct neff_ranking *ranking);
/* Whether a ranking would have rows. Cheap. */
bool run_has_neffs(const struct run *run);

/* The row with that id, whole or as a table cuts it; or NULL. */
const struct ranked_neff *neff_ranking_find(const struct neff_ranking *ranking, const char *id);
/* Appends sentences that say what the order rests on, and where it may mislead. */
void neff_ranking_explain(const struct neff_ranking *ranking, struct buf *out);
/* The fps that removing so much waste would reach if the device were the only limit. NAN unless calls were measured. */
double neff_fps_ceiling(const struct neff_ranking *ranking, double weighted_waste_us, double fps);

#endif
