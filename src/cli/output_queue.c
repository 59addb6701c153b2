#include "cli/output_queue.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void on_writable(void *context, int fd, short revents)
{
    (void)fd;
    (void)revents;
    output_queue_send(context);
}

/* The descriptor's flags are shared with the shell, so it is non-blocking only for the one write. */
static void write_some(struct output_queue *output)
{
    int flags = fcntl(output->fd, F_GETFL);
    fcntl(output->fd, F_SETFL, flags | O_NONBLOCK);
    ssize_t written = write(output->fd, output->pending.data, output->pending.length);
    if (written >= 0)
        buf_drop_front(&output->pending, (size_t)written);
    else if (errno != EAGAIN && errno != EINTR)
        output->error = errno;
    fcntl(output->fd, F_SETFL, flags);
}

void output_queue_send(struct output_queue *output)
{
    if (output->pending.length && !output->error)
        write_some(output);
    if (output->error)
        buf_truncate(&output->pending, 0);
    if (output->pending.length)
        loop_watch(output->loop, output->fd, POLLOUT, on_writable, output);
    else
        loop_unwatch(output->loop, output->fd);
}

void output_queue_close(struct output_queue *output)
{
    loop_unwatch(output->loop, output->fd);
    buf_free(&output->pending);
}
