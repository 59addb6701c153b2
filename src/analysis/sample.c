#include "analysis/sample.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/mem.h"

/* Far more than chance ever needs. Past it the input was made to defeat the pivots, and is sorted instead. */
#define MOST_ROUNDS 100
/* Beyond this many degrees of freedom, t hardly narrows. */
#define MOST_FREEDOM 120

uint64_t sample_bits(uint64_t *seed)
{
    return *seed = *seed * 6364136223846793005U + 1442695040888963407U;
}

size_t sample_draw(uint64_t *seed, size_t count)
{
    return (size_t)((sample_bits(seed) >> 32) * count >> 32);
}

/* Moves the values below `limit` to the front and counts them. It has no branch to mispredict. */
static size_t partition(double *values, size_t count, double limit)
{
    size_t below = 0;
    for (size_t at = 0; at < count; at++) {
        double value = values[at];
        values[at] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

static double choose_pivot(const double *values, size_t count, uint64_t *seed)
{
    double a = values[sample_draw(seed, count)], b = values[sample_draw(seed, count)];
    double c = values[sample_draw(seed, count)], low = MIN_OF(a, b), high = MAX_OF(a, b);
    return c < low ? low : MIN_OF(c, high);
}

static int compare_values(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Leaves at `wanted` the value that a sort would put there, and nothing smaller after it. */
static void select_value(double *values, size_t count, size_t wanted)
{
    uint64_t seed = count;
    for (int round = 0; count > 1; round++) {
        if (round == MOST_ROUNDS) {
            qsort(values, count, sizeof *values, compare_values);
            return;
        }
        double pivot = choose_pivot(values, count, &seed);
        size_t split = partition(values, count, pivot);
        if (split == 0) { /* the pivot is the least value: set all its equals aside, of which there are often many */
            split = partition(values, count, nextafter(pivot, INFINITY));
            if (wanted < split)
                return;
        }
        if (wanted < split) {
            count = split;
        } else {
            values += split;
            count -= split;
            wanted -= split;
        }
    }
}

double sample_quantile(double *values, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    double place = fraction * (double)(count - 1);
    size_t lower = (size_t)place;
    double weight = place - (double)lower, next = INFINITY;
    select_value(values, count, lower);
    if (weight == 0)
        return values[lower];
    for (size_t at = lower + 1; at < count; at++)
        next = MIN_OF(next, values[at]);
    return next == values[lower] ? next : values[lower] * (1 - weight) + next * weight;
}

double sample_median(double *values, size_t count)
{
    return sample_quantile(values, count, 0.5);
}

/* The chance that t lies within sqrt(freedom) * tan(angle) of 0: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double student_within(double angle, size_t freedom)
{
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / acos(0) : sin(angle) * sum;
}

double student_limit(double chance, size_t freedom)
{
    /* A trend asks the same few questions thousands of times. */
    static struct {
        double chance, limit;
    } known[MOST_FREEDOM + 1];
    freedom = MIN_OF(freedom, MOST_FREEDOM);
    if (known[freedom].chance != chance) {
        double low = 0, high = acos(0);
        for (int step = 0; step < 50; step++)
            *(1 - student_within((low + high) / 2, freedom) > chance ? &low : &high) = (low + high) / 2;
        known[freedom].chance = chance;
        known[freedom].limit = sqrt((double)freedom) * tan(high);
    }
    return known[freedom].limit;
}

double percent_change(double base, double now)
{
    return base != 0 ? (now - base) / base * 100 : NAN;
}
