/* Whether any of a cluster's nodes could ever hold a pod, were it empty. */
#ifndef RFTOP_ACTION_LAUNCH_NODE_FIT_H
#define RFTOP_ACTION_LAUNCH_NODE_FIT_H

#include "base/json.h"

/* Why none could, for the caller to free; NULL if one could. `pod` is a pod's spec, and `nodes` a list's items. */
char *node_fit_obstacle(const cJSON *pod, const cJSON *nodes);

#endif
