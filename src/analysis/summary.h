/* The one summary of a run, which the header, the reports, the gates and the index of recordings all read. */
#ifndef RFTOP_ANALYSIS_SUMMARY_H
#define RFTOP_ANALYSIS_SUMMARY_H

#include "analysis/course.h"
#include "analysis/diagnosis.h"
#include "analysis/noise.h"
#include "analysis/resources.h"
#include "analysis/setup.h"

/* Unknown is NAN, or 0 for a count. The holder calls summary_free. */
struct summary {
    struct objective objective;
    enum outcome outcome;
    bool over;        /* no more lines will come */
    bool failed;      /* and so there is a diagnosis */
    bool diverged;    /* a curve has turned and stayed non-finite */
    bool gate_failed; /* the Job's own check of its output failed, whatever the outcome */
    /* Its strings are borrowed from the run. A loaded summary has only the kind and the rank. */
    struct diagnosis diagnosis;
    char stop_reason[128]; /* why a sweep stopped it, masked; or "" */

    /* Why it is silent, or was when last watched; of a failed run, only whether it had hung by then. */
    enum silence_verdict silence;
    double silent_seconds;
    const char *silence_text; /* borrowed from the run; "" in a loaded summary */

    struct resource_alert alert; /* the most urgent. A loaded summary has only its code and text. */

    char phase[64];         /* the newest phase's label, or "" */
    char progress_unit[16]; /* what `done` and `total` count, or "" */
    double done, total, fraction, seconds_left;
    double seconds;  /* from the first line to the newest */
    nanos last_line; /* when the newest was written; 0 if unknown */

    int pass; /* the headline pass, or NO_PASS */
    int ranks;
    size_t blocks, steady_blocks;
    double dit_ms, vae_ms, mfu_percent;
    struct prompt_noise noise; /* of the objective; only summary_of works it out */

    struct spark spark; /* as for `noise` */

    char run_directory[96]; /* its name, without the path; or "" */

    struct setup setup;

    int counted_rank; /* whose blocks were counted */
};

/* All of it, in time linear in the run. */
struct summary summary_of(const struct run *run, struct job_facts job);
/* All but the set-up, for a frame: only the blocks between the last call and this one are walked, and the MFU of a huge
 * pass is left unknown. `run` is `present`, or a run_as_of copy of it. Start with a zeroed summary for each run. */
void summary_update(struct summary *summary, const struct run *run, const struct run *present);
void summary_free(struct summary *summary);

/* The objective's value if it is an fps, and otherwise NAN. */
double summary_fps(const struct summary *summary);

/* A baseline's objective, to set beside a run's. A pass begins with its compile blocks, so while the run's is
 * unfinished this is of as many blocks as it has, and `so_far` is set. Cheap enough for a frame. */
struct objective summary_baseline(const struct summary *summary, const struct run *run, const struct run *baseline,
                                  bool *so_far);
/* Why the run misses every CI gate, such as "its outcome is failed"; NULL if nothing stands in the way. */
const char *summary_gate_obstacle(const struct summary *summary);

/* For the index. The caller owns the result. */
cJSON *summary_save(const struct summary *summary);
/* False, leaving nothing to free, if that is not what summary_save writes. */
bool summary_load(const cJSON *saved, struct summary *summary);

#endif
