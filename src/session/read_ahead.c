#include "session/read_ahead.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { CHUNK_BYTES = 128 << 10, CHUNKS = 8, MOST_CHATTER_LINES = 64 };
_Static_assert(CHUNK_BYTES <= LINE_MAX_BYTES, "a line in a chunk is never one that is cut");

struct read_ahead {
    int fd;
    uint64_t from, to;
    const struct rules *rules;
    pthread_t thread;
    struct chunk ring[CHUNKS];

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    size_t made, taken;
    bool ended, stopping;
};

static void find_chatter(const struct rules *rules, struct chunk *chunk)
{
    struct unwrapper unwrapper = {0};
    struct chatter open = {0};
    const char *text = chunk->text.data;
    for (size_t at = 0, length; at < chunk->text.length; at += length + 1) {
        struct line line;
        length = (size_t)((const char *)memchr(text + at, '\n', chunk->text.length - at) - (text + at));
        bool simple = unwrap_aside(&unwrapper, (struct slice){text + at, length}, &line);
        if (!simple || line.time < open.next_time || !line.time != !open.next_time)
            open.lines = 0;
        if (!simple)
            continue;
        open.next_time = line.time;
        open.end = (uint32_t)at;
        bool wanted = rules_want(rules, line.text, &chunk->finds);
        if (wanted || open.lines == MOST_CHATTER_LINES) {
            if (open.lines)
                vec_push(&chunk->chatter, open);
            open.lines = 0;
        } else if (!open.lines++) {
            open.start = (uint32_t)at;
        }
    }
    chunk->finds.passed = chunk->finds.passed_until = 0;
    unwrapper_free(&unwrapper);
}

/* `lead` is how many chunks the fold has in hand. Rather than let it run dry, more of the work is left to it. */
static bool fill(struct read_ahead *ahead, struct chunk *chunk, size_t lead)
{
    buf_truncate(&chunk->text, 0);
    char *text = buf_reserve(&chunk->text, CHUNK_BYTES);
    ssize_t length = pread(ahead->fd, text, (size_t)MIN_OF(CHUNK_BYTES, ahead->to - ahead->from), (off_t)ahead->from);
    while (length > 0 && text[length - 1] != '\n')
        length--;
    if (length <= 0)
        return false;
    struct slice lines = {text, (size_t)length};
    buf_commit(&chunk->text, lines.length);
    ahead->from += lines.length;
    chunk->plain = unwrap_is_plain(lines);
    chunk->chatter.count = 0;
    keywords_find(ahead->rules->keywords, lead > 0 ? lines : (struct slice){0}, &chunk->finds);
    if (lead > 1 && chunk->plain)
        find_chatter(ahead->rules, chunk);
    return true;
}

static void *read_chunks(void *context)
{
    struct read_ahead *ahead = context;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->ended) {
        /* Once the ring is full, this sleeps until it is half empty, which spares both threads most wakings. */
        if (ahead->made - ahead->taken == CHUNKS)
            while (ahead->made - ahead->taken > CHUNKS / 2 && !ahead->stopping)
                pthread_cond_wait(&ahead->changed, &ahead->lock);
        size_t lead = ahead->made - ahead->taken;
        bool stopping = ahead->stopping;
        pthread_mutex_unlock(&ahead->lock);
        bool filled = !stopping && fill(ahead, &ahead->ring[ahead->made % CHUNKS], lead);
        pthread_mutex_lock(&ahead->lock);
        ahead->made += filled;
        ahead->ended = !filled;
        pthread_cond_signal(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

struct read_ahead *read_ahead_start(int fd, uint64_t from, uint64_t to, const struct rules *rules)
{
    struct read_ahead *ahead = mem_alloc(sizeof *ahead);
    *ahead = (struct read_ahead){
        fd, from, to, rules, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    sigset_t all, before; /* signals are for the loop's thread */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failed = pthread_create(&ahead->thread, NULL, read_chunks, ahead);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failed)
        free(ahead);
    return failed ? NULL : ahead;
}

bool read_ahead_next(struct read_ahead *ahead, struct chunk *chunk)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->made == ahead->taken && !ahead->ended)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool any = ahead->made > ahead->taken;
    if (any) {
        struct chunk *next = &ahead->ring[ahead->taken++ % CHUNKS], used = *chunk;
        *chunk = *next;
        *next = used;
    }
    if (ahead->made - ahead->taken == CHUNKS / 2)
        pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    return any;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    for (size_t at = 0; at < CHUNKS; at++)
        chunk_free(&ahead->ring[at]);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

void chunk_free(struct chunk *chunk)
{
    buf_free(&chunk->text);
    vec_free(&chunk->finds.all);
    vec_free(&chunk->chatter);
}
