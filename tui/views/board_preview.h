/* What the board shows of a recording beyond its summary. It is read on the loop when first wanted, one at a time. */
#ifndef RFTOP_TUI_VIEWS_BOARD_PREVIEW_H
#define RFTOP_TUI_VIEWS_BOARD_PREVIEW_H

#include "tui/views/board_run.h"

struct preview {
    char *recording;
    double bytes; /* of the recording, when it was wanted */
    bool read;
    struct course course;
    char *failure; /* the cause's message, or why it could not be read; or NULL */
};

/* Lives in its owner, who zeroes it and sets `host`. */
struct previews {
    const struct view_host *host;
    VEC(struct preview *) list; /* the most recently wanted last */
    struct session *session;
    struct preview *reading;
    struct timer step;
};

/* Valid until the loop turns. NULL for a run that has no recording. */
const struct preview *previews_get(struct previews *previews, const struct board_run *run);
/* An open session's, or the preview's; empty until that is read. */
const struct course *previews_course(struct previews *previews, const struct board_run *run);
void previews_free(struct previews *previews);

#endif
