#include "base/loop.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vec.h"

struct watch {
    int fd;
    short events;
    unsigned long turn; /* when it was made: a descriptor reused within a turn must not get the old one's events */
    loop_fd_callback *callback;
    void *context;
    bool patient;
};

struct signal_watch {
    int number;
    struct sigaction previous;
    loop_callback *callback;
    void *context;
};

struct loop {
    VEC(struct watch) watches;
    VEC(struct timer *) timers;
    VEC(struct signal_watch) signals;
    unsigned long turn;
    bool gathering;
    nanos rest_until;
};

static int signal_pipe[2] = {-1, -1};

struct loop *loop_new(void)
{
    return mem_alloc(sizeof(struct loop));
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    vec_each (watch, &loop->signals)
        sigaction(watch->number, &watch->previous, NULL);
    vec_each (timer, &loop->timers)
        (*timer)->loop = NULL;
    vec_free(&loop->watches);
    vec_free(&loop->timers);
    vec_free(&loop->signals);
    free(loop);
}

static struct watch *find_watch(struct loop *loop, int fd)
{
    vec_each (watch, &loop->watches)
        if (watch->fd == fd)
            return watch;
    return NULL;
}

void loop_watch(struct loop *loop, int fd, short events, loop_fd_callback *callback, void *context)
{
    struct watch *watch = find_watch(loop, fd);
    if (watch)
        *watch = (struct watch){fd, events, watch->turn, callback, context, watch->patient};
    else
        vec_push(&loop->watches, (struct watch){fd, events, loop->turn, callback, context});
}

void loop_unwatch(struct loop *loop, int fd)
{
    struct watch *watch = find_watch(loop, fd);
    if (watch)
        *watch = loop->watches.items[--loop->watches.count];
}

void loop_gather(struct loop *loop, bool gathering)
{
    loop->gathering = gathering;
}

void loop_set_patient(struct loop *loop, int fd, bool patient)
{
    struct watch *watch = find_watch(loop, fd);
    if (watch)
        watch->patient = patient;
}

static bool can_wait(const struct loop *loop, const struct watch *watch)
{
    return loop->gathering && watch->patient && watch->events == POLLIN;
}

void timer_start(struct timer *timer, struct loop *loop, nanos delay, loop_callback *callback, void *context)
{
    timer_stop(timer);
    *timer = (struct timer){loop, clock_steady() + delay, loop->turn, callback, context};
    vec_push(&loop->timers, timer);
}

nanos timer_next_beat(nanos period)
{
    return period - clock_steady() % period;
}

void timer_stop(struct timer *timer)
{
    struct loop *loop = timer->loop;
    timer->loop = NULL;
    for (size_t at = 0; loop && at < loop->timers.count; at++)
        if (loop->timers.items[at] == timer) {
            vec_remove(&loop->timers, at);
            return;
        }
}

bool timer_waiting(const struct timer *timer)
{
    return timer->loop != NULL;
}

static void note_signal(int number)
{
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    ssize_t written = write(signal_pipe[1], &byte, 1); /* a full pipe already holds enough to wake the loop */
    (void)written;
    errno = saved;
}

static struct signal_watch *find_signal(struct loop *loop, int number)
{
    vec_each (watch, &loop->signals)
        if (watch->number == number)
            return watch;
    return NULL;
}

static void serve_signal(void *context, int fd, short revents)
{
    unsigned char number;
    (void)revents;
    const struct signal_watch *watch = read(fd, &number, 1) == 1 ? find_signal(context, number) : NULL;
    if (watch)
        watch->callback(watch->context);
}

void loop_on_signal(struct loop *loop, int signal_number, loop_callback *callback, void *context)
{
    struct signal_watch *watch = find_signal(loop, signal_number);
    if (watch) {
        sigaction(signal_number, &watch->previous, NULL);
        *watch = loop->signals.items[--loop->signals.count];
    }
    if (!callback)
        return;
    if (signal_pipe[0] < 0) {
        if (pipe(signal_pipe) != 0)
            return;
        file_set_async(signal_pipe[0]);
        file_set_async(signal_pipe[1]);
    }
    loop_watch(loop, signal_pipe[0], POLLIN, serve_signal, loop);
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, previous;
    sigemptyset(&action.sa_mask);
    sigaction(signal_number, &action, &previous);
    vec_push(&loop->signals, (struct signal_watch){signal_number, previous, callback, context});
}

/* The soonest of the timers that were started before the given turn. */
static struct timer *soonest_timer(const struct loop *loop, unsigned long before)
{
    struct timer *soonest = NULL;
    vec_each (timer, &loop->timers)
        if ((*timer)->turn < before && (!soonest || (*timer)->due < soonest->due))
            soonest = *timer;
    return soonest;
}

static int poll_timeout(const struct loop *loop, bool resting)
{
    const struct timer *timer = soonest_timer(loop, ULONG_MAX);
    if (!timer && !resting)
        return -1;
    nanos left = MIN_OF(timer ? timer->due : INT64_MAX, resting ? loop->rest_until : INT64_MAX) - clock_steady();
    return left <= 0 ? 0 : (int)((MIN_OF(left, HOUR) + MILLISECOND - 1) / MILLISECOND);
}

void loop_turn(struct loop *loop)
{
    size_t count = 0;
    struct pollfd *polled = mem_array(loop->watches.count, sizeof *polled);
    bool resting = clock_steady() < loop->rest_until;
    unsigned long turn = ++loop->turn;
    vec_each (watch, &loop->watches)
        if (!resting || !can_wait(loop, watch))
            polled[count++] = (struct pollfd){watch->fd, watch->events, 0};
    if (poll(polled, (nfds_t)count, poll_timeout(loop, resting)) > 0)
        /* A callback that turns the loop itself has made the rest of these results stale. */
        for (size_t at = 0; at < count && loop->turn == turn; at++) {
            const struct watch *watch = polled[at].revents ? find_watch(loop, polled[at].fd) : NULL;
            if (!watch || watch->turn >= turn)
                continue;
            if (can_wait(loop, watch))
                loop->rest_until = clock_steady() + LOOP_REST;
            watch->callback(watch->context, watch->fd, polled[at].revents);
        }
    free(polled);
    nanos now = clock_steady();
    for (struct timer *timer; (timer = soonest_timer(loop, turn)) && timer->due <= now;) {
        timer_stop(timer);
        timer->callback(timer->context);
    }
}
