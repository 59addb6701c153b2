/* StreamDiffusionV2. One launch renders some clips to warm up and then the timed ones, and its median is of those
 * alone. A clip takes the place of a prompt. */
#include <math.h>

#include "fold/fold_state.h"

/* The open pass, marked as one of this pipeline's; or NO_PASS. */
static int open_pass(struct fold *fold, bool at_start)
{
    int pass = fold_open_pass(fold, at_start);
    if (pass != NO_PASS && !fold->run->passes.items[pass].info.latent_fps)
        fold_edit_pass(fold, pass)->latent_fps = true;
    fold_measure_ranks(fold, pass, fold->stream->clips.ranks);
    return pass;
}

/* Whether only the pipeline's own lines say what the stream's passes are: no banner does, and no file's name. */
static bool is_bare(const struct fold *fold)
{
    const struct fold_stream *stream = fold->stream;
    return stream->identity.role == STREAM_LOG && !json_text(stream->file, "kind") &&
           (stream->pass == NO_PASS || !fold->run->passes.items[stream->pass].info.announced);
}

/* Makes the kind of clip that was last announced the one being rendered. */
static void switch_clips(struct fold *fold)
{
    struct clips *clips = &fold->stream->clips;
    clips->rendering = clips->announced;
    clips->has_blocks = false;
    bool bare = is_bare(fold);
    if (bare) {
        struct slice name = slice_of(pass_kind_names[clips->rendering]);
        fold_begin_phase(fold, slice_of(clips->rendering == PASS_WARMUP ? "warmup runs" : "benchmark runs"), name,
                         (struct slice){0});
        fold->phase_is_free = fold->run->phases.count > 0;
    }
    int pass = open_pass(fold, true);
    if (pass == NO_PASS)
        return;
    struct pass_info *info = fold_edit_pass(fold, pass);
    if (bare)
        info->kind = clips->rendering;
    if (clips->rendering != PASS_WARMUP || info->kind == PASS_WARMUP)
        info->prompts = clips->total;
}

/* A banner may have begun another launch, whose first lines a grep has dropped. */
static struct clips *current_clips(struct fold *fold)
{
    struct clips *clips = &fold->stream->clips;
    if (clips->pass != fold->stream->pass)
        *clips = (struct clips){.ranks = clips->ranks};
    return clips;
}

void fold_on_sd_launch(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    if (stream->progressed)
        fold_end_pass(fold);
    stream->clips = (struct clips){.ranks = event_int(event, FIELD_ranks, 1, RUN_MAX_RANKS, 0)};
    if (stream->pass != NO_PASS || !is_bare(fold))
        open_pass(fold, true);
    else if (!fold->phase_is_free)
        fold_begin_phase(fold, slice_of("building the pipeline"), slice_of("setup"), (struct slice){0});
}

void fold_on_sd_clip(struct fold *fold, const struct event *event)
{
    struct clips *clips = current_clips(fold);
    clips->announced = (enum pass_kind)event_choice(event, FIELD_kind, pass_kind_names, PASS_CLEAN);
    clips->total = event_int(event, FIELD_total, 1, INT32_MAX, 0);
    /* Other ranks announce the next clip while rank 0 still decodes this one's last block, so once there are blocks
     * the switch waits for a block 0. */
    if (clips->announced != clips->rendering && !clips->has_blocks)
        switch_clips(fold);
    fold_on_activity(fold, event);
    clips->pass = fold->stream->pass;
}

void fold_on_sd_block(struct fold *fold, const struct event *event)
{
    struct clips *clips = current_clips(fold);
    bool first = event_number(event, FIELD_index) == 0;
    if (first && clips->announced != clips->rendering)
        switch_clips(fold);
    int pass = clips->pass = open_pass(fold, first);
    clips->has_blocks = true;
    if (pass != NO_PASS && (clips->rendering != PASS_WARMUP || fold->run->passes.items[pass].info.kind == PASS_WARMUP))
        fold_on_block(fold, event);
}

/* A Job's passes print the same figures, which must not be pooled. */
static void add_figure(struct fold *fold, const struct event *event, const struct pass_info *info)
{
    struct slice given = event_text(event, FIELD_name);
    char name[120];
    if (!given.length || !fold_keeps_points(fold))
        return;
    bool apart = info->kind == PASS_PROFILED || (info->kind == PASS_WARMUP && info->announced);
    snprintf(name, sizeof name, apart ? "%.*s (%s)" : "%.*s", (int)MIN_OF(given.length, 80), given.data,
             pass_kind_names[info->kind]);
    struct metric like = {.unit = fold_field(fold, event, FIELD_unit), .group = event->rule->format};
    fold_add_point(fold, fold_metric(fold, slice_of(name), &like), event_number(event, FIELD_value), NAN, 0);
}

void fold_on_sd_result(struct fold *fold, const struct event *event)
{
    int pass = open_pass(fold, true), blocks = event_int(event, FIELD_blocks, 1, INT32_MAX, 0);
    double fps = event_number(event, FIELD_fps);
    if (pass == NO_PASS)
        return;
    const struct pass_info *info = &fold->run->passes.items[pass].info;
    if (blocks)
        fold_edit_pass(fold, pass)->reported_blocks = blocks;
    if (!isnan(fps))
        fold_edit_pass(fold, pass)->reported_fps = fps;
    if (event_is(event, FIELD_state, "last") && !info->summarized)
        fold_edit_pass(fold, pass)->summarized = fold->stream->progressed = true;
    add_figure(fold, event, info);
}
