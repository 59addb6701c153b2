/* Which NEFF of a baseline each NEFF of a run is. A graph that was changed has a new hash, and is known again by its
 * source lines and shapes, where both runs' .neff files were read. */
#ifndef RFTOP_ANALYSIS_NEFF_MATCH_H
#define RFTOP_ANALYSIS_NEFF_MATCH_H

#include "analysis/neffs.h"

struct neff_match {
    const struct ranked_neff *base; /* NULL for one that is new */
    bool recompiled;
};

/* One for each of the new ranking's rows, for the caller to free. A graph with two equally likely old selves has none.
 */
NEVER_NULL struct neff_match *neff_matches(const struct neff_ranking *base, const struct neff_ranking *new);

#endif
