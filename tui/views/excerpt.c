#include "tui/views/excerpt.h"

#define MOST_OF_A_RANK 20000
#define MOST_OF_A_PASS 64000
#define MOST_POINTS 250000 /* of all metrics together */

#define KEEP_NEWEST(vec, most) \
    ((vec)->count > (most) ? (void)((vec)->items += (vec)->count - (most), (vec)->count = (most)) : (void)0)

static size_t most_blocks(const struct pass *pass)
{
    return MIN_OF(MOST_OF_A_RANK, MOST_OF_A_PASS / MAX_OF(pass->series.count, 1));
}

static bool too_long(const struct pass *pass)
{
    vec_each (series, &pass->series)
        if (series->blocks.count > most_blocks(pass))
            return true;
    return false;
}

static void *copy_of(const void *items, size_t count, size_t size)
{
    return memcpy(mem_resize(NULL, count, size), items, count * size);
}

static void cut_pass(struct pass *pass)
{
    pass->series.items = copy_of(pass->series.items, pass->series.count, sizeof *pass->series.items);
    vec_each (series, &pass->series) {
        size_t count = series->blocks.count;
        KEEP_NEWEST(&series->blocks, most_blocks(pass));
        series->left_out = (uint32_t)(count - series->blocks.count);
    }
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        KEEP_NEWEST(&pass->stages[kind], MOST_OF_A_RANK);
}

static void cut_metrics(struct excerpt *excerpt)
{
    struct run *run = &excerpt->run;
    size_t points = 0, long_ones = 0;
    vec_each (metric, &run->metrics) {
        points += metric->points.count;
        long_ones += metric->points.count > MOST_POINTS / run->metrics.count;
    }
    if (points <= MOST_POINTS || !long_ones)
        return;
    run->metrics.items = copy_of(run->metrics.items, run->metrics.count, sizeof *run->metrics.items);
    vec_push(&excerpt->copies, run->metrics.items);
    vec_each (metric, &run->metrics) {
        excerpt->points_cut = excerpt->points_cut || metric->points.count > MOST_POINTS / long_ones;
        KEEP_NEWEST(&metric->points, MOST_POINTS / long_ones);
    }
}

struct excerpt excerpt_of(const struct run *run)
{
    struct excerpt excerpt = {.run = *run};
    for (size_t i = 0; i < run->passes.count; i++) {
        if (too_long(&run->passes.items[i])) {
            if (!excerpt.copies.count) {
                excerpt.run.passes.items = copy_of(run->passes.items, run->passes.count, sizeof *run->passes.items);
                vec_push(&excerpt.copies, excerpt.run.passes.items);
            }
            cut_pass(&excerpt.run.passes.items[i]);
            vec_push(&excerpt.copies, excerpt.run.passes.items[i].series.items);
            excerpt.cut = true;
        }
        vec_each (series, &excerpt.run.passes.items[i].series)
            excerpt.blocks += series->blocks.count;
    }
    cut_metrics(&excerpt);
    return excerpt;
}

void excerpt_free(struct excerpt *excerpt)
{
    vec_each (copy, &excerpt->copies)
        free(*copy);
    vec_free(&excerpt->copies);
}
