#include "model/resources.h"

#include <math.h>

#include "base/text.h"
#include "model/run.h"

enum { RECENT_POINTS = RESOURCE_MAX_POINTS / 4, OLDER_POINTS = RESOURCE_MAX_POINTS / 2 };

bool share_is_corrected(const struct share *share)
{
    return share->name && text_ends(share->name, "_corrected");
}

bool share_is_total(const struct share *share)
{
    return text_equal(share->name, "total");
}

void resource_history_start(struct resource_history *history, size_t stream)
{
    *history = (struct resource_history){.stream = stream, .node_disk_free = NAN};
    for (int resource = 0; resource < RESOURCES; resource++)
        history->curves[resource].limit = NAN;
}

void resource_history_free(struct resource_history *history)
{
    for (struct curve *curve = history->curves; curve < history->curves + RESOURCES; curve++) {
        vec_each (breakdown, &curve->breakdowns)
            vec_free(&breakdown->shares);
        vec_free(&curve->breakdowns);
        vec_free(&curve->points);
    }
}

/* Leaves one point for each stretch of the older time. A stretch's length is a power of two, so that merging again
 * joins whole stretches, and they stay even. */
static void merge_older_points(struct curve *curve)
{
    struct usage *points = curve->points.items;
    size_t older = curve->points.count - RECENT_POINTS, kept = 1;
    nanos stretch = SECOND, start = points[0].time;
    while ((points[older - 1].time - start) / stretch > OLDER_POINTS)
        stretch *= 2;
    for (size_t at = 1; at < curve->points.count; at++) {
        struct usage point = points[at];
        if (at < older && kept > 1 && (point.time - start) / stretch == (points[kept - 1].time - start) / stretch) {
            kept--;
            point.low = fminf(point.low, points[kept].low);
            point.high = fmaxf(point.high, points[kept].high);
        }
        points[kept++] = point;
    }
    curve->points.count = kept;
}

void curve_add(struct curve *curve, moment when, nanos time, double value)
{
    if (isnan(value) || (curve->points.count && time < vec_last(&curve->points)->time))
        return;
    if (curve->points.count == RESOURCE_MAX_POINTS)
        merge_older_points(curve);
    vec_push(&curve->points, (struct usage){when, (float)value, (float)value, (float)value, time});
}

/* The one whose loss leaves the shortest gap for its age, and never the first, the newest or the one at the peak.
 * 0 if there is none. */
static size_t least_missed(const struct curve *curve)
{
    const struct breakdown *all = curve->breakdowns.items, *newest = vec_last(&curve->breakdowns);
    size_t peak = 0, found = 0;
    double least = INFINITY;
    for (size_t at = 0; at < curve->breakdowns.count; at++)
        peak = all[at].total >= all[peak].total ? at : peak;
    for (size_t at = 1; at + 1 < curve->breakdowns.count; at++) {
        double gap = (double)(all[at + 1].time - all[at - 1].time);
        double loss = gap / sqrt(fabs((double)(newest->time - all[at].time)) + 1);
        if (at != peak && loss < least) {
            least = loss;
            found = at;
        }
    }
    return found;
}

void curve_add_breakdown(struct curve *curve, struct breakdown breakdown)
{
    enum { OVERHEAD = 2 }; /* what a breakdown itself takes, in shares */
    size_t shares = 0;
    if (breakdown.shares.count)
        breakdown.shares.items = mem_resize(breakdown.shares.items, breakdown.shares.count, sizeof(struct share));
    breakdown.shares.capacity = breakdown.shares.count;
    vec_push(&curve->breakdowns, breakdown);
    vec_each (each, &curve->breakdowns)
        shares += each->shares.count + OVERHEAD;
    for (size_t at; shares > RESOURCE_MAX_SHARES && (at = least_missed(curve));) {
        shares -= curve->breakdowns.items[at].shares.count + OVERHEAD;
        vec_free(&curve->breakdowns.items[at].shares);
        vec_remove(&curve->breakdowns, at);
    }
}

struct curve curve_as_of(const struct curve *curve, moment when)
{
    struct curve past = *curve;
    past.points.count = RUN_COUNT_UNTIL(&curve->points, when);
    past.breakdowns.count = RUN_COUNT_UNTIL(&curve->breakdowns, when);
    return past;
}

double curve_last(const struct curve *curve)
{
    return curve->points.count ? vec_last(&curve->points)->value : NAN;
}

double curve_peak(const struct curve *curve)
{
    double peak = NAN;
    vec_each (point, &curve->points)
        peak = fmax(peak, point->high);
    return peak;
}

const struct breakdown *curve_breakdown_at(const struct curve *curve, nanos time)
{
    for (size_t count = curve->breakdowns.count; count; count--)
        if (curve->breakdowns.items[count - 1].time <= time)
            return &curve->breakdowns.items[count - 1];
    return NULL;
}
