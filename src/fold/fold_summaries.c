/* The Job's own figures: per-prompt stages, utilization, and the medians that it prints. Each appears several times. */
#include <math.h>

#include "fold/fold_state.h"

static void mark_summarized(struct fold *fold, int pass)
{
    if (pass != NO_PASS && !fold->run->passes.items[pass].info.summarized)
        fold_edit_pass(fold, pass)->summarized = true;
}

static void take_peak(struct fold *fold, int pass, const struct event *event)
{
    double peak = event_number(event, FIELD_peak);
    fold_measure_ranks(fold, pass, event_int(event, FIELD_ranks, 1, RUN_MAX_RANKS, 0));
    if (!isnan(peak) && isnan(fold->run->passes.items[pass].info.peak_tflops))
        fold_edit_pass(fold, pass)->peak_tflops = peak;
}

/* The pass that a stage line belongs to. For the lines that begin a prompt, this also moves the rank on. */
static int place_stage(struct fold *fold, const struct event *event, enum stage_kind kind, int *prompt)
{
    int rank = MAX_OF(fold_rank(event), 0);
    if (event_is(event, FIELD_state, "summary"))
        return rank == 0 ? fold->stream->report_pass : NO_PASS;
    /* The headline reprints a pass's last three MFU lines, which after a crash are not summary rows. */
    if (fold->stream->in_headline || !fold_has_room(fold, LIMIT_RANKS, (size_t)rank))
        return NO_PASS;
    if (kind == STAGE_T5 || kind == STAGE_T5_FLOPS)
        *prompt = fold_begin_prompt(fold, rank, *prompt);
    else if (kind == STAGE_VIDEO)
        fold_open_pass(fold, false);
    rank = fold_claim_rank(fold, rank);
    fold->stream->progressed |= fold->stream->pass != NO_PASS;
    return rank == 0 ? fold->stream->pass : NO_PASS;
}

void fold_on_stage(struct fold *fold, const struct event *event)
{
    enum stage_kind kind = (enum stage_kind)event_choice(event, FIELD_kind, stage_kind_names, STAGE_VIDEO);
    int prompt = event_int(event, FIELD_prompt, 0, 1 << 30, -1), number = place_stage(fold, event, kind, &prompt);
    if (number == NO_PASS)
        return;
    struct pass *pass = &fold->run->passes.items[number];
    take_peak(fold, number, event);
    if (kind == STAGE_SAVED && prompt >= 0 && prompt + 1 == pass->info.prompts && !pass->stages[STAGE_VIDEO].count)
        mark_summarized(fold, number); /* without MEASURE_TFLOPS there is no summary to wait for */
    if (fold_has_stage(pass, kind, prompt) || !fold_has_room(fold, LIMIT_POINTS, fold->points))
        return;
    fold->points++;
    vec_push(&pass->stages[kind], (struct stage){fold->run->now, prompt, fold->time, event_number(event, FIELD_ms),
                                                 event_number(event, FIELD_tflops), event_number(event, FIELD_mfu)});
}

/* The figures of tflops_report.json, which are the headline pass's. They matter only where that pass's own are missing.
 */
static int pass_for_report(struct fold *fold)
{
    int pass = fold_summarized_pass(fold, NULL);
    if (pass != NO_PASS)
        return isnan(fold->run->passes.items[pass].info.avg_percent) ? pass : NO_PASS;
    pass = fold_add_pass(fold, PASS_OTHER, "tflops_report.json");
    mark_summarized(fold, pass);
    if (pass != NO_PASS)
        fold_edit_pass(fold, pass)->ended = true;
    return pass;
}

void fold_on_utilization(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    double tflops = event_number(event, FIELD_tflops), percent = event_number(event, FIELD_mfu);
    if (event->line->rank > 0 || stream->in_headline)
        return;
    int pass = stream->report_pass =
        event_is(event, FIELD_state, "report") ? pass_for_report(fold) : fold_open_pass(fold, false);
    if (pass == NO_PASS)
        return;
    take_peak(fold, pass, event);
    if (!isnan(percent) && isnan(fold->run->passes.items[pass].info.avg_percent)) {
        struct pass_info *info = fold_edit_pass(fold, pass);
        info->avg_tflops = tflops;
        info->avg_percent = percent;
    }
}

void fold_on_summary(struct fold *fold, const struct event *event)
{
    if (event->line->rank > 0)
        return;
    mark_summarized(fold, fold_open_pass(fold, false));
    fold->stream->progressed = true;
}

/* A run directory may have the file with a side pass's median, and not that pass's own output. */
static int pass_for_median(struct fold *fold)
{
    const struct fold_stream *stream = fold->stream;
    const char *side = fold_text(fold, slice_of(json_text(stream->file, "side")));
    if (!stream->in_headline && stream->last_pass != NO_PASS)
        return stream->last_pass;
    int pass = fold_summarized_pass(fold, side ? side : stream->headline_side);
    if (pass != NO_PASS || !side)
        return pass;
    pass = fold_add_pass(fold, PASS_CLEAN, stream->name);
    if (pass != NO_PASS) {
        struct pass_info *info = fold_edit_pass(fold, pass);
        info->side = side;
        info->summarized = info->ended = true;
    }
    return pass;
}

void fold_on_median(struct fold *fold, const struct event *event)
{
    const struct fold_stream *stream = fold->stream;
    int pass = pass_for_median(fold);
    bool dit_only = event_is(event, FIELD_kind, "dit");
    if (pass == NO_PASS)
        return;
    const struct pass_info *known = &fold->run->passes.items[pass].info;
    /* The headline may be of a clean pass that went with the log's start. */
    if (stream->in_headline && !known->announced && known->kind == PASS_PROFILED)
        return;
    if (!isnan(dit_only ? known->reported_dit_fps : known->reported_fps))
        return;
    struct pass_info *info = fold_edit_pass(fold, pass);
    if (dit_only) {
        info->reported_dit_fps = event_number(event, FIELD_fps);
        return;
    }
    info->reported_fps = event_number(event, FIELD_fps);
    info->reported_blocks = event_int(event, FIELD_blocks, 0, INT32_MAX, 0);
    info->reported_recomputed = event_is(event, FIELD_kind, "recomputed");
}
