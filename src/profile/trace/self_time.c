#include "profile/trace/self_time.h"

enum { MAX_DEPTH = 200000 };

static void advance(struct self_time *sums, int64_t until)
{
    for (const struct open_span *top; (top = vec_last(&sums->open)); sums->open.count--) {
        int64_t reached = MIN_OF(top->end, until);
        sums->accounts->rows.items[top->row].self_ns += (double)(reached - sums->now);
        sums->now = reached;
        if (top->end > until)
            break;
    }
    sums->now = until;
}

void self_time_finish(struct self_time *sums)
{
    advance(sums, INT64_MAX);
}

void self_time_add(struct self_time *sums, const struct span *span)
{
    struct accounts_row *row = &sums->accounts->rows.items[span->row];
    int64_t end = span->start + span->length;
    row->count++;
    row->total_ns += (double)span->length;
    sums->first = sums->spans ? MIN_OF(sums->first, span->start) : span->start;
    sums->last = sums->spans ? MAX_OF(sums->last, end) : end;
    sums->spans++;

    if (span->track != sums->track)
        self_time_finish(sums);
    sums->track = span->track;
    advance(sums, span->start);
    /* Those that this one outlasts have no self time left. */
    while (sums->open.count && sums->open.items[sums->open.count - 1].end <= end)
        sums->open.count--;
    if (sums->open.count < MAX_DEPTH)
        vec_push(&sums->open, (struct open_span){end, span->row});
    else
        sums->accounts->crowded = true;
}
