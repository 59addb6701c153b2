/* How the Frames view comes by its videos: those at hand are measured, and the rest are fetched when the user asks. */
#ifndef RFTOP_TUI_VIEWS_FRAMES_SUPPLY_H
#define RFTOP_TUI_VIEWS_FRAMES_SUPPLY_H

#include "action/pull/fetch.h"
#include "base/child.h"
#include "tui/views/view.h"
#include "video/survey.h"

/* The holder zeroes it, sets `host`, and calls frames_supply_free. */
struct frames_supply {
    const struct view_host *host;
    struct video_survey *survey; /* NULL while the run has no videos at hand */

    /* The supply's own. */
    bool current;            /* the survey is of the files that there are now */
    int sources_with_videos; /* a tarball is known to have them only once it has been read */
    char *baseline;
    struct fetch *fetches[VIDEO_SIDES];
    struct error error;
    struct child *demo;
    bool demo_tried;
    struct buf words;
};
void frames_supply_free(struct frames_supply *supply);

/* Call before using the survey. Returns whether that was replaced. */
bool frames_supply_update(struct frames_supply *supply, const struct view_data *data);
/* Fetches the run's and the baseline's. Returns false if neither has any to fetch. */
bool frames_supply_fetch(struct frames_supply *supply, const struct view_data *data);
/* What is under way, or went wrong; NULL if nothing. It lasts until the next call. */
const char *frames_supply_status(struct frames_supply *supply);

#endif
