/* One moment of the monitor, as the header and the footer need it: the views' frame, and what is worked out from it. */
#ifndef RFTOP_TUI_SCENE_H
#define RFTOP_TUI_SCENE_H

#include "analysis/diagnosis.h"
#include "analysis/silence.h"
#include "tui/timeline.h"
#include "tui/view.h"

/* What stays in sight in every view. It lasts from frame to frame, and borrows strings from the session's run. */
struct summary {
    unsigned long edition;
    int pass; /* the headline, or NO_PASS */
    size_t blocks, steady_blocks;
    double fps, dit_ms, vae_ms, mfu_percent;
    double baseline_fps;
    bool same_measure; /* of fps, in the run and the baseline */
    bool so_far;       /* the pass is unfinished, so baseline_fps is of as many blocks as it has */
    enum outcome outcome;
    bool failed;
    struct diagnosis diagnosis; /* if it has */
};
/* Does nothing if the edition is the one it has. A zeroed summary is ready for this. */
void summary_update(struct summary *summary, const struct frame *frame);

struct scene {
    struct frame frame;
    const struct summary *summary;
    const struct timeline *timeline;
    struct silence silence;
    struct run *made; /* owned: the frame's run, when that is not the session's own */
};

static inline void scene_close(struct scene *scene)
{
    run_free(scene->made);
}

static inline bool run_is_over(const struct run *run)
{
    return run->info.closed || run->info.done;
}

#endif
