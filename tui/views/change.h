/* A change in percent, as every view colours it. */
#ifndef RFTOP_TUI_VIEWS_CHANGE_H
#define RFTOP_TUI_VIEWS_CHANGE_H

#include "base/units.h"

/* `better` is +1 if more is better, -1 if less is, and 0 if neither. A small change is left plain. */
unsigned change_style(double percent, int better);

#endif
