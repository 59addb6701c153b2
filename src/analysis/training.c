#include "analysis/training.h"

#include <math.h>
#include <stdio.h>

#include "analysis/metrics.h"
#include "analysis/sample.h"
#include "base/map.h"

#define RECENT_STEPS 200
#define MOST_SAMPLED 16384 /* step times that a median rests on */

static double checkpoint_interval(const struct run *run, double *newest)
{
    double announced = NAN, before = NAN;
    *newest = NAN;
    vec_each (milestone, &run->training.milestones) {
        if (milestone->kind == MILESTONE_INTERVAL) {
            announced = milestone->step;
        } else if (milestone->kind == MILESTONE_CHECKPOINT && milestone->step != *newest) {
            before = *newest;
            *newest = milestone->step;
        }
    }
    if (*newest > before)
        return *newest - before;
    /* A lone checkpoint tells the interval only if the log has every step before it. */
    return announced > 0 ? announced : *newest > 1 && run->training.steps.items[0].number <= 1 ? *newest : NAN;
}

struct training_pace training_pace(const struct run *run)
{
    struct training_pace pace = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    const struct training_step *steps = run->training.steps.items, *last = vec_last(&run->training.steps);
    const struct metric *times = training_step_times(run);
    if (!last)
        return pace;
    pace.step = last->number;
    pace.total = last->total;
    size_t count = run->training.steps.count, timed = times ? times->points.count : 0;
    /* The first steps compile, so they count only while there is nothing else. */
    size_t first = MAX_OF(timed - MIN_OF(timed, RECENT_STEPS), MIN_OF(timed / 2, 2));
    double sum = 0, newest;
    for (size_t at = first; at < timed; at++)
        sum += times->points.items[at].value;
    pace.seconds_a_step = sum > 0 ? sum / (double)(timed - first) : NAN;
    for (size_t at = MAX_OF(count - MIN_OF(count, RECENT_STEPS), MIN_OF(count / 2, 2) + 1); at < count; at++)
        if (steps[at - 1].time && steps[at].time)
            pace.longest_seconds = fmax(pace.longest_seconds, (double)(steps[at].time - steps[at - 1].time) / SECOND);
    if (run_is_over(run))
        return pace;
    double interval = checkpoint_interval(run, &newest), from = isnan(newest) ? 0 : newest;
    double next = from + interval * fmax(ceil((pace.step - from) / interval), 1);
    pace.seconds_left = pace.total >= pace.step ? (pace.total - pace.step) * pace.seconds_a_step : NAN;
    pace.next_checkpoint = next > pace.total ? NAN : next;
    pace.seconds_to_checkpoint = (pace.next_checkpoint - pace.step) * pace.seconds_a_step;
    return pace;
}

bool training_reached_total(const struct run *run)
{
    const struct training_step *last = vec_last(&run->training.steps);
    return last && last->number >= last->total - (run->training.steps.items[0].number == 0 && !last->from_bar);
}

const struct metric *training_step_times(const struct run *run)
{
    return run_is_training(run) ? metrics_find(run, METRICS_STEPS, METRIC_STEP_TIME) : NULL;
}

double training_seconds_a_step(const struct run *run)
{
    const double burst = 0.01;
    const struct metric *times = training_step_times(run);
    if (!times)
        return NAN;
    size_t count = 0, stride = times->points.count / MOST_SAMPLED + 1;
    double *values = mem_array(times->points.count / stride + 1, sizeof *values), sum = 0;
    /* The offset within each stride moves, so that no rhythm of slow steps is always hit or always missed. */
    for (size_t at = 0; at < times->points.count; count++, at = count * stride + count % stride)
        sum += values[count] = times->points.items[at].value;
    double median = sample_median(values, count), mean = sum / (double)count;
    free(values);
    return !(mean > 0) ? NAN : median < burst && median < mean / 50 ? mean : median;
}

static bool is_curve(const struct metric *metric)
{
    return metric->points.count && !isnan(metric->points.items[0].step) && !text_equal(metric->group, METRICS_STEPS);
}

/* Beside its replicas' own, torchtitan prints their losses' sum, which moves whenever one dies or joins. */
static bool is_sum_of_replicas(const struct run *run, const struct metric *metric)
{
    if (!metric->device && !metric->ranked && text_equal(metric->name, "loss"))
        vec_each (other, &run->metrics)
            if (other->points.count && other->device && text_starts(other->device, "replica ") &&
                text_equal(other->name, "loss"))
                return true;
    return false;
}

/* By a few of its points, so that it costs a frame nothing. */
static bool looks_flat(const struct metric *metric)
{
    const struct point *points = metric->points.items;
    size_t count = metric->points.count;
    return points[0].value == points[count / 2].value && points[0].value == points[count - 1].value;
}

static bool has_finite_point(const struct metric *metric)
{
    for (size_t at = metric->points.count; at--;)
        if (isfinite(metric->points.items[at].value))
            return true;
    return false;
}

