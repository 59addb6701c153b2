/* One moment of the monitor, as the header and the footer need it: the views' frame, and what is worked out from it. */
#ifndef RFTOP_TUI_APP_SCREEN_STATE_H
#define RFTOP_TUI_APP_SCREEN_STATE_H

#include "analysis/silence.h"
#include "tui/app/playhead.h"
#include "tui/views/view.h"

struct screen_state {
    struct view_data data;
    const struct summary *summary;
    const struct playhead *playhead;
    struct silence silence;
    struct run *made;         /* owned: the frame's run, when that is not the session's own */
    struct probe *past_probe; /* owned: what the probe was then; or NULL */
};

static inline void screen_state_close(struct screen_state *screen)
{
    run_free(screen->made);
    if (screen->past_probe)
        vec_free(&screen->past_probe->ranks);
    free(screen->past_probe);
}

#endif
