/* Shortens a name to fit, keeping what tells it from the names beside it: "rolling-…-104" and "rolling-…-112". */
#ifndef RFTOP_BASE_SHORTEN_H
#define RFTOP_BASE_SHORTEN_H

#include "base/buf.h"

/* Appends at most `most` characters of the UTF-8 `text`, with "…" for each stretch that is left out. With no like name
 * among `others`, that is its end. `others` may hold `text` itself, and NULLs. */
void shorten_among(struct buf *out, const char *text, const char *const *others, size_t count, size_t most);

#endif
