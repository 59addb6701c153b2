/* Masks secrets in text: credentials in URLs, bearer tokens, values of secret-sounding variables and options, private
 * keys and well-known token shapes. The patterns are in secrets.yaml. */
#ifndef RFTOP_BASE_REDACT_H
#define RFTOP_BASE_REDACT_H

#include "base/text.h"

#define REDACT_MASK "***"

/* Returns `text` itself when it holds no secret, and otherwise a masked copy, kept in `scratch`. */
struct slice redact(struct slice text, struct buf *scratch);
/* False if redact would surely leave the text as it is. After its first call, any thread may ask. */
bool redact_may_mask(struct slice text);

/* What a stream's earlier lines say of the next one: that it is inside a private key, say. Start with a zeroed one. */
struct redact_state {
    int block, lines_left;
};
#define REDACT_MEMORY 200 /* the most lines back that can bear on a line */

/* Like redact, for each line of a stream in turn, as a program wrote it. A colour code can hide a secret: only then
 * does the line lose its codes. */
struct slice redact_line(struct redact_state *state, struct slice line, struct buf *scratch);
/* Takes note of a line that is not wanted itself. */
void redact_skip_line(struct redact_state *state, struct slice line);

/* Appends the text masked and safe for a terminal (text_add_safe_lines). For anything untrusted that is shown. */
void redact_add_safe(struct buf *out, struct slice text);
/* Whether a variable of this name, such as HF_TOKEN, should have its value hidden. */
bool redact_is_secret_name(const char *name);

#endif
