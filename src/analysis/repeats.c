#include "analysis/repeats.h"

#include <math.h>

/* A log does not show the Job's variables. Runs that are known only from logs, and whose standard deviation is more
 * than this share of their value, were most likely given different ones. */
#define MOST_UNVOUCHED_SPREAD 0.05

bool summary_is_result(const struct summary *summary)
{
    return summary && !summary_gate_obstacle(summary) && !summary->objective.partial &&
           isfinite(summary->objective.value);
}

static uint64_t measure_of(const struct summary *summary)
{
    return map_hash(slice_of(summary->objective.name));
}

/* 0 if too little is known to call any other run a repeat. */
static uint64_t identity_of(const struct summary *summary)
{
    uint64_t identity = measure_of(summary);
    vec_each (entry, &summary->setup.entries)
        if (entry->origin != SETUP_POD || !text_equal(entry->key, "node"))
            identity += (map_hash(slice_of(entry->key)) | 1) * map_hash(slice_of(entry->value));
    return summary->setup.has_manifest || setup_value(&summary->setup, "commit") ? identity : 0;
}

static uint64_t member_of(uint64_t identity, const struct summary *summary)
{
    return identity ^ map_hash((struct slice){(const char *)&summary->objective.value, sizeof(double)});
}

static const struct repeat_group *find_group(const struct repeats *repeats, uint64_t identity)
{
    const struct map_entry *found = map_find(&repeats->places, (struct slice){(char *)&identity, sizeof identity});
    return found ? &repeats->groups.items[found->value] : NULL;
}

/* `sign` is 1 to add, and -1 to take away. */
static void count_value(struct repeat_group *group, double value, int sign)
{
    group->count += (size_t)sign;
    group->sum += sign * log(value);
    group->squares += sign * log(value) * log(value);
}

static void count_group(struct repeat_spread *spread, const struct repeat_group *group, int sign)
{
    if (!group || group->count < 2)
        return;
    double count = (double)group->count, squares = MAX_OF(group->squares - group->sum * group->sum / count, 0);
    if (!group->has_manifest && sqrt(squares / (count - 1)) > MOST_UNVOUCHED_SPREAD)
        return;
    spread->squares += sign * squares;
    spread->runs += (size_t)sign * group->count;
    spread->setups += (size_t)sign;
}

static void count_run(struct repeats *repeats, const struct summary *summary, int sign)
{
    uint64_t identity = summary_is_result(summary) && summary->objective.value > 0 ? identity_of(summary) : 0;
    if (!identity)
        return;
    size_t place =
        map_insert(&repeats->places, (struct slice){(char *)&identity, sizeof identity}, repeats->groups.count)->value;
    if (place == repeats->groups.count)
        vec_push(&repeats->groups, (struct repeat_group){measure_of(summary), summary->setup.has_manifest});
    struct repeat_group *group = &repeats->groups.items[place];
    count_group(&repeats->all, group, -1);
    count_value(group, summary->objective.value, sign);
    count_group(&repeats->all, group, 1);
    if (sign > 0)
        vec_push(&repeats->members, member_of(identity, summary));
}

void repeats_add(struct repeats *repeats, const struct summary *summary)
{
    count_run(repeats, summary, 1);
}

void repeats_remove(struct repeats *repeats, const struct summary *summary)
{
    count_run(repeats, summary, -1);
}

void repeats_free(struct repeats *repeats)
{
    vec_free(&repeats->groups);
    vec_free(&repeats->members);
    map_free(&repeats->places);
    repeats->all = (struct repeat_spread){0};
}

struct run_noise repeat_spread_noise(struct repeat_spread spread)
{
    size_t freedom = spread.runs - spread.setups;
    return (struct run_noise){freedom ? MAX_OF(spread.squares, 0) / (double)freedom : 0, spread.runs, spread.setups};
}

static bool has_member(const struct repeats *repeats, uint64_t wanted)
{
    vec_each (member, &repeats->members)
        if (*member == wanted)
            return true;
    return false;
}

struct run_noise repeats_noise(const struct repeats *repeats, const struct summary *base, const struct summary *new)
{
    if (!repeats || !objective_comparable(&base->objective, &new->objective))
        return (struct run_noise){0};
    uint64_t identity = identity_of(new), measure = measure_of(new);
    const struct repeat_group *first = find_group(repeats, identity_of(base)), *second = find_group(repeats, identity);
    struct repeat_spread spread = {0};
    count_group(&spread, first, 1);
    count_group(&spread, first == second ? NULL : second, 1);
    /* A run that is far from its repeats would hide itself in the noise, so it is left out where enough remain. */
    if (second && has_member(repeats, member_of(identity, new))) {
        struct repeat_group others = *second;
        struct repeat_spread without = spread;
        count_value(&others, new->objective.value, -1);
        count_group(&without, second, -1);
        count_group(&without, &others, 1);
        spread = run_noise_known(repeat_spread_noise(without)) ? without : spread;
    }
    if (run_noise_known(repeat_spread_noise(spread)))
        return repeat_spread_noise(spread);
    vec_each (group, &repeats->groups)
        if (group != first && group != second && group->measure == measure)
            count_group(&spread, group, 1);
    struct run_noise noise = repeat_spread_noise(spread);
    noise.borrowed = true;
    return run_noise_known(noise) ? noise : (struct run_noise){0};
}

struct judged_change repeats_judge(const struct repeats *repeats, const struct summary *base, const struct summary *new)
{
    if (!objective_comparable(&base->objective, &new->objective))
        return (struct judged_change){base->objective.value, new->objective.value, NAN, NAN, NAN};
    return noise_judge((struct measured){base->objective.value, base->noise, 1},
                       (struct measured){new->objective.value, new->noise, 1}, new->objective.better,
                       repeats_noise(repeats, base, new), NOISE_FALSE_ALARMS);
}
