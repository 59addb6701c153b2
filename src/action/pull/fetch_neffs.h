/* Which of a run directory's files to fetch in order to look at some NEFFs. */
#ifndef RFTOP_ACTION_PULL_FETCH_NEFFS_H
#define RFTOP_ACTION_PULL_FETCH_NEFFS_H

#include "action/pull/transfer.h"

#define FETCH_SMALL_TRACE ((uint64_t)16 << 20)

/* The .neff and the summary of each id, once each; and the system trace, if it is no larger than `largest_trace`.
 * Returns the size of a trace that was left for being larger, or 0. */
uint64_t fetch_choose_neffs(pull_files *files, const strings *ids, uint64_t largest_trace);

#endif
