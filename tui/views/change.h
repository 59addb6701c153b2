/* A change in percent, as every view writes and colours it. */
#ifndef RFTOP_TUI_VIEWS_CHANGE_H
#define RFTOP_TUI_VIEWS_CHANGE_H

#include "base/units.h"

/* "+1.4%", at most 7 characters up to a thousandfold; a dash if unknown. */
struct units_text change_text(double percent);
/* `better` is +1 if more is better, -1 if less is, and 0 if neither. A small change is left plain. */
unsigned change_style(double percent, int better);

#endif
