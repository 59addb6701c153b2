/* One resource in the Resources view: its figures and who holds it, beside its chart. */
#ifndef RFTOP_TUI_VIEWS_RESOURCE_BAND_H
#define RFTOP_TUI_VIEWS_RESOURCE_BAND_H

#include "analysis/resources.h"
#include "tui/core/canvas.h"

/* The stretch of time that every chart shows. */
struct time_axis {
    nanos from, until;
    nanos cursor; /* or 0 */
};
/* The column, from 0, that a time falls in; outside the axis, -1 or `width`. */
int time_axis_column(const struct time_axis *axis, nanos time, int width);

struct resource_band {
    enum resource resource;
    struct curve curve;
    const struct resource_history *history;
    bool selected, alerted;
};

void resource_band_draw(const struct resource_band *band, const struct time_axis *axis, struct canvas *canvas,
                        struct rect panel, struct rect chart);

#endif
