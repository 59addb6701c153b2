/* Events that stand by themselves: provenance, artifacts, progress, notes and failures. */
#include <ctype.h>
#include <math.h>

#include "fold/fold_state.h"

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
    int main_pass = fold_summarized_pass(fold, NULL);
    /* The headline is the first run's, so the branch and the commit beside it must be too. */
    if (info->commit && main_pass != NO_PASS && fold->run->passes.items[main_pass].series.count) {
        const char *commit = fold_field(fold, event, FIELD_commit);
        if (commit)
            fold_edit_run(fold)->later_runs++;
        if (commit && commit != info->commit) {
            char *text = mem_printf("the provenance of another run, of commit %.7s, whose passes follow the first's. "
                                    "Give each run a file of its own.",
                                    commit);
            fold_add_note(fold, NOTE_LIMIT, slice_of(text));
            free(text);
        }
        return;
    }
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
    if (stream->traceback.lines && event->line->margin == stream->traceback.margin) {
        rank = rank == NO_RANK ? stream->traceback.rank : rank;
        stream->traceback.lines = 0;
    }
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

void fold_on_traceback(struct fold *fold, const struct event *event)
{
    enum { LONGEST = 400 };
    struct fold_stream *stream = fold->stream;
    int rank = fold_rank(event);
    bool follows_heading = stream->traceback.lines == LONGEST;
    stream->traceback.rank = rank == NO_RANK && follows_heading ? stream->traceback.rank : rank;
    stream->traceback.lines = LONGEST;
    stream->traceback.margin = event->line->margin;
}

/* "StopIteration", or "torch._dynamo.exc.Unsupported: ...", but not "WARNING: ..." or "Note: ...". */
static bool names_a_class(struct slice text)
{
    size_t at = 0, name = 0;
    int words = 0;
    for (; at < text.length && (isalnum((unsigned char)text.data[at]) || text.data[at] == '_' || text.data[at] == '.');
         at++) {
        name = text.data[at] == '.' ? at + 1 : name;
        words += at && islower((unsigned char)text.data[at]) && isupper((unsigned char)text.data[at - 1]);
    }
    return name < at && isupper((unsigned char)text.data[name]) && words + (name > 0) >= 2 &&
           (at == text.length || text.data[at] == ':');
}

void fold_traceback_line(struct fold *fold, const struct line *line)
{
    static const struct rule exception = {.name = "exception", .constants[FIELD_kind] = "exception"};
    if (line->margin == fold->stream->traceback.margin && names_a_class(line->text))
        fold_on_failure(fold, &(struct event){&exception, line});
    else
        fold->stream->traceback.lines--;
}
