/* A pass's ranks side by side: each one's medians, its skew from its peers, and whether it is a straggler. Linear in
 * the blocks of all ranks. */
#ifndef RFTOP_ANALYSIS_RANKS_H
#define RFTOP_ANALYSIS_RANKS_H

#include "model/run.h"

struct rank_stats {
    int rank;
    size_t blocks, steady_blocks;
    double median_dit_ms, median_vae_ms, median_fps;
    /* The median, over steady blocks, of how much longer its DiT took than the ranks' median for the same block.
     * NAN unless another rank printed the same blocks. */
    double skew_percent, skew_ms;
    bool straggler; /* slower than its peers block after block, and by more than noise */
};
typedef VEC(struct rank_stats) rank_table;

/* A row for each of pass.series, in the same order. The caller frees the array (vec_free). */
rank_table pass_rank_stats(const struct pass *pass);

/* Where a rank sits among the groups: ranks of one tensor-parallel group are consecutive. -1 if unknown. */
int rank_tp_index(const struct pass *pass, int rank);
int rank_sp_index(const struct pass *pass, int rank);

#endif
