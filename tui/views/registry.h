/* Every view that the monitor has. The tabs, their keys and the layout sweep all come from this one table. */
#ifndef RFTOP_TUI_VIEWS_REGISTRY_H
#define RFTOP_TUI_VIEWS_REGISTRY_H

#include "tui/views/view.h"

enum view_scope {
    VIEW_OF_RUN, /* a tab, with state for each open run */
    VIEW_OF_APP, /* a tab, with one state whatever run is on screen */
    VIEW_PUSHED, /* no tab: another view pushes it */
};

struct registered_view {
    /* A digit, or a letter that tui/core/keys.c leaves free. It never changes with what the run holds. Views that are
     * never available together may share one. */
    int key;
    const struct view *view;
    enum view_scope scope;
    const char *when_absent; /* what its key says while it has nothing to show */
    const char *example;     /* of a pushed view: an argument for the layout sweep */
};

/* In the order of the tabs, and ended by a zeroed one. */
extern const struct registered_view view_registry[];

#endif
