/* Events that stand by themselves: provenance, artifacts, progress and notes. */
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
    if (info->commit && main_pass != NO_PASS && fold->run->passes.items[main_pass].series.count &&
        (!fold->several_logs || fold->stream->attended.count)) {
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
    fold_settle_gap(fold, (struct slice){0}, false);
    fold_end_pass(fold);
    fold_set_done(fold, true);
}

void fold_on_progress(struct fold *fold, const struct event *event)
{
    struct run *run = fold->run;
    struct progress next = {run->now, event_number(event, FIELD_done), event_number(event, FIELD_total),
                            .time = fold->time};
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
    if (kind == NOTE_GAP) {
        fold_lose_place(fold);
        fold_end_pass_at_gap(fold);
    }
}
