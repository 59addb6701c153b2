#include "analysis/metrics.h"

#include <math.h>

#include "analysis/sample.h"

double metric_value(const struct metric *metric, size_t index, enum metric_reading reading)
{
    const struct point *point = &metric->points.items[index];
    if (reading == METRIC_AS_LOGGED || !metric->cumulative || index == 0)
        return point->value;
    bool restarted = point->value < point[-1].value || point->samples < point[-1].samples;
    return restarted ? point->value : point->value - point[-1].value;
}

struct metric_summary metric_summarize(const struct metric *metric, enum metric_reading reading)
{
    size_t points = metric->points.count, count = 0;
    struct metric_summary summary = {.points = points, .count = (double)points, .last = NAN, .min = NAN, .max = NAN};
    double *values = mem_array(points + 1, sizeof *values), sum = 0;
    for (size_t at = 0; at < points; at++) {
        summary.last = metric_value(metric, at, reading);
        if (!isfinite(summary.last))
            continue;
        sum += values[count++] = summary.last;
        summary.min = fmin(summary.min, summary.last);
        summary.max = fmax(summary.max, summary.last);
    }
    if (points && !isnan(metric->points.items[points - 1].samples))
        summary.count = metric->points.items[points - 1].samples;
    summary.not_finite = points - count;
    summary.mean = count ? sum / (double)count : NAN;
    summary.median = sample_median(values, count);
    summary.p5 = sample_quantile(values, count, 0.05);
    summary.p95 = sample_quantile(values, count, 0.95);
    summary.p99 = sample_quantile(values, count, 0.99);
    free(values);
    return summary;
}

static struct units_text format_with_unit(double value, const char *unit)
{
    struct units_text out = {"-"};
    bool whole = fabs(value) < 1e15 && (fabs(value) >= 1000 || value == floor(value));
    if (!isfinite(value))
        return out;
    int length = snprintf(out.text, sizeof out.text, whole ? "%.0f" : "%.4g", value);
    if (*unit && (size_t)length + 1 + strlen(unit) < sizeof out.text)
        snprintf(out.text + length, sizeof out.text - (size_t)length, " %s", unit);
    return out;
}

static struct units_text format_seconds(double seconds)
{
    double size = fabs(seconds);
    return size >= 1 || size == 0 ? format_with_unit(seconds, "s")
           : size >= 1e-3         ? format_with_unit(seconds * 1e3, "ms")
                                  : format_with_unit(seconds * 1e6, "us");
}

struct units_text metric_format(const struct metric *metric, double value)
{
    if (text_equal(metric->unit, "s"))
        return format_seconds(value);
    if (text_equal(metric->unit, "bytes") || text_equal(metric->unit, "B"))
        return units_bytes(value);
    return format_with_unit(value, metric->unit);
}

struct metric_label metric_label(const struct metric *metric)
{
    struct metric_label label;
    char rank[16] = "";
    if (metric->ranked)
        snprintf(rank, sizeof rank, " r%d", metric->rank);
    snprintf(label.text, sizeof label.text, "%s%s%s%s", metric->name, rank, metric->device ? " " : "",
             metric->device ? metric->device : "");
    return label;
}

const struct metric *metrics_find(const struct run *run, const char *group, const char *name)
{
    vec_each (metric, &run->metrics)
        if (metric->points.count && text_equal(metric->name, name) && (!group || text_equal(metric->group, group)))
            return metric;
    return NULL;
}

static double last_value(const struct metric *metric)
{
    return metric && metric->points.count ? metric->points.items[metric->points.count - 1].value : NAN;
}

double metrics_time_to_train(const struct run *run)
{
    return last_value(metrics_find(run, METRICS_MLLOG, "time_to_train"));
}

static void add_statistics(cJSON *entry, const struct metric_summary *summary)
{
    json_add_number(entry, "last", summary->last);
    json_add_number(entry, "min", summary->min);
    json_add_number(entry, "max", summary->max);
    json_add_number(entry, "mean", summary->mean);
    json_add_number(entry, "median", summary->median);
    json_add_number(entry, "p5", summary->p5);
    json_add_number(entry, "p95", summary->p95);
    json_add_number(entry, "p99", summary->p99);
}

static void add_details(cJSON *entry, const struct run *run, const struct metric *metric)
{
    cJSON *details = NULL;
    vec_each (detail, &run->metrics) {
        if (!text_equal(detail->of, metric->name) || !detail->points.count || !text_equal(detail->group, metric->group))
            continue;
        if (!details)
            details = cJSON_AddObjectToObject(entry, "details");
        size_t shared = text_starts(detail->name, metric->name) ? strlen(metric->name) : 0;
        json_add_number(details, detail->name + shared + (detail->name[shared] == ' '), last_value(detail));
    }
}

cJSON *metrics_json(const struct run *run)
{
    cJSON *array = cJSON_CreateArray();
    vec_each (metric, &run->metrics) {
        if (metric->of || !metric->points.count)
            continue;
        cJSON *entry = json_append_object(array);
        struct metric_summary summary = metric_summarize(metric, METRIC_AS_LOGGED);
        json_add_text(entry, "name", metric->name);
        json_add_text(entry, "unit", metric->unit);
        json_add_text(entry, "format", metric->group);
        json_add_text(entry, "pod", metric->pod);
        json_add_number(entry, "rank", metric->ranked ? (double)metric->rank : NAN);
        json_add_text(entry, "device", metric->device);
        json_add_text(entry, "better", metric->better ? direction_names[metric->better] : NULL);
        json_add_number(entry, "step", vec_last(&metric->points)->step);
        json_add_number(entry, "count", summary.count);
        json_add_number(entry, "points", (double)summary.points);
        json_add_number(entry, "not_finite", (double)summary.not_finite);
        cJSON_AddBoolToObject(entry, "cumulative", metric->cumulative);
        if (metric->cumulative) {
            /* The median of a running total says only how long the run was. */
            json_add_number(entry, "last", summary.last);
            summary = metric_summarize(metric, METRIC_PER_REPORT);
            add_statistics(cJSON_AddObjectToObject(entry, "per_report"), &summary);
        } else {
            add_statistics(entry, &summary);
        }
        add_details(entry, run, metric);
    }
    return array;
}

