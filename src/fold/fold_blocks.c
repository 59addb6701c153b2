/* Prompts and blocks: which prompt a block belongs to, and whether it is the Job's second printing of one. */
#include <math.h>

#include "fold/fold_state.h"

enum { ECHO_FEEDER = -2, MAX_PROMPT = 1 << 30 };

int fold_begin_prompt(struct fold *fold, int rank, int prompt)
{
    if (rank == 0 && prompt >= 0 && fold->stream->pass != NO_PASS) {
        /* Prompt numbers only rise within a launch. */
        const struct cursor *cursor = fold_cursor(fold, 0);
        if (prompt < cursor->announced || (prompt == cursor->announced && !cursor->fresh))
            fold_end_pass(fold);
    }
    if (fold_open_pass(fold, prompt <= 0) == NO_PASS)
        return -1;
    rank = fold_claim_rank(fold, rank);
    struct cursor *cursor = fold_cursor(fold, rank);
    if (prompt >= 0)
        cursor->prompt = cursor->announced = prompt;
    else if (!cursor->fresh)
        cursor->prompt++;
    cursor->fresh = true;
    fold->stream->progressed = true;
    return cursor->prompt;
}

void fold_on_prompt(struct fold *fold, const struct event *event)
{
    int rank = MAX_OF(fold_rank(event), 0), prompts = event_int(event, FIELD_prompts, 1, INT32_MAX, 0);
    if (!fold_has_room(fold, LIMIT_RANKS, (size_t)rank))
        return;
    fold_begin_prompt(fold, rank, event_int(event, FIELD_prompt, 0, MAX_PROMPT, -1));
    int pass = fold->stream->pass;
    if (pass != NO_PASS && prompts && fold->run->passes.items[pass].info.prompts != prompts)
        fold_edit_pass(fold, pass)->prompts = prompts;
}

static int advance(struct cursor *cursor, int index)
{
    if (!cursor->fresh && index <= cursor->last_index)
        cursor->prompt++;
    cursor->fresh = false;
    cursor->last_index = index;
    return cursor->prompt;
}

/* Whether this block begins the Job's second printing of the last pass's blocks. The copies have lost their
 * indentation, but so has every line of some logs, and then only the heading or the values tell. */
static bool begins_echo(const struct fold *fold, const struct block *block, bool indented)
{
    const struct fold_stream *stream = fold->stream;
    if (stream->echo == ECHO_EXPECTED)
        return true;
    if (stream->gap.open && stream->indented && !indented) /* its heading, and its first blocks, were in the gap */
        return true;
    if (stream->last_pass == NO_PASS || (stream->pass != NO_PASS && (indented || block->index)))
        return false;
    const struct pass *pass = &fold->run->passes.items[stream->last_pass];
    const struct series *series = pass_series(pass, 0);
    bool dedented = stream->indented && !indented;
    if (!series)
        return false;
    bool repeats = fold_same_values(&series->blocks.items[0], block);
    if (stream->pass != NO_PASS)
        return (dedented || pass->info.summarized) && (repeats || (dedented && pass->info.summarized));
    return dedented || (repeats && (stream->echo == ECHO_POSSIBLE || !indented));
}

/* The echo is the whole pass, so it can supply blocks that the log has lost. It has no rank labels, so it cannot when
 * several ranks printed. */
static void take_echo(struct fold *fold, struct block block)
{
    struct fold_stream *stream = fold->stream;
    const struct pass_info *last =
        stream->last_pass == NO_PASS ? NULL : &fold->run->passes.items[stream->last_pass].info;
    bool may_be_later = stream->gap.open && last && (last->side || last->kind != PASS_CLEAN);
    stream->gap.open = false;
    if (!last || last->kind == PASS_WARMUP || may_be_later) {
        stream->last_pass = fold_add_pass(fold, PASS_CLEAN, "blocks printed again");
        if (stream->last_pass == NO_PASS)
            return;
        fold_edit_pass(fold, stream->last_pass)->ended = true;
    }
    const struct pass *pass = &fold->run->passes.items[stream->last_pass];
    const struct pass_state *state = &fold->passes.items[stream->last_pass];
    block.prompt = advance(&stream->echo_cursor, block.index);
    bool only_echo = !state->series.count || state->series.items[0].feeder == ECHO_FEEDER;
    if (pass->series.count <= 1 && (state->doubtful || pass->info.start_missing || only_echo))
        fold_add_block(fold, stream->last_pass, 0, ECHO_FEEDER, block);
}

static struct block read_block(const struct fold *fold, const struct event *event, int index)
{
    double dit_ms = event_number(event, FIELD_dit_ms), vae_ms = event_number(event, FIELD_vae_ms);
    double fps = event_number(event, FIELD_fps), ms = dit_ms + (isnan(vae_ms) ? 0 : vae_ms);
    int frames = event_int(event, FIELD_frames, 0, UINT16_MAX, 0);
    return (struct block){.moment = fold->run->now,
                          .time = fold->time,
                          .index = (uint16_t)index,
                          .dit_ms = decimal_of(dit_ms),
                          .vae_ms = decimal_of(vae_ms),
                          .fps = decimal_of(isnan(fps) && frames && ms > 0 ? frames * 1000.0 / ms : fps),
                          .frames = (uint16_t)frames};
}

void fold_on_block(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    int label = fold_rank(event), rank = MAX_OF(label, 0);
    int index = event_text(event, FIELD_index).data ? event_int(event, FIELD_index, 0, UINT16_MAX, UINT16_MAX) : 1;
    if (!fold_has_room(fold, LIMIT_RANKS, (size_t)rank))
        return;
    struct block block = read_block(fold, event, index);
    if (stream->echo == ECHO_YES && event->line->indented && stream->indented && !stream->echo_indented)
        fold_end_pass(fold); /* real blocks again, from a launch with no banner */
    if (stream->echo != ECHO_YES && rank == 0 && begins_echo(fold, &block, event->line->indented)) {
        bool after_gap = stream->gap.open;
        fold_settle_gap(fold, (struct slice){0}, true);
        fold_end_pass(fold);
        stream->gap.open = after_gap;
        stream->echo = ECHO_YES;
        stream->echo_indented = event->line->indented;
        stream->echo_cursor =
            (struct cursor){.prompt = after_gap ? fold_unknown_prompt(fold) : -1, .last_index = INT32_MAX};
        if (after_gap && stream->last_pass != NO_PASS)
            fold->passes.items[stream->last_pass].doubtful = true;
    }
    if (stream->echo == ECHO_YES || stream->echo == ECHO_EXPECTED) {
        if (rank == 0)
            take_echo(fold, block);
        return;
    }
    fold_rejoin_by_block(fold, rank, &block);
    bool unannounced = stream->pass == NO_PASS;
    int pass = fold_open_pass(fold, index == 0);
    if (pass == NO_PASS)
        return;
    rank = fold_claim_rank(fold, rank);
    pass = stream->pass;
    fold->passes.items[pass].doubtful |= unannounced;
    if (!fold->run->passes.items[pass].info.latent_fps && event_is(event, FIELD_state, "latent"))
        fold_edit_pass(fold, pass)->latent_fps = true;
    stream->progressed = true;
    stream->indented |= rank == 0 && event->line->indented;
    block.prompt = advance(fold_cursor(fold, rank), index);
    fold_add_block(fold, pass, rank, (int)fold->stream_number, block);
}
