#include "source/pod/log_lag.h"

#include <string.h>

#include "store/pod_lines.h"

/* A kubelet looks for logs to rotate every 10 s, and cannot be set to under 3 s. No file lasts less. */
#define SHORTEST_FILE (2 * SECOND)

bool log_lag_is_behind(const struct log_lag *lag)
{
    nanos late = lag->arrived_at - lag->stamp - lag->least_delay;
    /* What was written before the reply began is all in the one file that it opened. */
    return lag->stamp && MIN_OF(late, lag->arrived_at - lag->opened_at) >= SHORTEST_FILE;
}

size_t log_lag_scan(struct log_lag *lag, struct slice lines, nanos now, nanos *resumes)
{
    size_t passed = 0;
    for (const char *end; passed < lines.length && (end = memchr(lines.data + passed, '\n', lines.length - passed));) {
        nanos stamp;
        if (pod_line_stamp(slice_after(lines, passed), &stamp) && stamp > 0) {
            lag->least_delay = lag->stamp ? MIN_OF(lag->least_delay, now - stamp) : now - stamp;
            if (stamp - lag->stamp >= SHORTEST_FILE && log_lag_is_behind(lag)) {
                *resumes = stamp;
                break;
            }
            lag->stamp = stamp;
            lag->arrived_at = now;
        }
        passed = (size_t)(end - lines.data) + 1;
    }
    return passed;
}

void log_lag_accept(struct log_lag *lag)
{
    lag->arrived_at = lag->opened_at;
}
