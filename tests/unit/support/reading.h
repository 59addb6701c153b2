/* A session that is handed its bytes, for tests of everything from framing to the reports. */
#ifndef RFTOP_TESTS_READING_H
#define RFTOP_TESTS_READING_H

#include "base/text.h"
#include "session/session.h"
#include "source/local/feed.h"

/* It points into itself, so it must stay where it was opened. */
struct reading {
    struct settings settings;
    struct session *session;
    struct feed feed;
};

void reading_open(struct reading *reading);
/* Begins an empty run, which is much quicker than opening another. */
void reading_restart(struct reading *reading);
/* Each returns once every whole line has been taken in. */
void reading_add(struct reading *reading, struct slice bytes);
void reading_end(struct reading *reading);
/* Every report of the run, one after another. The caller frees it. */
char *reading_describe(const struct reading *reading, const struct run *run);
void reading_close(struct reading *reading);

#endif
