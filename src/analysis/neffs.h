/* The NEFF table weighed: where the time goes by class, what each NEFF mostly runs on, and what to optimize first. */
#ifndef RFTOP_ANALYSIS_NEFFS_H
#define RFTOP_ANALYSIS_NEFFS_H

#include "model/run.h"

#define NEFF_CLASSES 3
#define NEFF_PRIORITIES 10 /* as many as the Job lists */

enum engine { ENGINE_TENSOR, ENGINE_GPSIMD, ENGINE_VECTOR, ENGINE_DMA, ENGINES };
extern const char *const engine_names[];

double neff_engine_percent(const struct neff *neff, enum engine engine);
/* The busiest engine; ENGINES, whose name is NULL, if none has a figure above 0. */
enum engine neff_dominant(const struct neff *neff);
/* Its time multiplied by its population. */
double neff_weighted_us(const struct neff *neff);

struct ranked_neff {
    const struct neff *neff; /* borrowed from the run, until it takes in another line */
    double weighted_us, share_percent, cumulative_percent;
};

struct class_total {
    size_t rows;
    double population, weighted_us, share_percent;
};

struct neff_ranking {
    /* Every row, heaviest first. The first NEFF_PRIORITIES are the priorities; of those, the ones of class
     * NEFF_OVERHEAD are the safe targets. */
    VEC(struct ranked_neff) rows;
    struct class_total classes[NEFF_CLASSES]; /* by enum neff_class */
    double population, weighted_us;
};

/* Of the newest table. */
struct neff_ranking run_neff_ranking(const struct run *run);
void neff_ranking_free(struct neff_ranking *ranking);

#endif
