#include "cli/raw_log.h"

#include "kube/job.h"

static bool is_of_several_pods(const struct session *session)
{
    return job_has_several_pods(session->identity.manifest) && !text_starts(session->identity.name, "pod/");
}

static uint32_t printed(const struct raw_log *log, size_t stream)
{
    return stream < log->printed.count ? log->printed.items[stream] : 0;
}

static uint32_t waiting_in(const struct raw_log *log, const struct run *run, size_t stream)
{
    const struct run_stream *each = run_stream(run, stream);
    bool wanted = stream == RUN_FIRST_LOG || (each->stored_in == stream && each->identity.role == STREAM_LOG &&
                                              each->identity.container_role == CONTAINER_BENCHMARK);
    return wanted ? run_line_at(run, stream, run->now) - printed(log, stream) : 0;
}

static size_t stream_count(const struct session *session)
{
    return is_of_several_pods(session) ? run_stream_count(session->run) : 1;
}

uint32_t raw_log_waiting(const struct raw_log *log, const struct session *session)
{
    uint32_t count = 0;
    for (size_t stream = stream_count(session); stream-- > 0;)
        count += waiting_in(log, session->run, stream);
    return count;
}

static struct place next_line(const struct raw_log *log, const struct run *run, size_t streams)
{
    struct place next = {0};
    for (size_t stream = 0; stream < streams; stream++) {
        struct place place = {stream, printed(log, stream) + 1};
        if (waiting_in(log, run, stream) && (!next.line || run_moment_of(run, place) < run_moment_of(run, next)))
            next = place;
    }
    return next;
}

void raw_log_print(struct raw_log *log, struct session *session, uint32_t count, struct buf *out)
{
    struct buf line = {0};
    size_t streams = stream_count(session);
    bool prefixed = is_of_several_pods(session);
    while (log->printed.count < streams)
        vec_push(&log->printed, 0);
    for (; count; count--) {
        struct place place = next_line(log, session->run, streams);
        const struct stream_identity *writer = &run_stream(session->run, place.stream)->identity;
        log->printed.items[place.stream] = place.line;
        if (!session_line(session, place, &line, NULL))
            continue;
        if (prefixed && writer->pod && writer->container) {
            char *prefix = mem_printf("[pod/%s/%s] ", writer->pod, writer->container);
            text_add_safe(out, prefix, strlen(prefix)); /* a copied recording may be anyone's */
            free(prefix);
        }
        buf_add(out, buf_text(&line), line.length);
        buf_add_char(out, '\n');
    }
    buf_free(&line);
}

void raw_log_free(struct raw_log *log)
{
    vec_free(&log->printed);
}
