/* The numbers of a pass: which pass is the headline, its medians by the Job's own rule, and the other figures that
 * people quote. All are of the pass's lead series, unrounded, and NAN when unknown. Each call takes time linear in the
 * pass's blocks, so a screen calls it when the run has changed, not for each cell. */
#ifndef RFTOP_ANALYSIS_STATS_H
#define RFTOP_ANALYSIS_STATS_H

#include "model/run.h"

/* The clean pass under a banner of its own; else the first clean or unlabelled one; else a profiled one. A pass with
 * an fps goes before one without. NO_PASS if there is only warmup, or no pass. Linear in the passes. */
int run_headline_pass(const struct run *run);

/* Rank 0's blocks; if it printed none, those of the lowest rank that did. Never NULL: it may be empty. */
const struct series *pass_lead_series(const struct pass *pass);
/* As the pass says, or the pod's spec, or at least as many as have printed if others than rank 0 do; else 0. */
int pass_rank_count(const struct run *run, const struct pass *pass);

struct pass_label {
    char text[120];
};
/* "clean", "baseline clean", "profiled", "iter2"; "pass" when no banner says. */
struct pass_label pass_label(const struct pass *pass);

double block_measure(const struct block *block, enum measure measure);
/* Over the steady blocks. */
double series_median(const struct pass *pass, const struct series *series, enum measure measure);
/* The lead series' median; for a pass with no steady blocks, the one that the Job printed, if any. */
double pass_median_fps(const struct pass *pass);
/* The same for a frame, which has no time to sort: it is read from the running median. */
double pass_running_fps(const struct pass *pass);
/* pass_median_fps of the headline pass. */
double run_headline_fps(const struct run *run);

/* A block whose MEASURE_TOTAL_MS is above this is taken to have waited for the compiler. */
double pass_compile_threshold_ms(const struct pass *pass);

struct pass_stats {
    size_t blocks, steady_blocks;
    size_t compile_blocks, steady_compile_blocks;
    size_t prompts;                                       /* that have a block */
    size_t blocks_per_prompt;                             /* the highest index seen, plus one */
    size_t missing_blocks;                                /* holes; what a pass has yet to reach is not missing */
    size_t mismatched_blocks;                             /* whose fps is not frames over milliseconds */
    double median_fps, min_fps, max_fps, p5_fps, p95_fps; /* of the steady blocks, as is the next line */
    double median_dit_ms, median_vae_ms, median_dit_fps;
    double median_t5_ms;
    double compile_seconds; /* what the compile blocks took beyond a usual block */
    double drift_percent;   /* of fps from the first half to the second, compile blocks aside */
};
struct pass_stats pass_stats(const struct pass *pass);
/* Only the counts, which is several times quicker. */
struct pass_stats pass_counts(const struct pass *pass);

/* The medians of the blocks at one place in their prompts, compile blocks aside. */
struct index_stats {
    int index;
    size_t blocks;
    double median_fps, median_dit_ms, median_vae_ms;
};
typedef VEC(struct index_stats) index_table;
/* By index. The caller frees the array (vec_free). */
index_table pass_index_stats(const struct pass *pass);
/* Of those, the fps of block 1, the first steady block of each prompt. */
double pass_block_1_fps(const struct pass *pass);

/* How much longer a block takes in the profiled pass than in the clean headline pass, in percent. */
double run_profiler_overhead(const struct run *run);

#endif
