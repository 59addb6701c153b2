/* Whether a pulled harmony_bundle/ is fit to upload: whole, with trace_info.pb, and with no trace.json. */
#ifndef RFTOP_ACTION_PULL_BUNDLE_H
#define RFTOP_ACTION_PULL_BUNDLE_H

#include "action/pull/transfer.h"

/* A sentence for the caller to free, or NULL if it is fit. It judges what is in the destination now. */
char *bundle_problem(const pull_files *files, struct dest *dest);

#endif
