/* The program's one poll loop: descriptors, one-shot timers and signals. It sleeps until one of them is due.
 * A callback may add or remove anything, itself included, and must not block. */
#ifndef RFTOP_BASE_LOOP_H
#define RFTOP_BASE_LOOP_H

#include <poll.h>
#include <stdbool.h>

#include "base/clock.h"

struct loop;
typedef void loop_callback(void *context);
typedef void loop_fd_callback(void *context, int fd, short revents);

/* Lives in its owner, who zeroes it first and stops it before freeing it. */
struct timer {
    struct loop *loop; /* NULL unless waiting */
    nanos due;
    unsigned long turn;
    loop_callback *callback;
    void *context;
};

struct loop *loop_new(void);
void loop_free(struct loop *loop);

/* Watches for POLLIN and POLLOUT, replacing any watch on the descriptor. Hang-ups and errors are always reported. */
void loop_watch(struct loop *loop, int fd, short events, loop_fd_callback *callback, void *context);
void loop_unwatch(struct loop *loop, int fd);

/* Waking costs more than the line that it brings. So while the loop gathers, serving a patient descriptor starts a
 * rest, in which no patient one is looked at, and they are then served together. A descriptor is patient from when it
 * is called so until it is unwatched, and only while it is watched for nothing but input. */
#define LOOP_REST (400 * MILLISECOND)
void loop_gather(struct loop *loop, bool gathering);
void loop_set_patient(struct loop *loop, int fd, bool patient);

/* Starts or restarts the timer. A delay of 0 fires on the next turn, after descriptors have been served: long work is
 * done in slices this way. */
void timer_start(struct timer *timer, struct loop *loop, nanos delay, loop_callback *callback, void *context);
/* For work that is repeated: the delay until the next multiple of the period, so that all who ask wake together. */
nanos timer_next_beat(nanos period);
void timer_stop(struct timer *timer);
bool timer_waiting(const struct timer *timer);

/* Calls back from the loop, not from the handler, after the signal arrives. A NULL callback puts back what the signal
 * did before. Only one loop in the process may take signals. */
void loop_on_signal(struct loop *loop, int signal_number, loop_callback *callback, void *context);

/* Waits for something to happen and serves it. Callers loop: `while (!done) loop_turn(loop);`. */
void loop_turn(struct loop *loop);

#endif
