/* Whether a change is more than noise. There are two kinds. That between the prompts of a pass can be seen in any run.
 * That between whole runs, which another node or another day brings, is seen only in repeats (analysis/repeats.h). */
#ifndef RFTOP_ANALYSIS_NOISE_H
#define RFTOP_ANALYSIS_NOISE_H

#include "analysis/objective.h"
#include "model/run.h"

/* How often noise alone may be called a change. */
#define NOISE_FALSE_ALARMS 0.05

/* Both variances are of a figure's logarithm. A zeroed one cannot tell. */
struct prompt_noise {
    double variance;
    size_t prompts;
};

struct run_noise {
    double variance;
    size_t runs, setups; /* that were repeated */
    bool borrowed;       /* some are other set-ups than those being compared */
};

/* The median of one measure, over a pass's steady blocks or over those at one place in their prompts. */
#define EVERY_STEADY_BLOCK (-1)
struct block_figure {
    enum measure measure;
    int index;
};

/* Of the pass's median fps. It takes a millisecond or two. */
struct prompt_noise prompt_noise_of(const struct pass *pass);
struct prompt_noise prompt_noise_of_figure(const struct pass *pass, struct block_figure figure);
bool run_noise_known(struct run_noise noise);
/* Its standard deviation, in percent; or NAN. */
double run_noise_percent(struct run_noise noise);

enum verdict {
    VERDICT_UNKNOWN, /* a side has no figure, or another measure, or there is nothing to tell noise from change by */
    VERDICT_FASTER,  /* better, whichever way that is */
    VERDICT_SLOWER,
    VERDICT_WITHIN_NOISE,
};
enum noise_basis { NOISE_UNKNOWN, NOISE_PROMPTS, NOISE_RUNS };
extern const char *const verdict_names[], *const noise_basis_names[]; /* NULL for unknown */

struct judged_change {
    double base, new, change_percent; /* no percentage between two measures */
    double low_percent, high_percent; /* the 95% confidence interval of the change */
    size_t base_prompts, new_prompts;
    enum verdict verdict;
    enum noise_basis basis; /* the kind that gave the wider interval */
    struct run_noise repeats;
};

struct measured {
    double value;
    struct prompt_noise noise;
    size_t runs; /* how many runs the value is the mean of */
};
/* `chance` is NOISE_FALSE_ALARMS, or a share of it where many changes are tried. */
struct judged_change noise_judge(struct measured base, struct measured new, enum better better,
                                 struct run_noise repeats, double chance);
/* The change in median fps. Either pass may be NULL. */
struct judged_change noise_judge_passes(const struct pass *base, const struct pass *new, struct run_noise repeats);

#endif
