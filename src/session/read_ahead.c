#include "session/read_ahead.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"

enum { CHUNK_BYTES = 128 << 10, CHUNKS = 8 };
_Static_assert(CHUNK_BYTES <= LINE_MAX_BYTES, "a line in a chunk is never one that is cut");

enum slot_state { SLOT_WAITING, SLOT_FILLED, SLOT_FAILED };

struct read_ahead {
    int fd;
    const struct rules *rules;
    struct scanner *callers, *threads;
    pthread_t thread;
    struct chunk ring[CHUNKS]; /* each belongs to whoever has claimed it, until it is filled */

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t has_room, has_chunk;
    enum slot_state states[CHUNKS];
    uint64_t from, to; /* what nobody has claimed */
    size_t claimed, taken;
    bool scanning;
};

static bool fill(const struct read_ahead *ahead, struct chunk *chunk, uint64_t from, size_t length,
                 struct scanner *scanner)
{
    buf_truncate(&chunk->text, 0);
    char *text = buf_reserve(&chunk->text, CHUNK_BYTES);
    if (pread(ahead->fd, text, length, (off_t)from) != (ssize_t)length || text[length - 1] != '\n')
        return false;
    buf_commit(&chunk->text, length);
    struct slice lines = {text, length};
    chunk->plain = unwrap_is_plain(lines);
    chunk->scanned.count = 0;
    keywords_find(ahead->rules->keywords, scanner ? (struct slice){0} : lines, &chunk->finds);
    if (scanner)
        scanner_scan(scanner, lines, chunk->plain, &chunk->scanned);
    return true;
}

static bool can_claim(const struct read_ahead *ahead)
{
    return ahead->from < ahead->to && ahead->claimed - ahead->taken < CHUNKS;
}

/* Claims the next chunk, and fills it with the lock let go. */
static void do_chunk(struct read_ahead *ahead, struct scanner *scanner)
{
    uint64_t from = ahead->from;
    size_t slot = ahead->claimed++ % CHUNKS;
    size_t length = file_whole_lines(ahead->fd, from, MIN_OF(ahead->to, from + CHUNK_BYTES)) - from;
    struct chunk *chunk = &ahead->ring[slot];
    bool scanning = ahead->scanning;
    ahead->from = length ? from + length : ahead->to;
    pthread_mutex_unlock(&ahead->lock);
    bool filled = length && fill(ahead, chunk, from, length, scanning ? scanner : NULL);
    pthread_mutex_lock(&ahead->lock);
    ahead->states[slot] = filled ? SLOT_FILLED : SLOT_FAILED;
    pthread_cond_signal(&ahead->has_chunk);
}

static void *read_chunks(void *context)
{
    struct read_ahead *ahead = context;
    pthread_mutex_lock(&ahead->lock);
    while (ahead->from < ahead->to) {
        if (can_claim(ahead))
            do_chunk(ahead, ahead->threads);
        else
            pthread_cond_wait(&ahead->has_room, &ahead->lock);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

static void free_ahead(struct read_ahead *ahead)
{
    for (size_t at = 0; at < CHUNKS; at++)
        chunk_free(&ahead->ring[at]);
    scanner_free(ahead->callers);
    scanner_free(ahead->threads);
    pthread_cond_destroy(&ahead->has_room);
    pthread_cond_destroy(&ahead->has_chunk);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

struct read_ahead *read_ahead_start(int fd, uint64_t from, uint64_t to, const struct rules *rules)
{
    struct read_ahead *ahead = mem_alloc(sizeof *ahead);
    *ahead = (struct read_ahead){.fd = fd,
                                 .rules = rules,
                                 .callers = scanner_new(rules),
                                 .threads = scanner_new(rules),
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .has_room = PTHREAD_COND_INITIALIZER,
                                 .has_chunk = PTHREAD_COND_INITIALIZER,
                                 .from = from,
                                 .to = to,
                                 .scanning = true};
    sigset_t all, before; /* signals are for the loop's thread */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failed = pthread_create(&ahead->thread, NULL, read_chunks, ahead);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failed)
        free_ahead(ahead);
    return failed ? NULL : ahead;
}

bool read_ahead_next(struct read_ahead *ahead, struct chunk *chunk, bool scanning)
{
    pthread_mutex_lock(&ahead->lock);
    size_t slot = ahead->taken % CHUNKS;
    ahead->scanning = scanning || ahead->taken < CHUNKS; /* at first the caller cannot know */
    while (ahead->states[slot] == SLOT_WAITING && (ahead->claimed > ahead->taken || can_claim(ahead))) {
        if (can_claim(ahead))
            do_chunk(ahead, ahead->callers);
        else
            pthread_cond_wait(&ahead->has_chunk, &ahead->lock);
    }
    bool any = ahead->states[slot] == SLOT_FILLED;
    if (any) {
        struct chunk used = *chunk;
        *chunk = ahead->ring[slot];
        ahead->ring[slot] = used;
        ahead->states[slot] = SLOT_WAITING;
        ahead->taken++;
    }
    /* Once the ring has been full, the thread sleeps until it is half empty, which spares most wakings. */
    if (ahead->claimed - ahead->taken <= CHUNKS / 2)
        pthread_cond_signal(&ahead->has_room);
    pthread_mutex_unlock(&ahead->lock);
    return any;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->from = ahead->to;
    pthread_cond_signal(&ahead->has_room);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    free_ahead(ahead);
}

void chunk_free(struct chunk *chunk)
{
    buf_free(&chunk->text);
    vec_free(&chunk->finds.all);
    vec_free(&chunk->scanned);
}
