/* A pull in words, the same on the command line and on the screen. Each function appends. */
#ifndef RFTOP_ACTION_PULL_DESCRIBE_H
#define RFTOP_ACTION_PULL_DESCRIBE_H

#include "action/pull/pull.h"

/* Why the log names no run directory. */
const char *pull_describe_unnamed(const struct pull *pull);
#define PULL_STILL_GOING "the run is still going, so its files may not all be there yet"

/* "2026-12-25 05:42:05", or a dash as wide. */
struct timestamp_text pull_describe_date(nanos date);
/* The route that was chosen, and on further lines why each better one was not. */
void pull_describe_route(const struct pull *pull, struct buf *out);
/* One line on what is happening. Returns the fraction done, or NAN. */
double pull_describe_progress(const struct pull *pull, struct buf *out);
/* Lines on what was and was not pulled, once it has ended; none if nothing was tried. */
void pull_describe_result(const struct pull *pull, struct buf *out);
/* How to remove a helper pod that is still there. Returns whether there is one. */
bool pull_describe_leftover(const struct pull *pull, struct buf *out);
void pull_explain_no_route(const struct pull *pull, struct error *error);

#endif
