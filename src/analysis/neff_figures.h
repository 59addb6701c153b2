/* The figures by which a NEFF is judged, worked out from its summary or else its row, and its place on a roofline. */
#ifndef RFTOP_ANALYSIS_NEFF_FIGURES_H
#define RFTOP_ANALYSIS_NEFF_FIGURES_H

#include "analysis/neffs.h"

struct neff_figure {
    const char *name;                               /* in causes.yaml, the config file and JSON */
    const char *label;                              /* for people */
    const char *unit;                               /* follows the number as it is */
    double (*value)(const struct ranked_neff *row); /* NAN where unknown */
};

/* NULL if there is none of that name. */
const struct neff_figure *neff_figure_named(const char *name);

struct roofline {
    double intensity,
        ridge; /* FLOP for each byte of device memory traffic: the graph's, and where the roof levels off */
    double achieved_percent, ceiling_percent; /* of the tensor engine's peak: what it reached, and the roof above it */
    const char *side;                         /* "memory" or "compute"; NULL if it has no place */
};
struct roofline neff_roofline(const struct ranked_neff *row);

#endif
