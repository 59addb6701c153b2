/* What stands of the verdicts on silence that were noted while the run was watched (source/tap/tap_watch.h). These
 * read no clock, so a report, a replay and the index all agree with what the screen said at the time. */
#ifndef RFTOP_ANALYSIS_HANG_H
#define RFTOP_ANALYSIS_HANG_H

#include "analysis/diagnosis.h"

/* The newest verdict, unless it is that all is normal or the run has got further since; else NULL. */
const struct noted_silence *run_silence(const struct run *run);
/* Sets diagnosis.hang. If the run was hung and then `stopped` from outside, the hang becomes the diagnosis. */
void diagnose_hang(const struct run *run, bool stopped, struct diagnosis *diagnosis);

#endif
