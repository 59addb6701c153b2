/* Makes sure that a Job's manifest, and the log of each of its pods as it stands now, are in recordings on disk: what
 * must happen before the Job is deleted. It works beside a monitor, in this process or another, on the same Job. */
#ifndef RFTOP_SOURCE_KEEP_H
#define RFTOP_SOURCE_KEEP_H

#include "kube/client.h"

struct keep;
/* Called once, from the loop; the keep is freed afterwards. `error` is NULL if everything is saved. `recording` is the
 * ID of the newest pod's recording, or for a Job with no pod, of one that holds just the manifest. `lost` says
 * which logs the cluster no longer had, and why; or is NULL. */
typedef void keep_callback(void *context, const char *recording, const char *lost, const struct error *error);

/* `job` is the live object, and is copied. */
struct keep *keep_start(struct kube *kube, const struct settings *settings, const cJSON *job, keep_callback *done,
                        void *context);
/* Accepts NULL. Call it before kube_close. */
void keep_cancel(struct keep *keep);

#endif
