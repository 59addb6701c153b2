/* Whether a curve is growing steadily towards its limit. A model being loaded draws the same line as a leak, so how
 * much growth is asked for depends on what the run was doing. Pure, and linear in the curve's points. */
#ifndef RFTOP_ANALYSIS_GROWTH_H
#define RFTOP_ANALYSIS_GROWTH_H

#include "model/resources.h"

struct growth_setting {
    double limit;
    nanos working_since; /* when the run settled into the blocks or steps that it is still making; or 0 */
    bool unexplained;    /* nothing in the log says that it is setting up, loading or compiling */
};

struct growth {
    double per_second;
    double seconds;      /* for how long it has been seen */
    double seconds_left; /* from the newest sample */
};

bool growth_find(const struct curve *curve, struct growth_setting setting, struct growth *growth);

#endif
