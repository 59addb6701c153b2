/* What two runs were given differently: provenance, topology, and the image, script and variables of their Jobs. */
#ifndef RFTOP_ANALYSIS_SETUP_H
#define RFTOP_ANALYSIS_SETUP_H

#include "analysis/diff.h"

/* Fills in diff.setup and diff.env_compared, given its two passes. */
void setup_compare(struct diff *diff, struct diff_side base, struct diff_side new);

#endif
