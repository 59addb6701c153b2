#include "tui/views/track.h"

#include <math.h>
#include <stdio.h>

#include "analysis/progress.h"
#include "tui/widgets/plot.h"

#define MOST_CELLS 131072 /* slots times ranks */
#define USUAL_SLOTS 256   /* more would make a solid wall of the plot */
#define USUAL_PROMPT_BLOCKS 7
#define SEARCH_MARGIN 256 /* blocks that arrived out of order are looked for this far from their place */
#define TICK_SPACING 9

/* Only room on an axis is at stake, so a guess will do until the first prompt has ended. */
static size_t expected_blocks(const struct view_data *data, const struct pass_figures *figures, size_t count)
{
    const struct pass *pass = &data->run->passes.items[figures->pass];
    if (!pass_is_open(data->run, pass))
        return count;
    size_t phases = data->run->phases.count, each = figures->stats.blocks_per_prompt;
    double prompts = phases && data->run->phases.items[phases - 1].pass == figures->pass
                         ? phase_progress(data->run, phases - 1, 0).total
                         : NAN;
    if (figures->stats.prompts < 2 && each > USUAL_PROMPT_BLOCKS)
        return 0;
    each = figures->stats.prompts < 2 ? USUAL_PROMPT_BLOCKS : each;
    return prompts > 0 && prompts * (double)each <= RUN_MAX_BLOCKS ? (size_t)prompts * each : 0;
}

void track_place(struct plot_window *window, const struct view_data *data, const struct pass_figures *figures,
                 const struct series *series)
{
    size_t ranks = MAX_OF(data->run->passes.items[figures->pass].series.count, 1), count = series->blocks.count;
    window->usual_slots = USUAL_SLOTS;
    plot_window_place(window, count, expected_blocks(data, figures, count),
                      MIN_OF(PLOT_MOST_SLOTS, MOST_CELLS / ranks));
}

static int64_t key_of(const struct block *block)
{
    return (int64_t)block->prompt * (UINT16_MAX + 1) + block->index;
}

static int compare_keys(const void *a, const void *b)
{
    const struct track_key *first = a, *second = b;
    return (first->key > second->key) - (first->key < second->key);
}

struct track track_open(const struct pass *pass, const struct series *series, const struct plot_window *window)
{
    struct track track = {pass, series, window->first, window->slots};
    track.count = MIN_OF(track.slots, series->blocks.count - MIN_OF(track.first, series->blocks.count));
    track.blocks = mem_array(track.slots, sizeof *track.blocks);
    track.keys = mem_array(track.slots, sizeof *track.keys);
    for (size_t slot = 0; slot < track.count; slot++)
        track.keys[slot] = (struct track_key){key_of(&series->blocks.items[track.first + slot]), slot};
    qsort(track.keys, track.count, sizeof *track.keys, compare_keys);
    /* A block that filled a hole goes in its place, unless some prompt's place is unknown. */
    bool numbered = track.keys[0].key >= 0;
    for (size_t i = 0; i < track.count; i++) {
        track.blocks[i] = &series->blocks.items[track.first + (numbered ? track.keys[i].slot : i)];
        track.keys[i].slot = numbered ? i : track.keys[i].slot;
    }
    return track;
}

void track_close(struct track *track)
{
    free(track->blocks);
    free(track->keys);
}

static size_t first_from(const struct series *series, int64_t key)
{
    size_t low = 0, high = series->blocks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (key_of(&series->blocks.items[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void track_align(const struct track *track, const struct series *other, bool ahead, const struct block **out)
{
    memset(out, 0, track->slots * sizeof *out);
    size_t start = first_from(other, track->keys[0].key), next = 0;
    size_t end = MIN_OF(start + 2 * track->count + SEARCH_MARGIN, other->blocks.count);
    for (size_t i = start - MIN_OF(start, SEARCH_MARGIN); i < end; i++) {
        struct track_key wanted = {key_of(&other->blocks.items[i])};
        const struct track_key *found = next < track->count && track->keys[next].key == wanted.key
                                            ? &track->keys[next]
                                            : bsearch(&wanted, track->keys, track->count, sizeof wanted, compare_keys);
        if (found) {
            out[found->slot] = &other->blocks.items[i];
            next = (size_t)(found - track->keys) + 1;
        }
    }
    for (size_t slot = track->count; ahead && slot && slot < track->slots && out[slot - 1]; slot++)
        out[slot] = out[slot - 1] == vec_last(&other->blocks) ? NULL : out[slot - 1] + 1;
}

static size_t longest_prompt(const struct track *track)
{
    size_t longest = USUAL_PROMPT_BLOCKS;
    for (size_t slot = 0; slot < track->count; slot++)
        longest = MAX_OF(longest, track->blocks[slot]->index + (size_t)1);
    return longest;
}

struct units_text track_prompt_text(const struct block *block)
{
    return block->prompt < 0 ? (struct units_text){"?"} : units_number(block->prompt, 0);
}

void track_draw_prompts(const struct track *track, struct canvas *canvas, struct rect edge)
{
    struct rect rest = edge;
    long every = plot_round_count((double)(TICK_SPACING * track->slots) / (double)longest_prompt(track) /
                                  MAX_OF(edge.width, 1) / 1.5);
    for (size_t slot = 0; slot < track->count; slot++) {
        const struct block *block = track->blocks[slot];
        if (slot && (block->prompt == track->blocks[slot - 1]->prompt || block->prompt < 0 || block->prompt % every))
            continue;
        char label[48];
        int length = snprintf(label, sizeof label, "%s%s", slot ? "" : "prompt ", track_prompt_text(block).text);
        if (!slot && block->index)
            snprintf(label + length, sizeof label - (size_t)length, " block %d", block->index);
        plot_tick(canvas, &rest, edge.x + plot_column(slot, track->slots, edge.width), label);
    }
}
