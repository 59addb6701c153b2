/* Lines missing from a log may have held a banner, so what follows a gap goes into a pass of its own. That pass is
 * joined to the one before the gap only when something shows that they are the same. */
#include <math.h>

#include "fold/fold_state.h"

void fold_end_pass_at_gap(struct fold *fold)
{
    struct fold_stream *stream = fold->stream;
    int pass = stream->pass;
    /* A pass file is one launch, and a log with no banners has none to lose. */
    if (stream->identity.role != STREAM_LOG || json_text(stream->file, "kind") || !fold->run->info.job_script)
        return;
    if (pass != NO_PASS && stream->gap.before != NO_PASS && pass == stream->gap.before + 1)
        return;
    stream->gap.before = pass;
    stream->gap.prompt = stream->cursors.count ? stream->cursors.items[0].announced : -1;
    stream->gap.open = true;
    stream->pass = stream->report_pass = NO_PASS;
    stream->table.rule = NULL;
    stream->echo = ECHO_NO;
    fold->phase_is_free = false;
}

/* The number that a banner's tag starts with: 2 for "2/3". */
static int tag_number(struct slice tag)
{
    size_t digits = 0;
    while (digits < MIN_OF(tag.length, 4) && tag.data[digits] >= '0' && tag.data[digits] <= '9')
        digits++;
    return digits ? (int)slice_number((struct slice){tag.data, digits}) : -1;
}

static bool follows_by_tag(const struct run *run, int pass, struct slice next_tag)
{
    int next = tag_number(next_tag);
    for (size_t at = run->phases.count; next >= 0 && at--;)
        if (run->phases.items[at].pass == pass) {
            int own = tag_number(slice_of(run->phases.items[at].tag));
            return own >= 0 && (next == own || next == own + 1);
        }
    return false;
}

/* Whether the pass after the gap is the newest, is this log's alone, and does not start its prompts again. */
static bool can_rejoin(const struct fold *fold)
{
    const struct fold_stream *stream = fold->stream;
    int after = stream->gap.before + 1;
    if (stream->gap.before == NO_PASS || stream->last_pass != after || (size_t)after + 1 != fold->run->passes.count)
        return false;
    const struct pass *pass = &fold->run->passes.items[after];
    vec_each (other, &fold->streams)
        if (*other != stream && (*other)->last_pass == after)
            return false;
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        vec_each (stage, &pass->stages[kind])
            if (stage->prompt >= 0 && stage->prompt < stream->gap.prompt)
                return false;
    return pass->info.start_missing && !pass->info.announced;
}

static void move_figures(struct fold *fold, const struct pass *from, int to)
{
    struct pass *pass = &fold->run->passes.items[to];
    struct pass_info *info = fold_edit_pass(fold, to);
    vec_each (series, &from->series)
        vec_each (block, &series->blocks)
            fold_add_block(fold, to, series->rank, (int)fold->stream_number, *block);
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        vec_each (stage, &from->stages[kind]) {
            const struct stage *last = vec_last(&pass->stages[kind]);
            struct stage moved = *stage;
            moved.moment = last ? MAX_OF(last->moment, stage->moment) : stage->moment;
            if (!fold_has_stage(pass, (enum stage_kind)kind, stage->prompt))
                vec_push(&pass->stages[kind], moved);
        }
    info->summarized |= from->info.summarized;
    info->prompts = info->prompts ? info->prompts : from->info.prompts;
    info->peak_tflops = isnan(info->peak_tflops) ? from->info.peak_tflops : info->peak_tflops;
    if (isnan(info->avg_percent)) {
        info->avg_tflops = from->info.avg_tflops;
        info->avg_percent = from->info.avg_percent;
    }
}

/* The one place where a run takes something back: the pass after the gap is set aside, for run_as_of alone. */
static void rejoin(struct fold *fold)
{
    struct run *run = fold->run;
    struct fold_stream *stream = fold->stream;
    int before = stream->gap.before, after = before + 1;
    move_figures(fold, &run->passes.items[after], before);
    vec_each (fault, &run->faults)
        fault->pass = fault->pass == after ? before : fault->pass;
    fold_leave_pass(fold, stream, after);
    struct joined_pass joined = {run->now, run->passes.items[after]};
    if (run->phases.count && vec_last(&run->phases)->pass == after) {
        joined.phase = run->phases.items[--run->phases.count];
        stream->reach.phase = run->phases.count;
    }
    vec_each (phase, &run->phases)
        phase->pass = phase->pass == after ? before : phase->pass;
    fold_free_pass_state(&fold->passes.items[--fold->passes.count]);
    vec_push(&run->joined_passes, joined);
    run->passes.count--;
    stream->pass = stream->report_pass = stream->last_pass = before;
    stream->reach.pass = (size_t)after;
}

void fold_settle_gap(struct fold *fold, struct slice next_tag, bool echo_follows)
{
    struct fold_stream *stream = fold->stream;
    int before = stream->gap.before;
    if (before != NO_PASS) {
        const struct pass_info *info = &fold->run->passes.items[before].info;
        bool is_echoed = echo_follows && info->kind == PASS_CLEAN && !info->side;
        if (can_rejoin(fold) && (is_echoed || follows_by_tag(fold->run, before, next_tag)))
            rejoin(fold);
        else if (!fold->run->passes.items[before].info.ended && !fold_peer_is_in(fold, before))
            fold_edit_pass(fold, before)->ended = true;
    }
    stream->gap.before = NO_PASS;
    stream->gap.open = false;
}

void fold_rejoin_by_block(struct fold *fold, int rank, const struct block *block)
{
    struct fold_stream *stream = fold->stream;
    int before = stream->gap.before;
    if (before == NO_PASS || !fold->run->passes.items[before].info.file)
        return;
    const struct series *series = pass_series(&fold->run->passes.items[before], rank);
    if (!series || !fold_series_has_values(series, block))
        return;
    if (stream->pass == NO_PASS && stream->last_pass == before)
        stream->pass = stream->report_pass = before;
    else if (can_rejoin(fold))
        rejoin(fold);
    else
        return;
    stream->gap.before = NO_PASS;
    stream->gap.open = false;
}
