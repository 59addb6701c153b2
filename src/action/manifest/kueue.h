/* Undoing what Kueue does to a Job when it admits it, so that a copy is queued and placed afresh. */
#ifndef RFTOP_ACTION_MANIFEST_KUEUE_H
#define RFTOP_ACTION_MANIFEST_KUEUE_H

#include "base/json.h"

bool kueue_manages(const cJSON *job);
/* Removes what only Kueue writes, and keeps the queue's name. A flavor's node selector and tolerations look like the
 * user's own, so they go only if the Job says how it was applied; returns false if some may be left. */
bool kueue_strip(cJSON *job);
/* Takes the node selector, tolerations and pod count from the Job's Workload. Returns false if that has none. */
bool kueue_restore(cJSON *job, const cJSON *workload);

#endif
