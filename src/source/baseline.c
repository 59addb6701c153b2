#include "source/baseline.h"

#include <unistd.h>

#include "store/recording.h"

static bool is_among(const char *id, struct session *const *runs, size_t count)
{
    for (size_t at = 0; at < count; at++)
        if (text_equal(id, runs[at]->identity.recording))
            return true;
    return false;
}

char *baseline_source(const char *source, struct session *const *runs, size_t count, struct error *error)
{
    if (!text_equal(source, BASELINE_LAST) || access(source, F_OK) == 0)
        return mem_strdup(source);
    strings ids = {0};
    char *found = NULL;
    recording_list(&ids);
    for (size_t at = ids.count; !found && at-- > 0;)
        if (!is_among(ids.items[at], runs, count))
            found = mem_printf("run/%s", ids.items[at]);
    strings_free(&ids);
    if (!found)
        error_format(error, STATUS_USAGE,
                     "there is no baseline: " BASELINE_LAST
                     " is the newest recording of another run, and there is none. "
                     "Record one, or name a saved log instead.");
    return found;
}

bool baseline_is_the_run(const char *source, const struct session *baseline, const struct session *run)
{
    return text_equal(source, BASELINE_LAST) && run->identity.recording &&
           text_equal(baseline->identity.recording, run->identity.recording);
}
