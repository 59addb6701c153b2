/* Errors as values. A function that can fail takes a `struct error *` last and returns false or NULL.
 * A message says what failed, why, and what to do next. */
#ifndef RFTOP_BASE_ERROR_H
#define RFTOP_BASE_ERROR_H

#include <stdbool.h>

#include "base/mem.h"

/* The program's exit statuses. */
enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,  /* the run failed, a gate was missed, or an action failed */
    STATUS_USAGE = 2,   /* bad usage or unreadable input */
    STATUS_CLUSTER = 3, /* the cluster could not be reached, or refused */
};

struct error {
    enum status status; /* STATUS_OK while nothing has failed */
    char message[1024];
};

void error_format(struct error *error, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);
/* Puts context and ": " before the message. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_false(void)
{
    return false;
}

/* The same two, as expressions that are false: `return error_set(error, STATUS_USAGE, "...");`. */
#define error_set(...) (error_format(__VA_ARGS__), error_false())
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_false())

#endif
