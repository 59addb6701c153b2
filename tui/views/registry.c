#include "tui/views/views.h"

const struct view *const leading_views[] = {&live_view, &ranks_view, &neffs_view, &metrics_first_view, NULL};
const struct view *const trailing_views[] = {&errors_view, &compare_view, &metrics_view, &trace_view, NULL};
