/* A recording stops where its last rftop left it, and its Job may have gone on. This brings it up to date while the
 * cluster still has the rest. */
#ifndef RFTOP_SOURCE_POD_CATCH_UP_H
#define RFTOP_SOURCE_POD_CATCH_UP_H

#include "base/loop.h"
#include "base/settings.h"
#include "store/recording.h"

enum recorded_extent { RECORDED_NONE, RECORDED_PART, RECORDED_WHOLE };

/* How much of a Job's newest run is on this machine. `ids` is from recording_list; only those that can be the Job's are
 * opened. */
enum recorded_extent catch_up_extent(const strings *ids, const cJSON *job);

/* False if the recording is whole, if another rftop is writing it, or if its Job is known to have gone. */
bool catch_up_is_needed(const char *id);
/* Reads what such a recording lacks, turning the loop until that is done. Fails if it may still be behind: the cluster
 * is given only a few seconds to answer, since a recording opens without one. */
bool catch_up_recording(struct loop *loop, const struct settings *settings, const char *id, struct error *error);

#endif
