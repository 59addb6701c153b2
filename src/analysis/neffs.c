#include "analysis/neffs.h"

#include <math.h>

const char *const engine_names[] = {"tensor", "gpsimd", "vector", "dma", NULL};

double neff_engine_percent(const struct neff *neff, enum engine engine)
{
    const double percents[] = {neff->tensor, neff->gpsimd, neff->vector, neff->dma, NAN};
    return percents[engine];
}

enum engine neff_dominant(const struct neff *neff)
{
    enum engine dominant = ENGINES;
    double most = 0;
    for (enum engine engine = 0; engine < ENGINES; engine++) {
        if (neff_engine_percent(neff, engine) > most) {
            most = neff_engine_percent(neff, engine);
            dominant = engine;
        }
    }
    return dominant;
}

double neff_weighted_us(const struct neff *neff)
{
    double weighted = neff->total_us * neff->population;
    return isfinite(weighted) ? weighted : 0;
}

/* Equal times stay in the order in which the Job printed them. */
static int compare_weight(const void *a, const void *b)
{
    const struct ranked_neff *left = a, *right = b;
    if (left->weighted_us != right->weighted_us)
        return left->weighted_us > right->weighted_us ? -1 : 1;
    return (left->neff > right->neff) - (left->neff < right->neff);
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole * 100 : NAN;
}

struct neff_ranking run_neff_ranking(const struct run *run)
{
    struct neff_ranking ranking = {0};
    size_t count;
    const struct neff *neffs = run_neffs(run, &count);
    double so_far = 0;
    for (size_t at = 0; at < count; at++) {
        struct ranked_neff row = {.neff = &neffs[at], .weighted_us = neff_weighted_us(&neffs[at])};
        struct class_total *class = &ranking.classes[row.neff->class];
        class->rows++;
        class->population += row.neff->population;
        class->weighted_us += row.weighted_us;
        ranking.population += row.neff->population;
        ranking.weighted_us += row.weighted_us;
        vec_push(&ranking.rows, row);
    }
    vec_sort(&ranking.rows, compare_weight);
    vec_each (row, &ranking.rows) {
        so_far += row->weighted_us;
        row->share_percent = share(row->weighted_us, ranking.weighted_us);
        row->cumulative_percent = share(so_far, ranking.weighted_us);
    }
    for (int at = 0; at < NEFF_CLASSES; at++)
        ranking.classes[at].share_percent = share(ranking.classes[at].weighted_us, ranking.weighted_us);
    return ranking;
}

void neff_ranking_free(struct neff_ranking *ranking)
{
    vec_free(&ranking->rows);
}
