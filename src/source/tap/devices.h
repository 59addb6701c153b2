/* Turns what the Neuron driver keeps in sysfs, as parts/resources.sh.in sends it, into members of a "resources" record.
 * What is absent or odd is left out, and so unknown. No I/O. A zeroed one is ready; the holder calls devices_free. */
#ifndef RFTOP_SOURCE_TAP_DEVICES_H
#define RFTOP_SOURCE_TAP_DEVICES_H

#include "base/json.h"
#include "base/vec.h"

#define DEVICES_MAX_READINGS 16384 /* 16 devices of 8 cores have about 5,000 */
#define DEVICES_MAX_NUMBER 255     /* of a device, or of a core in one */

enum reading_kind { READING_MEMORY, READING_ERRORS, READING_TIME, READING_POWER };

struct reading {
    enum reading_kind kind;
    int device, core; /* the core is -1 for the whole device */
    char name[40];    /* of a kind of memory or an error counter; else empty */
    double value;
};
typedef VEC(struct reading) readings;

struct devices {
    readings now, before;
    double uptime, uptime_before;
    char driver[24]; /* its version, or empty */
    int moves;       /* samples in a row in which busy time grew */
};

/* The arguments of a "devices" record, and a line of its body. */
void devices_begin(struct devices *devices, struct slice arguments);
void devices_line(struct devices *devices, struct slice line);
/* Adds what has been read since devices_begin, if anything. Memory and counters are added only when they change. */
void devices_end(struct devices *devices, cJSON *record);
void devices_free(struct devices *devices);

#endif
