/* The text of source lines that a NEFF names, from the checkout around the working directory: at the run's commit if
 * git has that, and otherwise as the file is now. A path is the pod's, so the checkout's file is the tracked one that
 * matches the longest end of it. Git runs as a child on the loop, for one file at a time and only when asked. */
#ifndef RFTOP_REPORT_SOURCE_TEXT_H
#define RFTOP_REPORT_SOURCE_TEXT_H

#include <stdint.h>

#include "base/loop.h"
#include "model/neff_profile.h"

struct source_texts;

/* `commit` and `changed` may be NULL. `changed` is called from the loop when a file has been read. */
NEVER_NULL struct source_texts *source_texts_new(struct loop *loop, const char *commit, loop_callback *changed,
                                                 void *context);
/* Accepts NULL. */
void source_texts_free(struct source_texts *texts);

struct source_text {
    char text[200]; /* trimmed, masked and safe to print; "" if it is not known, or not yet */
    bool at_commit; /* otherwise the line may have moved since the run */
};
/* Starts looking for the file, the first time. Accepts NULL. */
struct source_text source_texts_line(struct source_texts *texts, const struct source_line *line);
/* Turns the loop until every file that was asked for has been looked up. */
void source_texts_await(struct source_texts *texts);

#endif
