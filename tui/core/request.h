/* What a view or a widget asks of the app, and what it hears back from the input line. */
#ifndef RFTOP_TUI_CORE_REQUEST_H
#define RFTOP_TUI_CORE_REQUEST_H

#include "model/run.h"

struct view;

/* What a view wants done. It comes zeroed; strings must outlive the call, and are copied. */
struct request {
    const char *ask, *ask_text; /* open the input line with this label and text; `typed` hears of it */
    const char *notice;
    /* Esc comes back from each of these four. */
    const char *show;        /* go to the tab of this name */
    moment show_line;        /* go to the Log view at this moment's line */
    const struct view *push; /* go into a row: a view with new state, whose `enter` is given `argument` */
    const char *open;        /* show this SOURCE; the run on screen stays open */
    const char *argument;
    const char *title;    /* of the pushed view, beside the tabs; NULL for its name */
    const char *baseline; /* load this SOURCE as the baseline, or drop it if it is that already */
    const char *subject;  /* the SOURCE that a relaunch, a stop or a sweep is to be of, and not the open run */
    const char *context, *namespace; /* of `open`, `baseline` or `subject`; NULL for the user's own */
};

enum typing { TYPING_CHANGED, TYPING_ACCEPTED, TYPING_CANCELLED };

#endif
