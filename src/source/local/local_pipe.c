/* A pipe, read until its writer closes it. */
#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/unpacker.h"
#include "source/local/feed.h"
#include "source/local/local_kinds.h"

#define MAGIC_BYTES 6

struct pipe_source {
    struct session *session;
    int fd;
    struct buf chunk;
    struct feed feed; /* has no stream until the first bytes show that this is text */
    int packed_fd;    /* libarchive reads by blocking, so compressed input is put in a file first; or -1 */
};

static void stop_reading(struct pipe_source *source)
{
    if (source->fd < 0)
        return;
    loop_unwatch(source->session->loop, source->fd);
    close(source->fd);
    source->fd = -1;
}

static void close_pipe(void *context)
{
    struct pipe_source *source = context;
    stop_reading(source);
    if (source->packed_fd >= 0)
        close(source->packed_fd);
    feed_free(&source->feed);
    buf_free(&source->chunk);
    free(source);
}

static bool cannot_keep(struct error *error)
{
    return error_set(error, STATUS_USAGE, "cannot write a temporary file: %s. Set TMPDIR, or give the file by name.",
                     strerror(errno));
}

static bool take_chunk(struct pipe_source *source, bool at_end, struct error *error)
{
    struct session *session = source->session;
    struct slice chunk = {buf_text(&source->chunk), source->chunk.length};
    if (!source->feed.stream && source->packed_fd < 0) {
        if (chunk.length < MAGIC_BYTES && !at_end)
            return true;
        if (!unpacker_is_packed(chunk))
            source->feed.stream = session_add_stream(session, NULL, session_spool(session));
        else if ((source->packed_fd = file_temporary()) < 0)
            return cannot_keep(error);
    }
    bool taken = source->packed_fd >= 0
                     ? file_write_all(source->packed_fd, chunk.data, chunk.length) || cannot_keep(error)
                     : feed_add(&source->feed, chunk.data, chunk.length, error) &&
                           (!at_end || feed_finish(&source->feed, error));
    buf_truncate(&source->chunk, 0);
    session->status.last_line_at = clock_steady();
    session_wake(session);
    return taken;
}

static void read_pipe(void *context, int fd, short revents)
{
    (void)revents;
    struct pipe_source *source = context;
    struct session *session = source->session;
    struct error error = {0};
    /* The descriptor stays blocking, because others may share it; one read after poll does not wait. */
    ssize_t got = read(fd, buf_reserve(&source->chunk, FEED_CHUNK), FEED_CHUNK);
    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return;
    if (got < 0)
        error_format(&error, STATUS_USAGE, "cannot read: %s. Save the log to a file, and give that.", strerror(errno));
    else
        buf_commit(&source->chunk, (size_t)got);
    bool taken = got >= 0 && take_chunk(source, got == 0, &error);
    if (taken && got > 0)
        return;
    stop_reading(source);
    if (!taken || source->packed_fd < 0) {
        source_finish(session, taken ? NULL : &error);
        return;
    }
    source_open_packed(session, source->packed_fd);
    source->packed_fd = -1;
    close_pipe(source);
}

void source_open_pipe(struct session *session, int fd)
{
    struct pipe_source *source = mem_alloc(sizeof *source);
    *source = (struct pipe_source){.session = session, .fd = fd, .packed_fd = -1};
    source_adopt(session, close_pipe, source);
    loop_watch(session->loop, fd, POLLIN, read_pipe, source);
}
