#include "profile/trace/sweep.h"

enum { MAX_DEPTH = 200000 };

static void advance(struct sweep *sweep, int64_t until)
{
    for (const struct sweep_open *top; (top = vec_last(&sweep->open)); sweep->open.count--) {
        int64_t reached = MIN_OF(top->end, until);
        sweep->ledger->rows.items[top->row].self_ns += (double)(reached - sweep->now);
        sweep->now = reached;
        if (top->end > until)
            break;
    }
    sweep->now = until;
}

void sweep_finish(struct sweep *sweep)
{
    advance(sweep, INT64_MAX);
}

void sweep_add(struct sweep *sweep, const struct span *span)
{
    struct ledger_row *row = &sweep->ledger->rows.items[span->row];
    int64_t end = span->start + span->length;
    row->count++;
    row->total_ns += (double)span->length;
    sweep->first = sweep->spans ? MIN_OF(sweep->first, span->start) : span->start;
    sweep->last = sweep->spans ? MAX_OF(sweep->last, end) : end;
    sweep->spans++;

    if (span->track != sweep->track)
        sweep_finish(sweep);
    sweep->track = span->track;
    advance(sweep, span->start);
    /* Those that this one outlasts have no self time left. */
    while (sweep->open.count && sweep->open.items[sweep->open.count - 1].end <= end)
        sweep->open.count--;
    if (sweep->open.count < MAX_DEPTH)
        vec_push(&sweep->open, (struct sweep_open){end, span->row});
    else
        sweep->ledger->crowded = true;
}
