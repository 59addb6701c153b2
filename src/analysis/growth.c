#include "analysis/growth.h"

#include <math.h>

enum { PARTS = 5 }; /* of a window; the lowest point of each must be above that of the one before */

#define SHORTEST (20 * SECOND)
#define LONGEST_LOADING (45 * MINUTE)
#define LEAST_STEP 0.3      /* of the mean rise from one part to the next: a plateau has less */
#define LEAST_LATE_RISE 0.6 /* of the early one: a curve that is levelling off has less */

enum need { NEEDS_NOTHING, NEEDS_WORK, NEEDS_NO_EXPLANATION };

/* Growth is believed if it meets one row. The shorter it has lasted, the more room it must have taken. */
static const struct {
    enum need need;
    nanos lasted;
    double taken; /* of the room that was left when it began */
    double level; /* of the limit */
} rules[] = {
    {NEEDS_WORK, SHORTEST, 0.4, 0},                /* more than a prompt's frames are likely to hold */
    {NEEDS_WORK, 30 * MINUTE, 0.1, 0},             /* a slow leak */
    {NEEDS_NO_EXPLANATION, 30 * SECOND, 0.4, 0.7}, /* a program whose log rftop cannot read */
    {NEEDS_NOTHING, SHORTEST, 0.4, 0.9},           /* even loading is about to fail */
    {NEEDS_NOTHING, LONGEST_LOADING, 0.5, 0},
    {NEEDS_NOTHING, 2 * HOUR, 0.1, 0}, /* from pass to pass */
};

/* The curve's points from some time on. */
struct window {
    nanos start, length;
    const struct usage *floors[PARTS]; /* each part's lowest point */
    double top, top_before;            /* in its last part, and at any time since `since` before its start */
};

static bool survey(const struct curve *curve, nanos since, struct window *window)
{
    vec_each (point, &curve->points) {
        if (point->time < window->start) {
            window->top_before = point->time >= since ? fmax(window->top_before, point->high) : 0;
            continue;
        }
        nanos part = MIN_OF((point->time - window->start) / (window->length / PARTS), PARTS - 1);
        if (!window->floors[part] || point->low < window->floors[part]->low)
            window->floors[part] = point;
        window->top = part == PARTS - 1 ? fmax(window->top, point->high) : 0;
    }
    for (int part = 0; part < PARTS; part++)
        if (!window->floors[part])
            return false;
    return true;
}

/* Floors are compared, since a sawtooth's stay level. One tooth does not rise far above the tops of earlier ones. */
static bool rises_steadily(const struct window *window)
{
    const struct usage *const *floors = window->floors;
    double rise = floors[PARTS - 1]->low - floors[0]->low, early = floors[PARTS / 2]->low - floors[0]->low;
    for (int part = 1; part < PARTS; part++)
        if (floors[part]->low - floors[part - 1]->low <= LEAST_STEP * rise / (PARTS - 1))
            return false;
    return rise > 0 && rise - early >= LEAST_LATE_RISE * early && window->top > window->top_before + rise / 2;
}

static bool is_believed(const struct window *window, struct growth_setting setting, double now)
{
    double first = window->floors[0]->low,
           rise = (window->floors[PARTS - 1]->low - first) * (double)PARTS / (PARTS - 1);
    const bool met[] = {[NEEDS_NOTHING] = true,
                        [NEEDS_WORK] = setting.working_since && window->start >= setting.working_since,
                        [NEEDS_NO_EXPLANATION] = setting.unexplained};
    for (size_t at = 0; at < COUNT_OF(rules); at++)
        if (met[rules[at].need] && window->length >= rules[at].lasted &&
            rise >= rules[at].taken * (setting.limit - first) && now >= rules[at].level * setting.limit)
            return true;
    return false;
}

static bool try_window(const struct curve *curve, struct growth_setting setting, nanos length, struct growth *growth)
{
    const struct usage *newest = vec_last(&curve->points);
    struct window window = {.start = newest->time - length, .length = length};
    /* What compiling took before the work began says nothing of the work's own sawtooth. */
    bool before_work = window.start < setting.working_since;
    nanos since = before_work ? 0 : setting.working_since;
    if (length < (before_work ? LONGEST_LOADING : SHORTEST) || !survey(curve, since, &window) ||
        !rises_steadily(&window) || !is_believed(&window, setting, newest->value))
        return false;
    const struct usage *first = window.floors[0], *last = window.floors[PARTS - 1];
    growth->per_second = (last->low - first->low) / ((double)(last->time - first->time) / (double)SECOND);
    growth->seconds = (double)length / (double)SECOND;
    growth->seconds_left = fmax(setting.limit - window.top, 0) / growth->per_second;
    return true;
}

bool growth_find(const struct curve *curve, struct growth_setting setting, struct growth *growth)
{
    if (!curve->points.count || !(setting.limit > 0))
        return false;
    nanos now = vec_last(&curve->points)->time, whole = now - curve->points.items[0].time;
    if (setting.working_since && try_window(curve, setting, MIN_OF(now - setting.working_since, whole), growth))
        return true;
    for (nanos length = whole; length >= SHORTEST; length -= length / 5)
        if (try_window(curve, setting, length, growth))
            return true;
    return false;
}
