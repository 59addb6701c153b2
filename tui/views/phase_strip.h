/* A run's phases in a row or two, with their times, and the progress of the one under way. */
#ifndef RFTOP_TUI_VIEWS_PHASE_STRIP_H
#define RFTOP_TUI_VIEWS_PHASE_STRIP_H

#include "analysis/progress.h"
#include "tui/views/view.h"

/* The width that the newest phases would take in one row. */
int phase_strip_width(const struct view_data *data, const struct canvas *canvas);
/* The oldest phases give way first. The phase of `pass` (or NO_PASS) is underlined. */
void phase_strip_draw(const struct view_data *data, int pass, struct canvas *canvas, struct rect area);

/* phase_progress, with the captures that the tap has counted. */
struct phase_progress shown_phase_progress(const struct view_data *data, size_t phase);
struct progress_text {
    char text[96];
};
/* "prompt 11/16, ~1m10s left"; empty if nothing is counted. */
struct progress_text phase_progress_text(const struct phase_progress *progress);

#endif