const struct metric *metrics_wished(const struct run *run, enum direction *better)
{
    vec_each (wish, &run->training.wishes) {
        const struct metric *found = NULL;
        vec_each (metric, &run->metrics)
            if (!found && metric->points.count && !metric->cumulative && text_equal(metric->name, wish->metric))
                found = metric;
        if (found && better)
            *better = wish->better ? wish->better : found->better ? found->better : DIRECTION_LOWER;
        if (found || wish->insists)
            return found;
    }
    return NULL;
}

bool metric_is_loss(const struct metric *metric)
{
    const char *loss = strstr(metric->name, "loss");
    loss = loss ? loss : strstr(metric->name, "Loss");
    return loss && !strstr(loss, "scale") && !strstr(loss, "weight");
}

bool metric_is_score(const struct metric *metric)
{
    const char *name = metric->name;
    bool validates =
        (text_starts(name, "val") || text_starts(name, "Val") || text_starts(name, "eval")) && metric_is_loss(metric);
    return validates || strstr(name, "accuracy") || text_equal(name, "acc") || text_ends(name, "_acc") ||
           strstr(name, "sharpness") || strstr(name, "psnr");
}

bool metric_has_level(const struct metric *metric)
{
    return metric_is_score(metric) || metric_is_loss(metric) || strstr(metric->name, "reward");
}

size_t metric_smoothing(const struct metric *metric, size_t count)
{
    bool has_steps = metric->points.count && !isnan(metric->points.items[0].step);
    return !has_steps || metric_is_score(metric) ? 1 : MIN_OF(count / 10 + 1, METRIC_MOST_SMOOTHED);
}

double metric_level(const struct metric *metric, size_t count, size_t *samples)
{
    size_t wanted = metric_smoothing(metric, count), found = 0;
    double sum = 0;
    for (size_t at = count; at-- && found < wanted;)
        if (isfinite(metric->points.items[at].value)) {
            sum += metric->points.items[at].value;
            found++;
        }
    if (samples)
        *samples = found;
    return found ? sum / (double)found : NAN;
}

size_t metric_points_until(const struct metric *metric, moment when, double step)
{
    enum { MOST_AHEAD = 64 };
    size_t count = RUN_COUNT_UNTIL(&metric->points, when);
    for (int left = MOST_AHEAD; left && count && metric->points.items[count - 1].step > step; left--)
        count--;
    return count + (count < metric->points.count && metric->points.items[count].step == step);
}

static struct metric_change change_between(const struct metric *base, const struct metric *new)
{
    struct metric_change change = {new ? new : base, "last", last_value(base), last_value(new)};
    if (!change.metric->cumulative && !metric_has_level(change.metric)) {
        change.statistic = "median";
        change.base = base ? metric_summarize(base, METRIC_AS_LOGGED).median : NAN;
        change.new = new ? metric_summarize(new, METRIC_AS_LOGGED).median : NAN;
    }
    double percent = change.base == change.new ? 0 : (change.new - change.base) / fabs(change.base) * 100;
    change.change_percent = isfinite(percent) ? percent : NAN;
    return change;
}

/* torch-xla renamed its transfer metrics in 2.3, and an upgrade is a usual thing to compare across. */
const struct metric *metrics_counterpart(const struct run *run, const struct metric *metric)
{
    static const char *const renamed[] = {"TransferToServerTime", "TransferToDeviceTime", "TransferFromServerTime",
                                          "TransferFromDeviceTime"};
    const struct metric *found = metrics_find(run, metric->group, metric->name);
    for (const struct metric *other = found; other && other < run->metrics.items + run->metrics.count; other++)
        if (other->points.count && other->ranked == metric->ranked && other->rank == metric->rank &&
            text_equal(other->name, metric->name) && text_equal(other->device, metric->device) &&
            text_equal(other->group, metric->group))
            return other;
    /* Another set-up's result, or another video's figure, says nothing about this one. */
    if (found && !text_equal(found->device, metric->device) && isnan(metric->points.items[0].step))
        return NULL;
    for (size_t at = 0; !found && at < COUNT_OF(renamed); at++)
        if (text_equal(metric->name, renamed[at]))
            found = metrics_find(run, metric->group, renamed[at ^ 1]);
    return found;
}

static int compare_changes(const void *left, const void *right)
{
    const struct metric_change *a = left, *b = right;
    double x = isnan(a->change_percent) ? -1 : fabs(a->change_percent);
    double y = isnan(b->change_percent) ? -1 : fabs(b->change_percent);
    int by_name = strcmp(a->metric->name, b->metric->name);
    return x > y ? -1 : x < y ? 1 : by_name ? by_name : strcmp(a->metric->group, b->metric->group);
}

metric_changes metrics_compare(const struct run *base, const struct run *new)
{
    metric_changes changes = {0};
    vec_each (metric, &new->metrics)
        if (!metric->of && metric->points.count)
            vec_push(&changes, change_between(metrics_counterpart(base, metric), metric));
    vec_each (metric, &base->metrics)
        if (!metric->of && metric->points.count && !metrics_counterpart(new, metric))
            vec_push(&changes, change_between(metric, NULL));
    vec_sort(&changes, compare_changes);
    return changes;
}
