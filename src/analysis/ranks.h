/* A pass's ranks side by side: each one's medians, its skew from its peers, and whether it is a straggler. Linear in
 * the blocks of all ranks. */
#ifndef RFTOP_ANALYSIS_RANKS_H
#define RFTOP_ANALYSIS_RANKS_H

#include "analysis/waiting.h"

struct rank_stats {
    int rank;
    size_t blocks, steady_blocks;
    double median_dit_ms, median_vae_ms, median_fps;
    /* The median, over steady blocks, of how much longer its DiT took than the ranks' median for the same block.
     * NAN unless another rank printed the same blocks. */
    double skew_percent, skew_ms;
    /* Its peers wait for it; or without samples, it is slower than they are block after block, beyond noise. */
    bool straggler;
    /* It cannot be told whether it is one: ranks that wait for one another print the same times. */
    bool undecided;
    struct rank_waiting waiting; /* its `samples` are NULL unless it was sampled */
};
typedef VEC(struct rank_stats) rank_table;

/* By block times alone: a row for each of pass.series, in the same order. The caller frees the array (vec_free). */
rank_table pass_rank_stats(const struct pass *pass);
/* Adds what the samples say to such a table, with a row for any rank that has samples and no blocks. The rows then
 * borrow from the run. */
void rank_table_add_samples(rank_table *table, const struct run *run, int pass);
/* Both of those. */
rank_table run_rank_stats(const struct run *run, const struct pass *pass);

/* The straggler that the others wait for the most, or NULL. */
const struct rank_stats *rank_table_worst(const rank_table *table);
/* Appends why the row is a straggler. */
void straggler_describe(const struct rank_stats *row, struct buf *out);
/* For a table of several ranks with no straggler: whether that is known, in a few words. */
const char *rank_table_reassurance(const rank_table *table);

/* Where a rank sits among the groups: ranks of one tensor-parallel group are consecutive. -1 if unknown. */
int rank_tp_index(const struct pass *pass, int rank);
int rank_sp_index(const struct pass *pass, int rank);

#endif
