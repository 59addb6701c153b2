#include "tui/views/change.h"

#include <math.h>
#include <stdio.h>

#include "tui/core/theme.h"

#define NOTABLE_PERCENT 1

struct units_text change_text(double percent)
{
    struct units_text result = {"-"};
    if (fabs(percent) < 999.95)
        snprintf(result.text, sizeof result.text, "%+.1f%%", fabs(percent) < 0.05 ? 0 : percent);
    else if (isfinite(percent))
        snprintf(result.text, sizeof result.text, "%+.6g%%", round(percent));
    return result;
}

unsigned change_style(double percent, int better)
{
    if (isnan(percent))
        return ROLE_DIM;
    return fabs(percent) < NOTABLE_PERCENT || !better ? ROLE_TEXT : percent * better > 0 ? ROLE_GOOD : ROLE_BAD;
}
