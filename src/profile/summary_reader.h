/* Reads what `neuron-profile view` or `neuron-explorer view` prints for one NEFF, as summary-json or summary-text. */
#ifndef RFTOP_PROFILE_SUMMARY_READER_H
#define RFTOP_PROFILE_SUMMARY_READER_H

#include "model/neff_profile.h"

#define SUMMARY_MAX_BYTES ((size_t)1 << 20)
#define SUMMARY_MAX_VALUES 512

/* A file has a summary for each core that took part, and the slowest is the NEFF's. Its strings go into the profile.
 * With a NULL id, it takes the name that the profiler gave it. Gives NULL if nothing in the bytes has a total_time
 * above 0, which is how a failed capture looks. */
struct neff_summary *summary_read(struct neff_profile *profile, const char *id, struct slice bytes);
/* Whether a file that begins like this is a summary, and not a log that quotes one. */
bool summary_sniff(struct slice head);

#endif
