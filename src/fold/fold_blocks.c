/* Prompts and blocks: which prompt a block belongs to, and counting each block once however often it is seen. */
#include <math.h>

#include "fold/fold_state.h"

enum {
    SEVERAL_FEEDERS = -1,
    ECHO_FEEDER = -2,
    LOOK_BACK = 4096,       /* how far a block is looked for when it cannot be found by its place */
    UNKNOWN_SPAN = 1 << 22, /* prompt numbers set aside for each stretch whose real ones are unknown */
    UNKNOWN_SPANS = 500,
    MAX_PROMPT = 1 << 30,
};

static int unknown_prompt(struct fold *fold)
{
    return -UNKNOWN_SPAN * (UNKNOWN_SPANS + 1 - fold->unknown_prompts++ % UNKNOWN_SPANS);
}

static struct cursor *cursor_of(struct fold *fold, int rank)
{
    struct fold_stream *stream = fold->stream;
    while (stream->cursors.count <= (size_t)rank)
        vec_push(&stream->cursors, (struct cursor){0});
    struct cursor *cursor = &stream->cursors.items[rank];
    if (!cursor->used)
        *cursor = (struct cursor){
            .used = true, .prompt = stream->lost ? unknown_prompt(fold) : -1, .last_index = INT32_MAX, .announced = -1};
    return cursor;
}

void fold_lose_place(struct fold *fold)
{
    struct fold_stream *stream = fold->stream;
    stream->lost = true;
    vec_each (cursor, &stream->cursors)
        *cursor = (struct cursor){cursor->used, false, unknown_prompt(fold), INT32_MAX, cursor->announced};
    if (stream->pass != NO_PASS)
        fold->passes.items[stream->pass].doubtful = true;
}

