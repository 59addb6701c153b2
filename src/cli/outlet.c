#include "cli/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void on_writable(void *context, int fd, short revents)
{
    (void)fd;
    (void)revents;
    outlet_send(context);
}

/* The descriptor's flags are shared with the shell, so it is non-blocking only for the one write. */
static void write_some(struct outlet *outlet)
{
    int flags = fcntl(outlet->fd, F_GETFL);
    fcntl(outlet->fd, F_SETFL, flags | O_NONBLOCK);
    ssize_t written = write(outlet->fd, outlet->pending.data, outlet->pending.length);
    if (written >= 0)
        buf_drop_front(&outlet->pending, (size_t)written);
    else if (errno != EAGAIN && errno != EINTR)
        outlet->error = errno;
    fcntl(outlet->fd, F_SETFL, flags);
}

void outlet_send(struct outlet *outlet)
{
    if (outlet->pending.length && !outlet->error)
        write_some(outlet);
    if (outlet->error)
        buf_truncate(&outlet->pending, 0);
    if (outlet->pending.length)
        loop_watch(outlet->loop, outlet->fd, POLLOUT, on_writable, outlet);
    else
        loop_unwatch(outlet->loop, outlet->fd);
}

void outlet_close(struct outlet *outlet)
{
    loop_unwatch(outlet->loop, outlet->fd);
    buf_free(&outlet->pending);
}
