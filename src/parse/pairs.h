/* Finds the `key=value[unit]` and `key: value[unit]` pairs of a line whose values are numbers, also inside a Python
 * dict. Paths, addresses, versions, times and lists are passed over. Time is linear in the line. */
#ifndef RFTOP_PARSE_PAIRS_H
#define RFTOP_PARSE_PAIRS_H

#include "base/text.h"

#define PAIR_MAX_KEY 48
#define PAIRS_MAX 64 /* that are taken from one line */

/* Its slices are parts of the line. */
struct pair {
    struct slice key, unit;
    double value; /* NAN for "nan", and where it is `missing` */
    bool missing; /* "NA", "N/A" or "n/a" */
};

/* Takes the next pair from the front of `rest`, with all that precedes it. False if there is none. */
bool pairs_next(struct slice *rest, struct pair *pair);
/* A count, which may have commas between its thousands; NAN if it is anything else. */
double pairs_count(struct slice text);

#endif
