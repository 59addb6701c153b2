#include "tui/views/ranks_time.h"

#include <math.h>

#include "tui/widgets/plot.h"

#define LABEL_WIDTH 5

/* The glyphs differ too, for themes without colour. */
static const struct {
    unsigned style;
    uint32_t glyph;
    const char *key;
} looks[] = {{ROLE_DIT, L'▆', "▆"}, {ROLE_VAE, L'▅', "▅"}, {ROLE_TENSOR, L'▃', "▃"}};

static const struct rank_samples *samples_of(const struct roster *roster, int rank)
{
    return roster->members[rank].stats ? roster->members[rank].stats->waiting.samples : NULL;
}

/* The lines that the selected rank works at the most. */
static stack_frames hottest_work(const struct rank_stats *stats)
{
    stack_frames frames = samples_hottest(stats->waiting.samples);
    for (size_t at = frames.count; at--;)
        if (waiting_counts_frame(&stats->waiting, &frames.items[at]))
            vec_remove(&frames, at);
    frames.count = MIN_OF(frames.count, COUNT_OF(looks));
    return frames;
}

static void fill_to(struct canvas *canvas, struct rect bar, double *from, double percent, unsigned style,
                    uint32_t glyph)
{
    int start = (int)lround(*from / 100 * bar.width);
    *from = fmin(*from + percent, 100);
    canvas_fill(canvas, (struct rect){bar.x + start, bar.y, (int)lround(*from / 100 * bar.width) - start, 1}, style,
                glyph);
}

static void draw_bar(const struct rank_waiting *waiting, const stack_frames *work, struct canvas *canvas,
                     struct rect bar)
{
    double done = 0;
    for (size_t at = 0; at < work->count; at++)
        fill_to(canvas, bar, &done, samples_own_percent(waiting->samples, &work->items[at]), looks[at].style,
                looks[at].glyph);
    fill_to(canvas, bar, &done, fmax(100 - waiting->percent - done, 0), ROLE_DIM, L'▁');
    fill_to(canvas, bar, &done, 100, ROLE_WARN, L'┈');
}

void ranks_time_draw(const struct roster *roster, int selected, struct canvas *canvas, struct rect area)
{
    int model = selected != NO_RANK && samples_of(roster, selected) ? selected : 0;
    while (model < roster->count && !samples_of(roster, model))
        model++;
    if (area.height < 3 || model == roster->count)
        return;
    stack_frames work = hottest_work(roster->members[model].stats);
    struct rect inside = canvas_box(canvas, area, "Where each rank's time goes");
    int first = MAX_OF(MIN_OF(selected - inside.height / 2, roster->count - inside.height), 0);
    for (int rank = first; rank < MIN_OF(first + inside.height, roster->count); rank++) {
        const struct condition_look *look = &condition_looks[roster->members[rank].shown];
        bool grave = roster->members[rank].shown >= CONDITION_STRAGGLER;
        struct rect row = rect_row(inside, rank - first);
        canvas_printf(canvas, rect_take_left(&row, LABEL_WIDTH), ALIGN_LEFT, grave ? look->style : ROLE_DIM, "r%d%s",
                      rank, grave ? look->mark : "");
        if (samples_of(roster, rank))
            draw_bar(&roster->members[rank].stats->waiting, &work, canvas, row);
    }
    struct rect edge = rect_row(rect_inset(area, 1, 0), area.height - 1);
    plot_note(canvas, &edge, ROLE_WARN, "┈ waiting");
    for (size_t at = 0; at < work.count; at++)
        canvas_add(canvas, &edge, looks[at].style, " %s %s ", looks[at].key, work.items[at].function);
    canvas_add(canvas, &edge, ROLE_DIM, " ▁ other ");
    vec_free(&work);
}
