/* Whether a run is of the branch that was asked for. */
#ifndef RFTOP_ANALYSIS_PROVENANCE_H
#define RFTOP_ANALYSIS_PROVENANCE_H

#include "base/json.h"
#include "model/run.h"

/* A sentence, for the caller to free; NULL if the branches agree or either is unknown. What the launch asked for, which
 * the Job (or NULL) is annotated with, goes before what the script says that it was asked for. */
char *provenance_wrong_branch(const struct run_info *info, const cJSON *job);

#endif
