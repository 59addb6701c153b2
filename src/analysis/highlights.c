#include "analysis/highlights.h"

#include <math.h>

enum showing { SHOW_ALWAYS, SHOW_JUDGED, SHOW_IF_MOVED, SHOW_NEVER };

/* A figure that is not listed is always shown, with no verdict. */
static const struct {
    const char *key;
    enum showing showing;
    struct block_figure noise; /* whose noise a judged one has */
} kinds[] = {
    {"fps", SHOW_JUDGED, {MEASURE_FPS, EVERY_STEADY_BLOCK}},
    {"block_1_fps", SHOW_JUDGED, {MEASURE_FPS, 1}},
    {"dit_ms", SHOW_JUDGED, {MEASURE_DIT_MS, EVERY_STEADY_BLOCK}},
    {"vae_ms", SHOW_JUDGED, {MEASURE_VAE_MS, EVERY_STEADY_BLOCK}},
    {"mfu_steady_percent", SHOW_JUDGED, {MEASURE_FPS, EVERY_STEADY_BLOCK}},
    {"t5_ms", SHOW_IF_MOVED},
    {"compile_seconds", SHOW_IF_MOVED},
    {"p5_fps", SHOW_NEVER},
    {"p95_fps", SHOW_NEVER},
    {"dit_fps", SHOW_NEVER},
    {"mfu_avg_percent", SHOW_NEVER},
};

static bool has_moved(const struct diff_row *row, bool seconds)
{
    double base = isnan(row->base) ? 0 : row->base, new = isnan(row->new) ? 0 : row->new;
    return fabs(new - base) >= MAX_OF(fabs(base) * HIGHLIGHT_PERCENT / 100, seconds ? HIGHLIGHT_SECONDS : 0) &&
           new != base;
}

static enum verdict judge(const struct diff *diff, const struct run *base, const struct run *new,
                          const struct diff_row *row, struct block_figure figure)
{
    if (text_equal(row->key, "fps"))
        return diff->fps.verdict;
    if (isnan(row->change_percent) || diff->base_pass == NO_PASS || diff->new_pass == NO_PASS)
        return VERDICT_UNKNOWN;
    struct measured before = {row->base, prompt_noise_of_figure(&base->passes.items[diff->base_pass], figure), 1};
    struct measured after = {row->new, prompt_noise_of_figure(&new->passes.items[diff->new_pass], figure), 1};
    return noise_judge(before, after, row->better > 0 ? BETTER_HIGHER : BETTER_LOWER, diff->fps.repeats,
                       NOISE_FALSE_ALARMS)
        .verdict;
}

bool highlight_is_real(const struct highlight *highlight)
{
    return highlight->verdict == VERDICT_FASTER || highlight->verdict == VERDICT_SLOWER;
}

struct highlights highlights_of(const struct diff *diff, const struct run *base, const struct run *new)
{
    struct highlights made = {0};
    vec_each (row, &diff->figures) {
        struct highlight figure = {*row};
        size_t kind = 0;
        while (kind < COUNT_OF(kinds) && !text_equal(kinds[kind].key, row->key))
            kind++;
        enum showing showing = kind < COUNT_OF(kinds) ? kinds[kind].showing : SHOW_ALWAYS;
        if (showing == SHOW_JUDGED)
            figure.verdict = judge(diff, base, new, row, kinds[kind].noise);
        bool one_sided = made.figures.count && !(isfinite(row->base) && isfinite(row->new)); /* it shows no change */
        if (!one_sided && showing != SHOW_NEVER &&
            (showing != SHOW_IF_MOVED || has_moved(row, text_ends(row->key, "_seconds"))))
            vec_push(&made.figures, figure);
        if (highlight_is_real(&figure))
            made.widest_percent = MAX_OF(made.widest_percent, fabs(row->change_percent));
    }
    const struct phase *open = run_is_over(new) ? NULL : vec_last(&new->phases);
    vec_each (row, &diff->phases) {
        struct highlight phase = {*row, .seconds = true};
        if (open && (isnan(row->new) || text_equal(row->label, open->label))) /* it is too soon to say */
            continue;
        if (row->base < 1) /* from next to nothing, any change is a huge share */
            phase.row.change_percent = NAN;
        if (has_moved(row, true))
            vec_push(&made.phases, phase);
        else
            made.quiet_phases++;
    }
    return made;
}

void highlights_free(struct highlights *highlights)
{
    vec_free(&highlights->figures);
    vec_free(&highlights->phases);
}
