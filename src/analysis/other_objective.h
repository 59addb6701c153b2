/* The objective of a run that is not judged by the fps of its blocks. */
#ifndef RFTOP_ANALYSIS_OTHER_OBJECTIVE_H
#define RFTOP_ANALYSIS_OTHER_OBJECTIVE_H

#include "analysis/objective.h"
#include "model/run.h"

/* That of the metric which the user or a format asked for. False if there is no such wish. */
bool objective_wished(const struct run *run, struct objective *objective);
/* Else the best of its results, seconds a step, or its main curve. False if it has none of those. */
bool objective_of_other_work(const struct run *run, struct objective *objective);

#endif
