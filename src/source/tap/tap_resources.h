/* The records of parts/resources.sh.in. Each round becomes a "resources" record of telemetry: see
 * fold/fold_resources.c. */
#ifndef RFTOP_SOURCE_TAP_TAP_RESOURCES_H
#define RFTOP_SOURCE_TAP_TAP_RESOURCES_H

#include "source/tap/tap_reader.h"

void tap_resources_space_line(struct tap_reader *reader, struct slice text, bool ends_line);
void tap_resources_folder_line(struct tap_reader *reader, struct slice text, bool ends_line);
void tap_resources_cache(struct tap_reader *reader, struct slice arguments);
void tap_resources_devices(struct tap_reader *reader, struct slice arguments);
void tap_resources_device_line(struct tap_reader *reader, struct slice text, bool ends_line);
void tap_resources_end(struct tap_reader *reader, struct slice arguments);
/* Forgets a round that was cut short, and what it would have been compared with. */
void tap_resources_reset(struct tap_reader *reader);

#endif
