/* The "stack", "samples" and "silence" records of telemetry, which rftop-tap(7) describes. The hook writes the same
 * samples to the log when a rank exits, and those come as an event. */
#ifndef RFTOP_FOLD_FOLD_STACKS_H
#define RFTOP_FOLD_FOLD_STACKS_H

#include "base/json.h"
#include "fold/fold.h"

void fold_take_stack(struct fold *fold, const cJSON *record);
void fold_take_samples(struct fold *fold, const cJSON *record);
void fold_take_silence(struct fold *fold, const cJSON *record);

#endif
