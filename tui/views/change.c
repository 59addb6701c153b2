#include "tui/views/change.h"

#include <math.h>

#include "tui/core/theme.h"

#define NOTABLE_PERCENT 1

unsigned change_style(double percent, int better)
{
    if (isnan(percent))
        return ROLE_DIM;
    return fabs(percent) < NOTABLE_PERCENT || !better ? ROLE_TEXT : percent * better > 0 ? ROLE_GOOD : ROLE_BAD;
}
