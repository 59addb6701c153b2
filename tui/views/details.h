/* What there is to say of a pass beyond its median, written on a sheet: warnings, statistics, MFU, the other passes
 * and where the run came from. */
#ifndef RFTOP_TUI_VIEWS_DETAILS_H
#define RFTOP_TUI_VIEWS_DETAILS_H

#include "tui/views/pass_figures.h"
#include "tui/widgets/sheet.h"

#define DETAILS_WIDTH 36

void details_write(struct sheet *sheet, const struct view_data *data, const struct pass_figures *figures,
                   bool with_phases);
/* Writes nothing if no figure is known. */
void details_write_mfu(struct sheet *sheet, const struct mfu *mfu);

#endif
