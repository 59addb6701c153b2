/* What `follow --raw` prints: the benchmark's own lines. A Job of several pods has a log in each, and their lines then
 * come in order of time, each after "[pod/NAME/CONTAINER] " as kubectl writes it, which rftop reads back. */
#ifndef RFTOP_CLI_RAW_LOG_H
#define RFTOP_CLI_RAW_LOG_H

#include "session/session.h"

/* How much of one run has been printed. A zeroed one is at the start; the holder calls raw_log_free. */
struct raw_log {
    VEC(uint32_t) printed; /* lines, by stream */
};

/* How many lines the session has taken in that have not been printed. */
uint32_t raw_log_waiting(const struct raw_log *log, const struct session *session);
/* Appends that many of them. */
void raw_log_print(struct raw_log *log, struct session *session, uint32_t count, struct buf *out);
/* Leaves it zeroed. */
void raw_log_free(struct raw_log *log);

#endif
