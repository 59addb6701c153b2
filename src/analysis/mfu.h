/* Model FLOPs utilization of a pass: as the Job printed it, without compilation, and against another peak. */
#ifndef RFTOP_ANALYSIS_MFU_H
#define RFTOP_ANALYSIS_MFU_H

#include "model/run.h"

struct mfu {
    bool known;                           /* at least one figure is; the others are NAN */
    double peak_tflops;                   /* what the Job assumed for all cores together */
    double avg_tflops, avg_percent;       /* as printed, compilation included */
    double steady_tflops, steady_percent; /* the median of DiT+VAE over prompts that did not compile */
    bool few_prompts;                     /* too few for that to leave out the one that compiled */
    double highest_tflops;                /* of any stage */
    /* Against the user's peak for one core, times the pass's ranks. */
    double given_peak_tflops, given_avg_percent, given_steady_percent;
};

/* `core_peak_tflops` is settings.peak_tflops, which may be NAN. */
struct mfu pass_mfu(const struct run *run, const struct pass *pass, double core_peak_tflops);
/* Of the headline pass. */
struct mfu run_mfu(const struct run *run, double core_peak_tflops);

#endif
