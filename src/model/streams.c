#include "model/run.h"

size_t run_stream_count(const struct run *run)
{
    return run->stream_table.count;
}

const struct run_stream *run_stream(const struct run *run, size_t stream)
{
    return &run->stream_table.items[stream];
}

bool run_stream_is_log(const struct run *run, size_t stream)
{
    return run_stream(run, stream)->identity.role == STREAM_LOG;
}

const char *run_stream_name(const struct run *run, size_t stream)
{
    bool is_only_log = run_stream_is_log(run, stream);
    for (size_t other = 0; is_only_log && other < run_stream_count(run); other++)
        is_only_log = other == stream || !run_stream_is_log(run, other) || run_stream(run, other)->stored_in != other;
    return is_only_log ? NULL : run_stream(run, stream)->label;
}

const char *run_stream_title(const struct run *run, size_t stream)
{
    const char *name = run_stream_name(run, stream);
    return name ? name : "the log";
}

size_t run_writer_of(const struct run *run, struct place place)
{
    size_t count = place.stream == RUN_FIRST_LOG ? RUN_COUNT_UNTIL(&run->part_changes, place.line) : 0;
    uint32_t writer = count ? run->part_changes.items[count - 1].stream : (uint32_t)place.stream;
    return writer == UINT32_MAX ? SIZE_MAX : writer;
}

struct place run_locate(const struct run *run, moment when)
{
    size_t count = RUN_COUNT_UNTIL(&run->stretches, MIN_OF(when, run->now));
    if (!count)
        return (struct place){0, 0};
    const struct stretch *stretch = &run->stretches.items[count - 1];
    return (struct place){stretch->stream, stretch->line + (MIN_OF(when, run->now) - stretch->moment)};
}

uint32_t run_line_at(const struct run *run, size_t stream, moment when)
{
    if (!run->borrowed && when >= run->now)
        return stream < run_stream_count(run) ? run_stream(run, stream)->lines : 0;
    when = MIN_OF(when, run->now);
    for (size_t count = RUN_COUNT_UNTIL(&run->stretches, when); count; count--) {
        const struct stretch *stretch = &run->stretches.items[count - 1];
        if (stretch->stream == stream)
            return stretch->line + (when - stretch->moment);
        when = stretch->moment - 1;
    }
    return 0;
}

moment run_moment_of(const struct run *run, struct place place)
{
    moment end = run->now;
    for (size_t count = run->stretches.count; count; count--) {
        const struct stretch *stretch = &run->stretches.items[count - 1];
        if (stretch->stream == place.stream && stretch->line <= place.line)
            return stretch->moment + MIN_OF(place.line - stretch->line, end - stretch->moment);
        end = stretch->moment - 1;
    }
    return 0;
}
