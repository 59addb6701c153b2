#include "tui/views/views.h"

const struct view *const leading_views[] = {&live_view, &ranks_view, NULL};
const struct view *const trailing_views[] = {NULL};
