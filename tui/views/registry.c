#include "tui/view.h"

const struct view *const leading_views[] = {NULL};
const struct view *const trailing_views[] = {NULL};
