/* What a view or a widget asks of the app, and what it hears back from the input line. */
#ifndef RFTOP_TUI_CORE_REQUEST_H
#define RFTOP_TUI_CORE_REQUEST_H

#include "model/run.h"

/* What a view wants done. It comes zeroed; strings must outlive the call, and are copied. */
struct request {
    const char *ask, *ask_text; /* open the input line with this label and text; `typed` hears of it */
    const char *notice;
    const char *show;     /* open the view of this name */
    moment show_line;     /* open the Log view at this moment's line */
    const char *open;     /* monitor this SOURCE instead */
    const char *baseline; /* load this SOURCE as the baseline, or drop it if it is that already */
};

enum typing { TYPING_CHANGED, TYPING_ACCEPTED, TYPING_CANCELLED };

#endif
