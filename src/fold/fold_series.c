/* A pass's measurements: counting each block once however often it is seen, and keeping the running medians. */
#include "fold/fold_state.h"

enum {
    SEVERAL_FEEDERS = -1,
    LOOK_BACK = 4096, /* how far a block is looked for when it cannot be found by its place */
};

bool fold_same_values(const struct block *a, const struct block *b)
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
        if (by_value ? fold_same_values(other, block) : place_of(other) == place_of(block))
            return true;
    }
    return false;
}

bool fold_series_has_values(const struct series *series, const struct block *block)
{
    return holds(series, NULL, block, true);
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
    pass->series.items[at] = (struct series){.rank = rank, .pod = fold->stream->identity.pod};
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
            struct series *series =
                &fold->run->passes.items[pass].series.items[state - fold->passes.items[pass].series.items];
            for (int measure = 0; measure < PRINTED_MEASURES; measure++) {
                running_median_free(&state->medians[measure]);
                vec_trim(&series->medians[measure]);
            }
            vec_trim(&series->blocks);
            state->resting = true;
        }
}

void fold_add_block(struct fold *fold, int pass_number, int rank, int feeder, struct block block)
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
    if (last && block.moment < last->moment) /* it is being moved here from another pass */
        block.moment = last->moment;
    if (last && block.time < last->time) /* run_as_of looks only at the newest block of each series */
        vec_push(&fold->run->ticks, (struct tick){fold->run->now, fold->run->last_time});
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

bool fold_has_stage(const struct pass *pass, enum stage_kind kind, int prompt)
{
    enum { STAGES_BACK = 1024 };
    size_t count = pass->stages[kind].count;
    const struct stage *stages = pass->stages[kind].items;
    /* Where none is missing a prompt's stage is at its own number, and the next prompt's is not there yet. */
    if (prompt >= 0 && (size_t)prompt < count && stages[prompt].prompt == prompt)
        return true;
    if (count && stages[0].prompt == 0 && (size_t)stages[count - 1].prompt == count - 1 && (size_t)prompt >= count)
        return false;
    for (size_t back = 1; back <= MIN_OF(count, STAGES_BACK); back++)
        if (stages[count - back].prompt == prompt)
            return true;
    return false;
}

void fold_free_pass_state(struct pass_state *state)
{
    vec_each (series, &state->series)
        for (int measure = 0; measure < PRINTED_MEASURES; measure++)
            running_median_free(&series->medians[measure]);
    vec_free(&state->series);
    vec_free(&state->owners);
}
