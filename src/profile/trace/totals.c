#include "profile/trace/totals.h"

#include <math.h>

/* Numbers in their own order, before words in theirs. */
static int compare_ids(const char *a, const char *b)
{
    double x = slice_number(slice_of(a)), y = slice_number(slice_of(b));
    if (isnan(x) != isnan(y))
        return isnan(x) ? 1 : -1;
    return x < y ? -1 : x > y ? 1 : strcmp(a, b);
}

/* A track, and its stretch of the sorted rows. */
struct stretch_of_rows {
    const struct accounts_track *track;
    const struct accounts_row *first, *end;
};

static int compare_stretches(const void *left, const void *right)
{
    const struct accounts_track *a = ((const struct stretch_of_rows *)left)->track;
    const struct accounts_track *b = ((const struct stretch_of_rows *)right)->track;
    return a->pid != b->pid ? compare_ids(a->pid, b->pid) : compare_ids(a->tid, b->tid);
}

static int compare_rows(const void *left, const void *right)
{
    const struct accounts_row *a = left, *b = right;
    return (a->track > b->track) - (a->track < b->track);
}

static int compare_ops(const void *left, const void *right)
{
    const struct trace_op *a = left, *b = right;
    return a->total_us > b->total_us ? -1 : a->total_us < b->total_us ? 1 : strcmp(a->name, b->name);
}

/* One operation for each name in some tracks. `places` has a slot for every name, which need not be cleared. */
static trace_ops sum_rows(const struct accounts *accounts, const struct stretch_of_rows *stretches, size_t count,
                          size_t *places)
{
    trace_ops ops = {0};
    for (size_t at = 0; stretches && at < count; at++) {
        for (const struct accounts_row *row = stretches[at].first; row < stretches[at].end; row++) {
            const char *name = accounts->names.items[row->name].text;
            size_t *place = &places[row->name];
            if (*place >= ops.count || ops.items[*place].name != name) {
                *place = ops.count;
                vec_push(&ops, (struct trace_op){.name = name});
            }
            ops.items[*place].count += row->count;
            ops.items[*place].total_us += row->total_ns;
            ops.items[*place].self_us += row->self_ns;
        }
    }
    vec_each (op, &ops) {
        op->total_us /= 1000;
        op->self_us /= 1000;
    }
    vec_sort(&ops, compare_ops);
    return ops;
}

static void add_track(struct trace *trace, const struct accounts *accounts, const struct stretch_of_rows *stretch,
                      size_t *places)
{
    const struct accounts_track *from = stretch->track;
    if (!trace->processes.count || vec_last(&trace->processes)->pid != from->pid) {
        const struct map_entry *named = map_find(&accounts->process_names, slice_of(from->pid));
        vec_push(&trace->processes,
                 (struct trace_process){.pid = from->pid,
                                        .name = named ? accounts->names.items[named->value].text : NULL,
                                        .first_track = trace->tracks.count});
    }
    struct trace_track track = {.process = trace->processes.count - 1, .tid = from->tid, .name = from->name};
    trace->processes.items[track.process].tracks++;
    /* Every instant in which a span is open is the self time of exactly one. */
    for (const struct accounts_row *row = stretch->first; row < stretch->end; row++) {
        track.spans += row->count;
        track.busy_us += row->self_ns;
    }
    track.busy_us /= 1000;
    track.busy_percent = trace->span_us > 0 ? track.busy_us / trace->span_us * 100 : NAN;
    track.ops = sum_rows(accounts, stretch, 1, places);
    trace->spans += track.spans;
    vec_push(&trace->tracks, track);
}

void totals_fill(struct trace *trace, struct accounts *accounts)
{
    VEC(struct stretch_of_rows) stretches = {0};
    size_t *places = mem_array(accounts->names.count + 1, sizeof *places), used = 0;
    map_free(&accounts->row_ids); /* makes room for the tables */
    map_free(&accounts->spellings);
    vec_each (row, &accounts->rows)
        if (row->count)
            accounts->rows.items[used++] = *row;
    accounts->rows.count = used;
    vec_sort(&accounts->rows, compare_rows);
    vec_each (row, &accounts->rows) {
        if (!stretches.count || row->track != row[-1].track)
            vec_push(&stretches, (struct stretch_of_rows){&accounts->tracks.items[row->track], row});
        stretches.items[stretches.count - 1].end = row + 1;
    }
    vec_sort(&stretches, compare_stretches);

    vec_each (stretch, &stretches)
        add_track(trace, accounts, stretch, places);
    vec_each (process, &trace->processes)
        process->ops = sum_rows(accounts, stretches.items + process->first_track, process->tracks, places);
    trace->ops = sum_rows(accounts, stretches.items, stretches.count, places);
    trace->texts = accounts->texts;
    accounts->texts = (struct map){0};
    vec_free(&stretches);
    free(places);
}
