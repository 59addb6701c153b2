/* The records of parts/probe.sh.in. Each sample becomes a "probe" record of telemetry: see fold/fold_probe.c. */
#ifndef RFTOP_SOURCE_TAP_TAP_PROBE_H
#define RFTOP_SOURCE_TAP_TAP_PROBE_H

#include "source/tap/tap_reader.h"

void tap_probe_begin(struct tap_reader *reader, struct slice arguments);
void tap_probe_line(struct tap_reader *reader, struct slice text, bool ends_line);
void tap_probe_memory(struct tap_reader *reader, struct slice arguments);
void tap_probe_captures(struct tap_reader *reader, struct slice arguments);
void tap_probe_weigh(struct tap_reader *reader, struct slice arguments);
void tap_probe_end(struct tap_reader *reader, struct slice arguments);

#endif
