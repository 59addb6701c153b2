/* Reads a .neff file a piece at a time: a header of 1024 bytes, then a gzipped tar. Its debug members are undocumented;
 * rftop-neff(1) says which compilers were seen. Whatever cannot be read is named in the graph's `problem`. */
#ifndef RFTOP_PROFILE_NEFF_READER_H
#define RFTOP_PROFILE_NEFF_READER_H

#include "model/neff_profile.h"

#define NEFF_MAX_UNPACKED ((uint64_t)8 << 30)
#define NEFF_MAX_JSON ((size_t)2 << 20)  /* of one member */
#define NEFF_MAX_FIELD ((size_t)4 << 20) /* of one instruction's debug record */
#define NEFF_MAX_LINES 50000             /* distinct source lines */
#define NEFF_MAX_PATHS 4096              /* distinct source files */

struct neff_reader;

/* Takes the descriptor, which must be seekable. The graph's strings go into the profile. */
struct neff_reader *neff_reader_new(struct neff_profile *profile, const char *id, int fd);
/* Does about a millisecond's work. Returns whether there is more. */
bool neff_reader_step(struct neff_reader *reader);
/* Frees the reader, and hands over the graph as far as it was read. */
struct neff_graph *neff_reader_finish(struct neff_reader *reader);

#endif
