#include "profile/trace/pairing.h"

enum { MAX_OPEN = 200000, MAX_AT_ONE_INSTANT = 16384 };

static uint32_t innermost(const struct pairing *pairing)
{
    return pairing->open.count ? pairing->open.items[0].outer : 0;
}

static void begin(struct pairing *pairing, const struct span *mark)
{
    if (!pairing->open.count)
        vec_push(&pairing->open, (struct pairing_open){0});
    if (!pairing->unused && pairing->open.count > MAX_OPEN) {
        pairing->accounts->crowded = true;
        pairing->unclosed++;
        return;
    }
    if (!pairing->unused) {
        pairing->unused = (uint32_t)pairing->open.count;
        vec_push(&pairing->open, (struct pairing_open){0});
    }
    struct pairing_open *open = pairing->open.items;
    struct accounts_row *row = &pairing->accounts->rows.items[mark->row];
    uint32_t item = pairing->unused, outer = open[0].outer;
    pairing->unused = open[item].outer;
    open[item] = (struct pairing_open){mark->start, mark->order, mark->row, outer, 0, row->innermost};
    open[outer].inner = open[0].outer = row->innermost = item;
}

/* The item must be the innermost of its name. */
static struct pairing_open take(struct pairing *pairing, uint32_t item)
{
    struct pairing_open *open = pairing->open.items, taken = open[item];
    open[taken.outer].inner = taken.inner;
    open[taken.inner].outer = taken.outer;
    pairing->accounts->rows.items[taken.row].innermost = taken.same_name;
    open[item].outer = pairing->unused;
    pairing->unused = item;
    return taken;
}

/* An E need not have a name, and some writers give it one of its own. */
static bool names_its_span(const struct pairing *pairing, const struct span *mark)
{
    return mark->row != ACCOUNTS_NONE && pairing->accounts->rows.items[mark->row].begun;
}

static bool end(struct pairing *pairing, const struct span *mark)
{
    uint32_t item =
        names_its_span(pairing, mark) ? pairing->accounts->rows.items[mark->row].innermost : innermost(pairing);
    if (!item)
        return false;
    struct pairing_open open = take(pairing, item);
    sorter_add(pairing->spans, &(struct span){open.start, mark->start - open.start, mark->track, open.row, open.order});
    pairing->paired++;
    return true;
}

/* Ends go first, where they can, so that back-to-back spans do not nest; any left over close spans of no length. */
static void settle_instant(struct pairing *pairing)
{
    struct span *marks = pairing->instant.items;
    size_t count = pairing->instant.count, kept = 0, left = 0;
    bool unordered = count && pairing->accounts->tracks.items[marks->track].unordered;
    for (size_t at = 0; at < count; at++)
        if (!(marks[at].order & PAIRING_END && names_its_span(pairing, &marks[at]) && end(pairing, &marks[at])))
            marks[kept++] = marks[at];
    count = kept;
    kept = 0;
    for (size_t at = 0; at < count; at++)
        if (!(marks[at].order & PAIRING_END && unordered && end(pairing, &marks[at])))
            marks[kept++] = marks[at];
    for (size_t at = 0; at < kept; at++) {
        if (!(marks[at].order & PAIRING_END))
            begin(pairing, &marks[at]);
        else if (!end(pairing, &marks[at]))
            marks[left++] = marks[at];
    }
    for (size_t at = 0; at < left; at++)
        pairing->unmatched += !end(pairing, &marks[at]);
    pairing->instant.count = 0;
}

void pairing_finish(struct pairing *pairing)
{
    settle_instant(pairing);
    for (; innermost(pairing); pairing->unclosed++)
        take(pairing, innermost(pairing));
}

void pairing_add(struct pairing *pairing, const struct span *mark)
{
    const struct span *last = vec_last(&pairing->instant);
    if (last && last->track != mark->track)
        pairing_finish(pairing);
    else if (last && (last->start != mark->start || pairing->instant.count == MAX_AT_ONE_INSTANT))
        settle_instant(pairing);
    vec_push(&pairing->instant, *mark);
}

void pairing_free(struct pairing *pairing)
{
    vec_free(&pairing->instant);
    vec_free(&pairing->open);
}
