#include "profile/trace/sorter.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/trace/packing.h"

enum {
    BATCH_SPANS = 32768,   /* 1 MiB */
    BATCHES_IN_MEMORY = 8, /* so that a trace of ordinary size needs no file */
    READ_BACK_SPANS = 8 * BATCH_SPANS,
    LEAST_READ_BACK = 32,
};

struct batch {
    struct span *spans; /* all of them, or those read back so far */
    const struct span *next, *end;
    off_t offset; /* of those still in the file */
    size_t unread;
    struct packing packing;
};

struct sorter {
    struct span *filling, *scratch; /* the latter for sorting, and then for packed bytes */
    size_t filled;
    VEC(struct batch) batches;
    VEC(struct batch *) heap; /* of those not used up, by their next span */
    bool merging;
    size_t read_back; /* spans at a time */
    int fd, failure;
    off_t written;
};

struct sorter *sorter_new(void)
{
    struct sorter *sorter = mem_alloc(sizeof *sorter);
    sorter->fd = -1;
    return sorter;
}

void sorter_free(struct sorter *sorter)
{
    if (!sorter)
        return;
    vec_each (batch, &sorter->batches)
        free(batch->spans);
    vec_free(&sorter->batches);
    vec_free(&sorter->heap);
    free(sorter->filling);
    free(sorter->scratch);
    if (sorter->fd >= 0)
        close(sorter->fd);
    free(sorter);
}

static inline bool precedes(const struct span *a, const struct span *b)
{
    /* Without branches, which shuffled spans would mispredict half the time. */
    if (__builtin_expect(a->start != b->start, 1))
        return (a->track < b->track) | ((a->track == b->track) & (a->start < b->start));
    if (a->track != b->track)
        return a->track < b->track;
    return a->length != b->length ? a->length > b->length : a->order < b->order;
}

/* Not qsort, which calls out for each comparison, and gains nothing from the order that most traces are already in. */
static void merge_sort(struct span *spans, size_t count, struct span *scratch)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(spans, half, scratch);
    merge_sort(spans + half, count - half, scratch);
    if (precedes(&spans[half - 1], &spans[half]))
        return;
    memcpy(scratch, spans, half * sizeof *spans);
    const struct span *left = scratch, *right = spans + half;
    struct span *to = spans;
    while (left < scratch + half && right < spans + count) {
        bool from_right = precedes(right, left);
        *to++ = *(from_right ? right : left);
        right += from_right;
        left += !from_right;
    }
    memcpy(to, left, (size_t)(scratch + half - left) * sizeof *spans);
}

static void close_batch(struct sorter *sorter)
{
    size_t count = sorter->filled;
    if (!count)
        return;
    if (!sorter->scratch)
        sorter->scratch = mem_alloc(BATCH_SPANS * sizeof(struct span) + PACKING_SLACK);
    merge_sort(sorter->filling, count, sorter->scratch);
    sorter->filled = 0;
    if (sorter->batches.count < BATCHES_IN_MEMORY) {
        vec_push(&sorter->batches, (struct batch){sorter->filling, sorter->filling, sorter->filling + count});
        sorter->filling = NULL;
        return;
    }
    if (sorter->fd < 0)
        sorter->fd = file_temporary();
    struct packing packing = packing_choose(sorter->filling, count);
    size_t bytes = count * packing.size;
    packing_write(&packing, sorter->filling, count, (char *)sorter->scratch);
    if (sorter->fd < 0 || !file_write_all(sorter->fd, sorter->scratch, bytes)) {
        sorter->failure = errno;
        return;
    }
    vec_push(&sorter->batches, (struct batch){.offset = sorter->written, .unread = count, .packing = packing});
    sorter->written += (off_t)bytes;
}

void sorter_add(struct sorter *sorter, const struct span *span)
{
    if (!sorter->filling)
        sorter->filling = mem_resize(NULL, BATCH_SPANS, sizeof *span);
    sorter->filling[sorter->filled++] = *span;
    if (sorter->filled == BATCH_SPANS)
        close_batch(sorter);
}

/* Makes sure that the batch has a next span in memory. If it has none left, frees it and returns false. */
static bool replenish(struct sorter *sorter, struct batch *batch)
{
    if (batch->next != batch->end)
        return true;
    size_t count = MIN_OF(batch->unread, sorter->read_back), bytes = count * batch->packing.size;
    if (count) {
        if (!batch->spans)
            batch->spans = mem_resize(NULL, count, sizeof(struct span));
        ssize_t got = pread(sorter->fd, sorter->scratch, bytes, batch->offset);
        if (got == (ssize_t)bytes) {
            packing_read(&batch->packing, (const char *)sorter->scratch, count, batch->spans);
            batch->next = batch->spans;
            batch->end = batch->spans + count;
            batch->offset += got;
            batch->unread -= count;
            return true;
        }
        sorter->failure = got < 0 ? errno : EIO;
    }
    free(batch->spans);
    batch->spans = NULL;
    return false;
}

static void sift_down(struct batch **heap, size_t count, size_t at)
{
    struct batch *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count)
            child += precedes(heap[child + 1]->next, heap[child]->next);
        if (!precedes(heap[child]->next, moving->next))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void start_merging(struct sorter *sorter)
{
    close_batch(sorter);
    sorter->merging = true;
    sorter->read_back = MAX_OF(READ_BACK_SPANS / (sorter->batches.count + 1), LEAST_READ_BACK);
    vec_each (batch, &sorter->batches)
        if (replenish(sorter, batch))
            vec_push(&sorter->heap, batch);
    for (size_t at = sorter->heap.count / 2; at-- > 0;)
        sift_down(sorter->heap.items, sorter->heap.count, at);
}

bool sorter_next(struct sorter *sorter, struct span *span)
{
    if (!sorter->merging)
        start_merging(sorter);
    if (!sorter->heap.count)
        return false;
    struct batch **heap = sorter->heap.items;
    *span = *heap[0]->next++;
    if (!replenish(sorter, heap[0]))
        heap[0] = heap[--sorter->heap.count];
    else if (heap[0]->end - heap[0]->next > 2) /* the processor cannot foresee so many batches */
        __builtin_prefetch(heap[0]->next + 2);
    sift_down(heap, sorter->heap.count, 0);
    return true;
}

int sorter_failure(const struct sorter *sorter)
{
    return sorter->failure;
}
