/* The Resources view, and the table that Enter opens from it. */
#ifndef RFTOP_TUI_VIEWS_RESOURCES_H
#define RFTOP_TUI_VIEWS_RESOURCES_H

#include "tui/views/view.h"

extern const struct view resources_view;
/* Its argument is "HISTORY RESOURCE TIME": two indexes, and nanoseconds or 0 for the newest. */
extern const struct view resource_shares_view;

#endif
