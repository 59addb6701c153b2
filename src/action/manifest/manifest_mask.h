/* Masks a Job's own secrets, which no pattern could know, as well as those that base/redact.h does. */
#ifndef RFTOP_ACTION_MANIFEST_MANIFEST_MASK_H
#define RFTOP_ACTION_MANIFEST_MANIFEST_MASK_H

#include "action/manifest/manifest.h"

/* The values of its secret variables, but for those too short to tell from other text. The caller frees them. */
strings manifest_secrets(const cJSON *job);
/* Returns `text` itself if it has none of them, and otherwise a masked copy, kept in `scratch`. */
struct slice manifest_mask_values(const strings *secrets, struct slice text, struct buf *scratch);
/* Masks every string of a tree, which may be a copy of the Job but not `job` itself. */
void manifest_mask_tree(const cJSON *job, cJSON *tree);

#endif
