/* Masks secrets in a line of text: credentials in URLs, bearer tokens, values of secret-sounding variables and
 * options, and well-known token shapes. The patterns are in secrets.yaml. */
#ifndef RFTOP_BASE_REDACT_H
#define RFTOP_BASE_REDACT_H

#include "base/text.h"

#define REDACT_MASK "***"

/* Returns `text` itself when it holds no secret, and otherwise a masked copy, kept in `scratch`. */
struct slice redact(struct slice text, struct buf *scratch);
/* Appends the text masked and safe for a terminal (text_add_safe_lines). For anything untrusted that is shown. */
void redact_add_safe(struct buf *out, struct slice text);
/* Whether a variable of this name, such as HF_TOKEN, should have its value hidden. */
bool redact_is_secret_name(const char *name);

#endif