int fold_begin_prompt(struct fold *fold, int rank, int prompt)
{
    if (rank == 0 && prompt >= 0 && fold->stream->pass != NO_PASS) {
        /* Prompt numbers only rise within a launch. */
        const struct cursor *cursor = cursor_of(fold, 0);
        if (prompt < cursor->announced || (prompt == cursor->announced && !cursor->fresh))
            fold_end_pass(fold);
    }
    if (fold_open_pass(fold, prompt <= 0) == NO_PASS)
        return -1;
    struct cursor *cursor = cursor_of(fold, rank);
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

static bool same_values(const struct block *a, const struct block *b)
{
    return a->index == b->index && a->dit_ms.code == b->dit_ms.code && a->vae_ms.code == b->vae_ms.code &&
           a->fps.code == b->fps.code;
}

static int64_t place_of(const struct block *block)
{
    return (int64_t)block->prompt * 65536 + block->index;
}

static int compare_places(const void *a, const void *b)
{
    return (place_of(a) > place_of(b)) - (place_of(a) < place_of(b));
}

static bool holds(const struct series *series, const struct series_state *state, const struct block *block,
                  bool by_value)
{
    size_t count = series->blocks.count;
    if (!by_value && !state->disordered)
        return count && bsearch(block, series->blocks.items, count, sizeof *block, compare_places);
    for (size_t back = 1; back <= MIN_OF(count, LOOK_BACK); back++) {
        const struct block *other = &series->blocks.items[count - back];
        if (by_value ? same_values(other, block) : place_of(other) == place_of(block))
            return true;
    }
    return false;
}

/* Where the rank's series is in the pass, after making it if need be. */
static size_t series_index(struct fold *fold, int pass_number, int rank, int feeder)
{
    struct pass *pass = &fold->run->passes.items[pass_number];
    struct pass_state *state = &fold->passes.items[pass_number];
    const struct series *found = pass_series(pass, rank);
    if (found)
        return (size_t)(found - pass->series.items);
    size_t at = pass->series.count;
    vec_push(&pass->series, (struct series){0});
    vec_push(&state->series, (struct series_state){0});
    for (; at && pass->series.items[at - 1].rank > rank; at--) {
        pass->series.items[at] = pass->series.items[at - 1];
        state->series.items[at] = state->series.items[at - 1];
    }
    pass->series.items[at] = (struct series){.rank = rank};
    state->series.items[at] = (struct series_state){.feeder = feeder};
    if (rank > 0 && rank >= pass->info.ranks) {
        struct pass_info *info = fold_edit_pass(fold, pass_number);
        info->ranks = rank + 1;
        info->tp = info->sp = 0;
    }
    return at;
}

static void count_in_medians(struct series_state *state, const struct pass *pass, const struct block *block)
{
    if (!block_is_steady(pass, block))
        return;
    running_median_add(&state->medians[MEASURE_DIT_MS], block->dit_ms);
    running_median_add(&state->medians[MEASURE_VAE_MS], block->vae_ms);
    running_median_add(&state->medians[MEASURE_FPS], block->fps);
}

static void note_medians(struct series *series, const struct series_state *state)
{
    for (int measure = 0; measure < PRINTED_MEASURES; measure++) {
        struct middle middle = running_median_middle(&state->medians[measure]);
        const struct median_change *last = vec_last(&series->medians[measure]);
        if (!last || last->middle.low.code != middle.low.code || last->middle.high.code != middle.high.code)
            vec_push(&series->medians[measure], (struct median_change){(uint32_t)series->blocks.count, middle});
    }
}

void fold_rest_pass(struct fold *fold, int pass)
{
    vec_each (state, &fold->passes.items[pass].series)
        if (!state->woken) {
            for (int measure = 0; measure < PRINTED_MEASURES; measure++)
                running_median_free(&state->medians[measure]);
            state->resting = true;
        }
}

static void add_block(struct fold *fold, int pass_number, int rank, int feeder, struct block block)
{
    if (!fold_has_room(fold, LIMIT_BLOCKS, fold->blocks))
        return;
    size_t at = series_index(fold, pass_number, rank, feeder);
    const struct pass *pass = &fold->run->passes.items[pass_number];
    struct series *series = &pass->series.items[at];
    struct series_state *state = &fold->passes.items[pass_number].series.items[at];
    if (state->feeder != feeder) {
        state->feeder = SEVERAL_FEEDERS;
        if (holds(series, state, &block, fold->passes.items[pass_number].doubtful))
            return;
    }
    const struct block *last = vec_last(&series->blocks);
    if (last && block.time < last->time) /* run_as_of looks only at the newest block of each series */
        vec_push(&fold->run->ticks, (struct tick){block.moment, fold->run->last_time});
    state->disordered |= last && place_of(last) >= place_of(&block);
    if (state->resting) {
        vec_each (earlier, &series->blocks)
            count_in_medians(state, pass, earlier);
        state->resting = false;
        state->woken = true;
    }
    count_in_medians(state, pass, &block);
    vec_push(&series->blocks, block);
    note_medians(series, state);
    fold->blocks++;
    fold->run->last_time = MAX_OF(fold->run->last_time, block.time);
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
    if (stream->last_pass == NO_PASS || (stream->pass != NO_PASS && (indented || block->index)))
        return false;
    const struct pass *pass = &fold->run->passes.items[stream->last_pass];
    const struct series *series = pass_series(pass, 0);
    bool dedented = stream->indented && !indented;
    if (!series)
        return false;
    bool repeats = same_values(&series->blocks.items[0], block);
    if (stream->pass != NO_PASS)
        return (dedented || pass->info.summarized) && (repeats || (dedented && pass->info.summarized));
    return dedented || (repeats && (stream->echo == ECHO_POSSIBLE || !indented));
}

/* The echo is the whole pass, so it can supply blocks that the log has lost. It has no rank labels, so it cannot when
 * several ranks printed. */
static void take_echo(struct fold *fold, struct block block)
{
    struct fold_stream *stream = fold->stream;
    if (stream->last_pass == NO_PASS || fold->run->passes.items[stream->last_pass].info.kind == PASS_WARMUP) {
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
        add_block(fold, stream->last_pass, 0, ECHO_FEEDER, block);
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
        fold_end_pass(fold);
        stream->echo = ECHO_YES;
        stream->echo_indented = event->line->indented;
        stream->echo_cursor = (struct cursor){.prompt = -1, .last_index = INT32_MAX};
    }
    if (stream->echo == ECHO_YES || stream->echo == ECHO_EXPECTED) {
        if (rank == 0)
            take_echo(fold, block);
        return;
    }
    bool unannounced = stream->pass == NO_PASS;
    int pass = fold_open_pass(fold, index == 0);
    if (pass == NO_PASS)
        return;
    fold->passes.items[pass].doubtful |= unannounced;
    if (!fold->run->passes.items[pass].info.latent_fps && event_is(event, FIELD_state, "latent"))
        fold_edit_pass(fold, pass)->latent_fps = true;
    stream->progressed = true;
    stream->indented |= rank == 0 && event->line->indented;
    block.prompt = advance(cursor_of(fold, rank), index);
    add_block(fold, pass, rank, (int)fold->stream_number, block);
}
