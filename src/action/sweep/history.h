/* What a sweep's plan takes from earlier runs: the baseline's figure, and how long a point is likely to take. */
#ifndef RFTOP_ACTION_SWEEP_HISTORY_H
#define RFTOP_ACTION_SWEEP_HISTORY_H

#include "base/loop.h"
#include "base/settings.h"
#include "store/sweep_record.h"

struct history_request {
    const char *baseline; /* a SOURCE, or NULL */
    const char *until;    /* or NULL */
    const char *job;      /* an earlier run is like a point if it has this Job's name, */
    const cJSON *point;   /* or this one's script */
    loop_callback *done;  /* called once, from the loop; it must not free the history */
    void *context;
};

struct history_work;

/* It owns its fields, which are for others to read once it is done. */
struct history {
    struct figure baseline;
    double seconds; /* the median of `runs` earlier runs; NAN if there are none */
    size_t runs;
    struct error error; /* why the baseline cannot be used */
    struct history_work *work;
};

/* Borrows the settings, and what the request points to. */
NEVER_NULL struct history *history_open(struct loop *loop, const struct settings *settings,
                                        const struct history_request *request);
/* Accepts NULL. */
void history_close(struct history *history);

#endif