/* The higher, the sooner it is plotted. */
static int interest(const struct metric *metric, const struct metric *wished)
{
    if (metric == wished)
        return 7;
    if (metric_is_loss(metric) && !metric_is_score(metric))
        return 6;
    if (metric_is_score(metric))
        return 5;
    if (strstr(metric->name, "norm") && !strstr(metric->name, "avg"))
        return strstr(metric->name, "grad") ? 3 : 4;
    return looks_flat(metric) || text_equal(metric->name, "epoch") ? 0 : metric->better ? 2 : 1;
}

size_t training_curves(const struct run *run, const struct metric *curves[TRAINING_MOST_CURVES])
{
    const struct metric *wished = metrics_wished(run, NULL);
    size_t count = 0;
    for (int wanted = 7; wanted >= 0; wanted--)
        vec_each (metric, &run->metrics) {
            bool is_new = count < TRAINING_MOST_CURVES && is_curve(metric) && interest(metric, wished) == wanted;
            for (size_t at = 0; at < count && is_new; at++)
                is_new = !text_equal(curves[at]->name, metric->name);
            if (is_new && has_finite_point(metric) && (metric == wished || !is_sum_of_replicas(run, metric)))
                curves[count++] = metric;
        }
    return count;
}

static const struct metric *ranking_metric(const struct run *run, enum direction *better)
{
    const struct metric *curves[TRAINING_MOST_CURVES], *chosen = metrics_wished(run, better);
    if (chosen && is_curve(chosen) && *better)
        return chosen;
    chosen = NULL;
    for (size_t at = 0, count = training_curves(run, curves); at < count; at++)
        if (curves[at]->better &&
            (chosen ? metric_is_score(curves[at]) && !metric_is_score(chosen) : metric_has_level(curves[at])))
            chosen = curves[at];
    *better = chosen ? chosen->better : DIRECTION_UNKNOWN;
    return chosen;
}

static int compare_checkpoints(const void *left, const void *right)
{
    const struct checkpoint *a = left, *b = right;
    return a->step != b->step ? (a->step > b->step) - (a->step < b->step)
                              : (a->moment > b->moment) - (a->moment < b->moment);
}

struct checkpoints training_checkpoints(const struct run *run)
{
    struct checkpoints checkpoints = {0};
    enum direction better = DIRECTION_UNKNOWN;
    size_t count = 0;
    vec_each (milestone, &run->training.milestones)
        if (milestone->kind == MILESTONE_CHECKPOINT)
            vec_push(&checkpoints.all, (struct checkpoint){milestone->step, milestone->path, milestone->moment, NAN});
    vec_sort(&checkpoints.all, compare_checkpoints);
    vec_each (checkpoint, &checkpoints.all) {
        struct checkpoint *last = count ? &checkpoints.all.items[count - 1] : NULL;
        if (!last || last->step != checkpoint->step)
            checkpoints.all.items[count++] = *checkpoint;
        else if (checkpoint->path)
            last->path = checkpoint->path;
    }
    checkpoints.all.count = count;
    const struct metric *metric = checkpoints.ranking = count ? ranking_metric(run, &better) : NULL;
    const struct point *turned = metric ? training_turned_non_finite(run, metric) : NULL;
    vec_each (checkpoint, &checkpoints.all) {
        if (metric && !(turned && checkpoint->step >= turned->step))
            checkpoint->value =
                metric_level(metric, metric_points_until(metric, checkpoint->moment, checkpoint->step), NULL);
        double gain = checkpoints.best ? checkpoint->value - checkpoints.best->value : 0;
        if (isfinite(checkpoint->value) && (!checkpoints.best || (better == DIRECTION_HIGHER ? gain > 0 : gain < 0)))
            checkpoints.best = checkpoint;
    }
    return checkpoints;
}

/* A leap is a spike if it is far outside the series' usual scatter, and twice any that it made before without harm. */
static struct spike largest_spike(const struct metric *metric)
{
    enum { SETTLING = 20, MEMORY = 30, SCATTERS = 8 };
    const double least_leap = 0.25;
    struct spike spike = {metric};
    double level = NAN, scatter = 0, record = 0, largest = 0;
    size_t seen = 0;
    vec_each (point, &metric->points) {
        if (!isfinite(point->value))
            continue;
        double leap = level > 0 ? point->value / level - 1 : 0, weight = 1.0 / (double)MIN_OF(seen + 1, MEMORY);
        bool stands_out = seen >= SETTLING && leap > fmax(least_leap, 2 * record) &&
                          point->value > level + (double)SCATTERS * scatter;
        if (stands_out && (size_t)(point - metric->points.items) >= metric->points.count / 5 && leap > largest) {
            largest = leap;
            spike = (struct spike){metric, point, level};
        }
        record = stands_out || seen < SETTLING / 2 ? record : fmax(record, leap);
        scatter += seen ? (fabs(point->value - level) - scatter) * weight : 0;
        level = seen++ ? level + (point->value - level) * weight : point->value;
    }
    return spike;
}

spikes training_spikes(const struct run *run)
{
    spikes found = {0};
    vec_each (metric, &run->metrics) {
        bool watched = is_curve(metric) && metric_is_loss(metric) && !is_sum_of_replicas(run, metric);
        struct spike spike = watched ? largest_spike(metric) : (struct spike){0};
        if (spike.point)
            vec_push(&found, spike);
    }
    return found;
}

