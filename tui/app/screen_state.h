/* One moment of the monitor, as the header and the footer need it: the views' frame, and what is worked out from it. */
#ifndef RFTOP_TUI_APP_SCREEN_STATE_H
#define RFTOP_TUI_APP_SCREEN_STATE_H

#include "analysis/diagnosis.h"
#include "analysis/silence.h"
#include "tui/app/playhead.h"
#include "tui/views/view.h"

/* What stays in sight in every view. It lasts from frame to frame, and borrows strings from the session's run. */
struct summary {
    unsigned long revision;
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
/* Does nothing if the revision is the one it has. A zeroed summary is ready for this. */
void summary_update(struct summary *summary, const struct view_data *data);

struct screen_state {
    struct view_data data;
    const struct summary *summary;
    const struct playhead *playhead;
    struct silence silence;
    struct run *made; /* owned: the frame's run, when that is not the session's own */
};

static inline void screen_state_close(struct screen_state *screen)
{
    run_free(screen->made);
}

#endif
