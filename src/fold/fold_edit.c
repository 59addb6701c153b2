/* The few ways in which the fold changes a run, each of which keeps the past as it was. */
#include "base/redact.h"
#include "fold/fold_state.h"

#define MAX_NOTES 20000

static const struct {
    size_t most;
    const char *what;
} limits[LIMITS] = {
    [LIMIT_LINE] = {LINE_MAX_BYTES, "bytes in a line"},
    [LIMIT_RANKS] = {RUN_MAX_RANKS, "ranks"},
    [LIMIT_PASSES] = {RUN_MAX_PASSES, "passes"},
    [LIMIT_PHASES] = {RUN_MAX_PHASES, "phases"},
    [LIMIT_BLOCKS] = {RUN_MAX_BLOCKS, "blocks"},
    [LIMIT_NEFFS] = {RUN_MAX_NEFFS, "NEFF rows"},
    [LIMIT_FAULTS] = {RUN_MAX_FAULTS, "error lines"},
    [LIMIT_METRICS] = {RUN_MAX_METRICS, "metrics"},
    [LIMIT_POINTS] = {RUN_MAX_POINTS, "measurements"},
    [LIMIT_NOTES] = {MAX_NOTES, "notes"},
    [LIMIT_PARTS] = {RUN_MAX_PARTS, "containers in one log"},
};

const char *fold_text(struct fold *fold, struct slice text)
{
    struct buf *safe = &fold->scratch;
    if (!text.data)
        return NULL;
    const struct map_entry *known = map_find(&fold->run->texts, text);
    if (known)
        return known->key;
    buf_truncate(safe, 0);
    redact_add_safe(safe, text);
    if (safe->length > RUN_MAX_TEXT) {
        size_t kept = RUN_MAX_TEXT - 3;
        while (((unsigned char)safe->data[kept] & 0xC0U) == 0x80)
            kept--;
        buf_truncate(safe, kept);
        buf_add_text(safe, "...");
    }
    for (size_t at = 0; at < safe->length; at++)
        if (safe->data[at] == '\n')
            safe->data[at] = ' ';
    return map_insert(&fold->run->texts, (struct slice){buf_text(safe), safe->length}, 0)->key;
}

const char *fold_field(struct fold *fold, const struct event *event, enum field field)
{
    return fold_text(fold, event_text(event, field));
}

struct run_info *fold_edit_run(struct fold *fold)
{
    struct run *run = fold->run;
    if (run->info.moment != run->now)
        vec_push(&run->earlier, run->info);
    run->info.moment = run->now;
    return &run->info;
}

struct pass_info *fold_edit_pass(struct fold *fold, int pass)
{
    struct pass *edited = &fold->run->passes.items[pass];
    if (edited->info.moment != fold->run->now)
        vec_push(&edited->earlier, edited->info);
    edited->info.moment = fold->run->now;
    return &edited->info;
}

bool fold_has_room(struct fold *fold, enum limit limit, size_t count)
{
    char text[120];
    if (count < limits[limit].most)
        return true;
    if (!fold->limit_noted[limit]) {
        fold->limit_noted[limit] = true;
        snprintf(text, sizeof text, "the input passes the limit of %zu %s; the rest were left out", limits[limit].most,
                 limits[limit].what);
        vec_push(&fold->run->notes,
                 (struct note){fold->run->now, NOTE_LIMIT, fold->time, fold_text(fold, slice_of(text))});
    }
    return false;
}

void fold_add_note(struct fold *fold, enum note_kind kind, struct slice text)
{
    enum { LOOK_BACK = 16 };
    struct run *run = fold->run;
    /* Remarks must not crowd out a verdict on the run. */
    bool is_remark = kind == NOTE_QUALITY || kind == NOTE_WAITING || kind == NOTE_COMPILE;
    if (!fold_has_room(fold, LIMIT_NOTES, run->notes.count) && (is_remark || run->notes.count >= 2 * MAX_NOTES))
        return;
    const char *kept = fold_text(fold, text);
    /* A pass file and the log both carry the line, and what was left out need be said only once. */
    for (size_t back = 1; back <= MIN_OF(run->notes.count, LOOK_BACK); back++) {
        const struct note *note = &run->notes.items[run->notes.count - back];
        if (note->text == kept &&
            (kind == NOTE_LIMIT || (kind != NOTE_POD && run_locate(run, note->moment).stream != fold->stored_in)))
            return;
    }
    vec_push(&run->notes, (struct note){run->now, kind, fold->time, kept});
}

void fold_tick(struct fold *fold, nanos lag)
{
    struct run *run = fold->run;
    if (fold->newest_time - run->last_time <= lag)
        return;
    if (!run->first_time)
        run->first_time = fold->newest_time;
    run->last_time = fold->newest_time;
    vec_push(&run->ticks, (struct tick){run->now, run->last_time});
}

int fold_rank(const struct event *event)
{
    return event->rule->groups[FIELD_rank] || rule_constant(event->rule, FIELD_rank)
               ? event_int(event, FIELD_rank, 0, INT32_MAX, event->line->rank)
               : event->line->rank;
}
