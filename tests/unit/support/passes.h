/* Generated passes for the tests of analysis/, put straight into a run, which owns them. */
#ifndef RFTOP_TESTS_PASSES_H
#define RFTOP_TESTS_PASSES_H

#include "model/run.h"

/* An announced pass with nothing in it. The pointer is good until the run gets another. */
struct pass *passes_add(struct run *run, enum pass_kind kind);
/* A block of 12 frames, with its fps rounded as the pipeline prints it. Ranks must first appear in rising order. */
struct block *passes_add_block(struct pass *pass, int rank, int prompt, int index, double dit_ms, double vae_ms);

/* Noise is a standard deviation, as a share of a block's time. */
struct pass_recipe {
    int ranks, prompts, blocks;
    double slowdown; /* of every block, as a share */
    double block_noise, prompt_noise, rank_noise;
    double spikes; /* the chance that a block takes half as long again */
    bool compiles; /* the first three blocks take a minute and more */
    int slow_rank;
    double slow_share;
};
/* A clean pass of about 8 fps, whose blocks slow down along each prompt. */
struct pass *passes_generate(struct run *run, struct pass_recipe recipe, uint64_t *seed);

#endif
