/* Makes sure that a Job's manifest, and the log of every container and attempt that the cluster still has of it, are in
 * recordings on disk: what must happen before the Job is deleted. It works beside a monitor, in this process or
 * another, on the same Job. */
#ifndef RFTOP_SOURCE_POD_LOG_SAVER_H
#define RFTOP_SOURCE_POD_LOG_SAVER_H

#include "kube/client.h"

struct log_saver;
/* Called once, from the loop; the saver is freed afterwards. `error` is NULL if everything is saved. `recording` is the
 * ID of the newest run's recording, or for a Job with no pod, of one that holds just the manifest. `lost` says which
 * logs the cluster no longer had, and why; or is NULL. */
typedef void log_saver_callback(void *context, const char *recording, const char *lost, const struct error *error);

/* `job` is the live object, and is copied. */
struct log_saver *log_saver_start(struct kube *kube, const struct settings *settings, const cJSON *job,
                                  log_saver_callback *done, void *context);
/* The same, but for a Job with no pod it saves nothing, and `recording` is NULL. */
struct log_saver *log_saver_start_pods(struct kube *kube, const struct settings *settings, const cJSON *job,
                                       log_saver_callback *done, void *context);
/* Saves only the runs before the newest, for an attach that comes after a retry or a restart. `pods` is copied. Returns
 * NULL if there are none. */
struct log_saver *log_saver_start_earlier(struct kube *kube, const struct settings *settings, const cJSON *job,
                                          const cJSON *pods, log_saver_callback *done, void *context);
/* Goes on recording the newest run of a Job that is being deleted, since its pods print through their grace period.
 * `done` comes when they have ended, which may be never. May return NULL. */
struct log_saver *log_saver_start_last_words(struct kube *kube, const struct settings *settings, const cJSON *job,
                                             const cJSON *pods, log_saver_callback *done, void *context);
/* Accepts NULL. Call it before kube_close. */
void log_saver_cancel(struct log_saver *saver);

#endif