static bool has_finite_loss(const struct run *run)
{
    vec_each (metric, &run->metrics)
        if (is_curve(metric) && metric_is_loss(metric) && has_finite_point(metric))
            return true;
    return false;
}

const struct point *training_turned_non_finite(const struct run *run, const struct metric *metric)
{
    enum { HABIT_KNOWN = 3, LONG_ENOUGH = 20 };
    size_t finite = 0, stretch = 0, gap = 0, at = is_curve(metric) ? metric->points.count : 0;
    for (; at && !isfinite(metric->points.items[at - 1].value); at--)
        stretch++;
    /* A series is "nan" on the steps, or the ranks, that do not compute it. */
    for (; at && stretch >= 2 * gap + 2; at--) {
        bool is_finite = isfinite(metric->points.items[at - 1].value);
        finite += is_finite;
        gap = is_finite ? 0 : gap + 1;
    }
    bool turned =
        stretch >= 2 * gap + 2 && (finite ? finite >= HABIT_KNOWN || stretch >= LONG_ENOUGH
                                          : stretch >= LONG_ENOUGH && metric_is_loss(metric) && !has_finite_loss(run));
    return turned ? &metric->points.items[metric->points.count - stretch] : NULL;
}

bool training_has_diverged(const struct run *run)
{
    vec_each (metric, &run->metrics)
        if (training_turned_non_finite(run, metric))
            return true;
    return false;
}

static size_t count_skips(const struct run *run, const struct milestone **first, const struct milestone **last)
{
    size_t count = 0;
    vec_each (milestone, &run->training.milestones) {
        if (milestone->kind != MILESTONE_SKIP || (count && milestone->step == (*last)->step))
            continue;
        *first = count++ ? *first : milestone;
        *last = milestone;
    }
    return count;
}

size_t training_skipped_steps(const struct run *run)
{
    const struct milestone *first = NULL, *last = NULL;
    return count_skips(run, &first, &last);
}

static void point_at(warning_list *list, size_t count_before, moment when)
{
    if (list->count > count_before)
        list->items[count_before].moment = when;
}

static int compare_by_step(const void *left, const void *right)
{
    const struct spike *a = left, *b = right;
    if (a->point->step != b->point->step)
        return a->point->step < b->point->step ? -1 : 1;
    return (a->metric > b->metric) - (a->metric < b->metric);
}

/* Every rank has the trouble that one has, so only the first to show it gets a warning. */
static bool is_first_of_its_name(struct map *names, const struct metric *metric)
{
    size_t before = names->count;
    map_insert(names, slice_of(metric->name), 0);
    return names->count > before;
}

static struct units_text and_others(const spikes *troubles, const struct metric *metric)
{
    struct units_text words = {""};
    int others = -1;
    vec_each (trouble, troubles)
        others += text_equal(trouble->metric->name, metric->name);
    if (others)
        snprintf(words.text, sizeof words.text, " (and %d more series)", others);
    return words;
}

void training_add_warnings(warning_list *list, const struct run *run)
{
    const struct milestone *first = NULL, *last = NULL;
    size_t skips = count_skips(run, &first, &last), before = list->count;
    if (skips) {
        warnings_add(list, "non-finite", NO_PASS,
                     "%zu step%s skipped for a gradient that was not finite, the last at %s.", skips,
                     skips == 1 ? " was" : "s were", units_number(last->step, 0).text);
        point_at(list, before, first->moment);
    }
    struct map turned_names = {0}, leapt_names = {0};
    spikes turns = {0}, leaps = training_spikes(run);
    vec_each (metric, &run->metrics) {
        const struct point *turned = training_turned_non_finite(run, metric);
        if (turned)
            vec_push(&turns, (struct spike){metric, turned, NAN});
    }
    vec_sort(&turns, compare_by_step);
    vec_sort(&leaps, compare_by_step);
    vec_each (turn, &turns) {
        if (!is_first_of_its_name(&turned_names, turn->metric))
            continue;
        before = list->count;
        warnings_add(list, "non-finite", NO_PASS,
                     "%s has not been finite since step %.0f%s. Go back to a checkpoint before it.",
                     metric_label(turn->metric).text, turn->point->step, and_others(&turns, turn->metric).text);
        point_at(list, before, turn->point->moment);
    }
    vec_each (leap, &leaps) {
        if (!is_first_of_its_name(&leapt_names, leap->metric))
            continue;
        before = list->count;
        warnings_add(list, "late-spike", NO_PASS, "%s leapt to %s at step %.0f, from about %s%s.",
                     metric_label(leap->metric).text, metric_format(leap->metric, leap->point->value).text,
                     leap->point->step, metric_format(leap->metric, leap->usual).text,
                     and_others(&leaps, leap->metric).text);
        point_at(list, before, leap->point->moment);
    }
    map_free(&turned_names);
    map_free(&leapt_names);
    vec_free(&turns);
    vec_free(&leaps);
}
