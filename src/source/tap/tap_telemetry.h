/* A tap's stream of telemetry, which the recording keeps as telemetry.txt: a stamp and a JSON record on each line. All
 * that the tap measures reaches the model this way, through fold/fold_telemetry.c, so a replay has it too. */
#ifndef RFTOP_SOURCE_TAP_TAP_TELEMETRY_H
#define RFTOP_SOURCE_TAP_TAP_TELEMETRY_H

#include "source/tap/tap_store.h"

/* Gives the session what has been stored, if anything has. */
void tap_telemetry_load(struct tap_files *files, bool to_continue);
/* A record with only its type. */
cJSON *tap_telemetry_new(const char *type);
/* Stores the record and frees it. Mask any text of the container's first. */
void tap_telemetry_add(struct tap_files *files, nanos stamp, cJSON *record);
/* The same for a verdict or a stack, which must be kept even if another rftop is the one that writes telemetry.txt, or
 * the tap is off. It then goes to findings.txt, to which anyone may append. */
void tap_telemetry_add_finding(struct tap_files *files, nanos stamp, cJSON *record);

#endif
