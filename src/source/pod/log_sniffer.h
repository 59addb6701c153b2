/* Finds out whether a Job whose spec says nothing of a benchmark prints the log of one. The Job may be someone else's,
 * so samples of its log are only read, ever more rarely, and nothing of them is kept. */
#ifndef RFTOP_SOURCE_POD_LOG_SNIFFER_H
#define RFTOP_SOURCE_POD_LOG_SNIFFER_H

#include "kube/client.h"

struct log_sniffer;
/* Called once, from the loop: at the first sample with a pass or a metric, or after the last of a Job that has
 * finished. The sniffer is freed afterwards. */
typedef void log_sniffer_callback(void *context, bool recognized);

/* The Job is copied. */
NEVER_NULL struct log_sniffer *log_sniffer_start(struct kube *kube, const struct settings *settings, const cJSON *job,
                                                 log_sniffer_callback *done, void *context);
/* The Job has changed, so it is sampled again now. */
void log_sniffer_update(struct log_sniffer *sniffer, const cJSON *job);
/* Accepts NULL. */
void log_sniffer_cancel(struct log_sniffer *sniffer);

#endif
