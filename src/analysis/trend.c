#include "analysis/trend.h"

#include <math.h>

static void choose_points(struct trend *trend, const struct summary *const *runs, size_t count)
{
    for (size_t at = 0; at < count && !*trend->objective.name; at++)
        if (summary_is_result(runs[at]))
            trend->objective = runs[at]->objective;
    double sign = trend->objective.better == BETTER_HIGHER ? 1 : -1;
    for (size_t at = count; at-- > 0;) {
        if (!summary_is_result(runs[at]) || !objective_comparable(&trend->objective, &runs[at]->objective))
            continue;
        double value = runs[at]->objective.value;
        if (trend->best == TREND_NONE || sign * value > sign * trend->points.items[trend->best].value)
            trend->best = trend->points.count;
        vec_push(&trend->points, (struct trend_point){at, value});
    }
}

/* If the objective did change at a run, that is no noise, even within one set-up. So repeats before it and after it are
 * kept apart, unless too few are then left. */
static struct run_noise noise_around(struct repeat_spread before, struct repeat_spread after, struct repeat_spread all)
{
    struct run_noise apart = repeat_spread_noise(
        (struct repeat_spread){before.squares + after.squares, before.runs + after.runs, before.setups + after.setups});
    return run_noise_known(apart) ? apart : repeat_spread_noise(all);
}

static void find_change(struct trend *trend, const struct summary *const *runs)
{
    struct repeats before = {0}, after = {0};
    struct measured level = {0};
    vec_each (point, &trend->points)
        repeats_add(&after, runs[point->run]);
    struct repeat_spread all = after.all;
    /* Every run but the first is tried, and they share the one chance of a false alarm. */
    double chance = NOISE_FALSE_ALARMS / (double)MAX_OF(trend->points.count - 1, 1);
    for (size_t at = 0; at < trend->points.count && trend->changed == TREND_NONE; at++) {
        const struct summary *run = runs[trend->points.items[at].run];
        repeats_remove(&after, run);
        if (at) {
            trend->change = noise_judge(level, (struct measured){run->objective.value, run->noise, 1},
                                        trend->objective.better, noise_around(before.all, after.all, all), chance);
            trend->unjudged += trend->change.verdict == VERDICT_UNKNOWN;
            if (trend->change.verdict == VERDICT_FASTER || trend->change.verdict == VERDICT_SLOWER)
                trend->changed = at;
        }
        repeats_add(&before, run);
        level.value += (run->objective.value - level.value) / (double)++level.runs;
        level.noise = run->noise.prompts ? run->noise : level.noise;
    }
    repeats_free(&before);
    repeats_free(&after);
}

struct trend trend_of(const struct summary *const *runs, size_t count)
{
    struct trend trend = {.objective.value = NAN, .best = TREND_NONE, .changed = TREND_NONE};
    choose_points(&trend, runs, count);
    find_change(&trend, runs);
    if (trend.changed != TREND_NONE) {
        const struct trend_point *point = &trend.points.items[trend.changed];
        setup_compare(&runs[point[-1].run]->setup, &runs[point->run]->setup, &trend.differences, &trend.unseen);
    }
    return trend;
}

void trend_free(struct trend *trend)
{
    vec_free(&trend->points);
    setup_changes_free(&trend->differences);
    strings_free(&trend->unseen);
}
