#include "tui/terminal/painter.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "base/clock.h"
#include "tui/terminal/screen.h"

#define PATIENCE (1500 * MILLISECOND)

struct order {
    struct look looks[ROLE_COUNT];
    char title[128];
    char *overlay; /* owned; NULL if it is as before */
    const char *query;
    bool paint, afresh, bell, retitle, leave, stop;
};

struct painter {
    pthread_t thread;
    struct canvas canvas; /* the thread's own */
    char *overlay;        /* likewise */

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    struct order order;
    struct canvas next;
    bool left;
};

static void copy_canvas(struct canvas *to, const struct canvas *from)
{
    if (to->width != from->width || to->height != from->height)
        canvas_reset(to, from->width, from->height, from->glyphs);
    memcpy(to->cells, from->cells, (size_t)from->width * (size_t)from->height * sizeof *from->cells);
}

static struct order take_order(struct painter *painter)
{
    struct order *waiting = &painter->order;
    pthread_mutex_lock(&painter->lock);
    while (!waiting->paint && !waiting->leave && !waiting->stop)
        pthread_cond_wait(&painter->changed, &painter->lock);
    struct order order = *waiting;
    if (order.paint)
        copy_canvas(&painter->canvas, &painter->next);
    waiting->overlay = NULL;
    waiting->query = NULL;
    if (order.overlay) {
        free(painter->overlay);
        painter->overlay = order.overlay;
    }
    waiting->paint = waiting->afresh = waiting->bell = waiting->retitle = waiting->leave = false;
    pthread_mutex_unlock(&painter->lock);
    return order;
}

static void *work(void *context)
{
    struct painter *painter = context;
    for (struct order order; !(order = take_order(painter)).stop;) {
        if (order.leave) {
            screen_leave();
            pthread_mutex_lock(&painter->lock);
            painter->left = true;
            pthread_cond_broadcast(&painter->changed);
            pthread_mutex_unlock(&painter->lock);
        }
        bool wiped = order.paint && screen_paint(&painter->canvas, order.looks, order.afresh);
        if (order.paint && painter->overlay && (wiped || order.overlay))
            screen_send(painter->overlay);
        if (order.paint && order.query)
            screen_send(order.query);
        if (order.paint && (order.retitle || order.afresh))
            screen_title(order.title);
        if (order.bell)
            screen_bell();
    }
    return NULL;
}

static void painter_free(struct painter *painter)
{
    pthread_mutex_destroy(&painter->lock);
    pthread_cond_destroy(&painter->changed);
    canvas_free(&painter->canvas);
    canvas_free(&painter->next);
    free(painter->overlay);
    free(painter->order.overlay);
    free(painter);
}

struct painter *painter_start(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
    struct painter *painter = mem_alloc(sizeof *painter);
    sigset_t blocked, previous;
    pthread_mutex_init(&painter->lock, NULL);
    pthread_cond_init(&painter->changed, NULL);
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int failure = pthread_create(&painter->thread, NULL, work, painter);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (failure)
        painter_free(painter);
    return failure ? NULL : painter;
}

void painter_show(struct painter *painter, const struct picture *picture)
{
    struct order *order = &painter->order;
    char title[sizeof order->title] = "";
    for (size_t from = 0, to = 0; picture->title[from] && to + 1 < sizeof title; from++)
        if (picture->title[from] >= ' ' && picture->title[from] < 0x7f)
            title[to++] = picture->title[from];

    pthread_mutex_lock(&painter->lock);
    copy_canvas(&painter->next, picture->canvas);
    memcpy(order->looks, picture->looks, sizeof order->looks);
    order->retitle |= strcmp(title, order->title) != 0;
    memcpy(order->title, title, sizeof title);
    if (picture->overlay)
        mem_replace(&order->overlay, picture->overlay);
    order->query = picture->query ? picture->query : order->query;
    order->paint = true;
    order->afresh |= picture->afresh;
    order->bell |= picture->bell;
    pthread_mutex_unlock(&painter->lock);
    pthread_cond_broadcast(&painter->changed);
}

bool painter_leave(struct painter *painter)
{
    nanos due = clock_wall() + PATIENCE;
    struct timespec deadline = {(time_t)(due / SECOND), (long)(due % SECOND)};
    pthread_mutex_lock(&painter->lock);
    painter->order.paint = painter->left = false;
    painter->order.leave = true;
    pthread_cond_broadcast(&painter->changed);
    while (!painter->left && pthread_cond_timedwait(&painter->changed, &painter->lock, &deadline) == 0)
        continue;
    bool left = painter->left;
    pthread_mutex_unlock(&painter->lock);
    return left;
}

void painter_stop(struct painter *painter)
{
    pthread_mutex_lock(&painter->lock);
    painter->order.stop = true;
    pthread_cond_broadcast(&painter->changed);
    pthread_mutex_unlock(&painter->lock);
    pthread_join(painter->thread, NULL);
    painter_free(painter);
}
