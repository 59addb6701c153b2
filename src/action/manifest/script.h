/* Reads a container's command as its shell would run it, without running anything: functions where they are called,
 * variables expanded where their values are known, every branch taken and every loop gone round once. Each command
 * becomes a step, described by a few texts that the rules of `rftop check` match. */
#ifndef RFTOP_ACTION_MANIFEST_SCRIPT_H
#define RFTOP_ACTION_MANIFEST_SCRIPT_H

#include "action/manifest/step.h"

typedef void step_visitor(void *context, struct step *step);

/* Visits a step for each entry of `env`, and then for each command. The values of secrets are in no step.
 * Returns false if the script is past the limits, and was read only in part. */
bool script_walk(const cJSON *container, step_visitor *visit, void *context);

#endif
