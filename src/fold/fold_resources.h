/* What telemetry says of resources. For the fold's own files. */
#ifndef RFTOP_FOLD_FOLD_RESOURCES_H
#define RFTOP_FOLD_FOLD_RESOURCES_H

#include "fold/fold_state.h"

void fold_take_resources(struct fold *fold, const cJSON *record);

#endif
