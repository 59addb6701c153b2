/* Copies of logs and of recordings with their secrets masked, for import and export. */
#ifndef RFTOP_ACTION_EXCHANGE_MASKED_COPY_H
#define RFTOP_ACTION_EXCHANGE_MASKED_COPY_H

#include "session/stream.h"
#include "store/recording.h"

struct copy_hashes {
    uint64_t written; /* of every byte */
    uint64_t printed; /* of the lines without their stamps, prefixes and colours */
};

/* Writes a new private file. The secret variables of `job`, which may be NULL, are masked wherever their values show.
 * What is written is folded into `hashes`, which may be NULL too. */
bool masked_copy_stream(const struct stream *stream, const cJSON *job, const char *path, struct copy_hashes *hashes,
                        struct error *error);
/* Copies the recording's travelling files into an empty folder. The manifest is masked too, unless `whole_manifest`. */
bool masked_copy_recording(const struct recording *recording, const char *folder, bool whole_manifest,
                           struct error *error);

#endif
