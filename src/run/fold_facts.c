/* Events that stand by themselves: provenance, artifacts, progress, notes and failures. */
#include <ctype.h>
#include <math.h>

#include "run/fold_state.h"

/* Sets a text of run.info, given by its address, if the event has a new value for it. */
static void set_text(struct fold *fold, const char **slot, const struct event *event, enum field field)
{
    const char *text = fold_field(fold, event, field);
    if (text && text != *slot) {
        fold_edit_run(fold);
        *slot = text;
    }
}

void fold_on_provenance(struct fold *fold, const struct event *event)
{
    struct run_info *info = &fold->run->info;
    fold_on_setup(fold, event);
    set_text(fold, &info->branch, event, FIELD_branch);
    set_text(fold, &info->requested_branch, event, FIELD_requested);
    set_text(fold, &info->commit, event, FIELD_commit);
    set_text(fold, &info->subject, event, FIELD_subject);
}

void fold_on_artifacts(struct fold *fold, const struct event *event)
{
    set_text(fold, &fold->run->info.run_dir, event, FIELD_path);
    set_text(fold, &fold->run->info.bundle, event, FIELD_state);
}

void fold_on_done(struct fold *fold, const struct event *event)
{
    (void)event;
    fold_end_pass(fold);
    if (!fold->run->info.done)
        fold_edit_run(fold)->done = true;
}

void fold_on_progress(struct fold *fold, const struct event *event)
{
    struct run *run = fold->run;
    struct progress next = {run->now, event_number(event, FIELD_done), event_number(event, FIELD_total)};
    const struct progress *last = vec_last(&run->progress);
    const struct phase *phase = vec_last(&run->phases);
    if (last && phase && last->moment < phase->moment)
        last = NULL;
    /* With a total alone the count starts; with neither, one more is done. */
    if (isnan(next.done))
        next.done = !isnan(next.total) ? 0 : last ? last->done + 1 : 1;
    if (isnan(next.total) && last)
        next.total = last->total;
    if (fold_has_room(fold, LIMIT_POINTS, fold->points)) {
        fold->points++;
        vec_push(&run->progress, next);
    }
}

void fold_on_note(struct fold *fold, const struct event *event)
{
    enum note_kind kind = (enum note_kind)event_choice(event, FIELD_kind, note_kind_names, NOTE_QUALITY);
    struct slice text = event_text(event, FIELD_text);
    if (fold->stream->quoted_lines && kind != NOTE_GAP)
        return;
    fold_add_note(fold, kind, text.data ? text : event->line->text);
    if (kind == NOTE_GAP)
        fold_lose_place(fold);
}

/* Ranks that fail alike differ in their ranks, process ids, addresses and times, so numbers are left out. */
static uint64_t signature_of(const char *message)
{
    char words[RUN_MAX_TEXT + 1];
    size_t length = 0;
    for (bool in_number = false; *message && length < sizeof words; message++) {
        unsigned char byte = (unsigned char)*message;
        in_number = isdigit(byte) || (in_number && (isxdigit(byte) || byte == 'x'));
        if (!in_number && byte != ' ')
            words[length++] = *message;
    }
    return map_hash((struct slice){words, length});
}

void fold_on_failure(struct fold *fold, const struct event *event)
{
    struct run *run = fold->run;
    struct fold_stream *stream = fold->stream;
    if (stream->quoted_lines || !fold_has_room(fold, LIMIT_FAULTS, run->faults.count))
        return;
    struct slice message = event_text(event, FIELD_message);
    int rank = fold_rank(event);
    struct fault fault = {
        .moment = run->now,
        .time = fold->time,
        /* A pass file is one launch even if it died before saying anything else. */
        .pass = json_text(stream->file, "kind") ? fold_open_pass(fold, true) : stream->pass,
        .kind = (enum failure_kind)event_choice(event, FIELD_kind, failure_kind_names, FAILURE_OTHER),
        .role = (enum fault_role)event_choice(event, FIELD_role, fault_role_names, FAULT_CAUSE),
        .rank = rank < RUN_MAX_RANKS ? rank : NO_RANK,
        .pid = event_int(event, FIELD_pid, 1, INT32_MAX, 0),
        .exit_code = event_int(event, FIELD_code, -255, 255, 0),
        .rule = fold_text(fold, slice_of(event->rule->name ? event->rule->name : event->rule->format)),
        .message = fold_text(fold, message.data ? message : event->line->text),
        .advice = fold_field(fold, event, FIELD_advice),
    };
    fault.signature = signature_of(fault.message);
    vec_push(&run->faults, fault);
    stream->progressed |= fault.role == FAULT_EXIT && stream->pass != NO_PASS;
}
