/* A byte with the length of trace_info.pb, that file, and then ntrace.pb. The calls must be the same wherever the
 * events are split. */
#include "fuzz.h"
#include "profile/system_trace.h"

static double read_in_pieces(struct slice info, struct slice events, size_t piece)
{
    struct neff_profile *profile = mem_alloc(sizeof *profile);
    struct system_trace *trace = system_trace_new(profile, info);
    double sum = 0;
    for (size_t at = 0; trace && at < events.length; at += piece)
        system_trace_feed(trace, (struct slice){events.data + at, MIN_OF(piece, events.length - at)});
    if (trace)
        system_trace_finish(trace);
    vec_each (calls, &profile->calls) {
        if (calls->calls < 1 || calls->total_us < 0)
            abort();
        sum += calls->calls + calls->total_us;
    }
    if (!profile->trace_whole && !profile->problems.count)
        abort();
    neff_profile_free(profile);
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || data[0] >= size)
        return 0;
    struct slice info = {(const char *)data + 1, data[0]}, events = {info.data + info.length, size - 1 - info.length};
    if (read_in_pieces(info, events, size) != read_in_pieces(info, events, 1 + size / 64))
        abort();
    return 0;
}
