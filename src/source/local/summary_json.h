/* A perneff_json directory, which holds one `neuron-profile view --output-format summary-json` for each NEFF, turned
 * into the lines of a NEFF table for the rules to fold. */
#ifndef RFTOP_SOURCE_LOCAL_SUMMARY_JSON_H
#define RFTOP_SOURCE_LOCAL_SUMMARY_JSON_H

#include "base/text.h"

/* Both are borrowed. */
struct summary_file {
    const char *name; /* HASH.json or HASH__popN__szB.json, with or without its directory */
    struct slice bytes;
};

/* Appends the table, slowest NEFF first, and a line that becomes a warning if some files hold no summary.
 * Returns the number of rows. With none, it appends nothing. */
size_t summary_json_lines(const struct summary_file *files, size_t count, struct buf *out);

#endif
