#include "analysis/resources.h"

#include <math.h>
#include <stdio.h>

#include "analysis/compiling.h"
#include "analysis/growth.h"
#include "base/text.h"

#define STALE_AFTER (10 * MINUTE)
#define LAST_STRETCH MINUTE /* the killed process has gone from the samples that follow its death */
#define NEAR_LIMIT 0.85

static struct units_text percent(double value)
{
    struct units_text out = {"-"};
    if (isfinite(value))
        snprintf(out.text, sizeof out.text, "%.0f%%", value);
    return out;
}

static struct units_text count(double value)
{
    return units_number(value, 0);
}

const struct resource_info resource_infos[RESOURCES] = {
    [RESOURCE_MEMORY] = {"memory", "memory", "bytes", units_bytes},
    [RESOURCE_SHM] = {"/dev/shm", "shm", "bytes", units_bytes},
    [RESOURCE_DISK] = {"disk", "disk", "bytes", units_bytes},
    [RESOURCE_DEVICE_MEMORY] = {"device memory", "device_memory", "bytes", units_bytes},
    [RESOURCE_BUSY] = {"device busy", "device_busy", "percent", percent},
    [RESOURCE_POWER] = {"device power", "device_power", "percent", percent},
    [RESOURCE_CACHE] = {"NEFF cache", "neff_cache", "count", count},
    [RESOURCE_ERRORS] = {"device errors", "device_errors", "count", count},
};

enum { MEMORY_GROWING, DISK_GROWING, DEVICE_ERROR };
const char *const resource_alert_codes[] = {"memory-growing", "disk-growing", "device-error", NULL};

struct curve resource_curve(const struct run *run, const struct resource_history *history, enum resource resource)
{
    return curve_as_of(&history->curves[resource], run->now);
}

double run_resource_peak(const struct run *run, enum resource resource)
{
    double peak = NAN;
    vec_each (history, &run->resources) {
        struct curve curve = resource_curve(run, history, resource);
        peak = fmax(peak, curve_peak(&curve));
    }
    return peak;
}

const char *resource_pod(const struct run *run, const struct resource_history *history)
{
    return run->resources.count > 1 ? run_stream(run, history->stream)->identity.pod : NULL;
}

static bool is_of_device(enum resource resource)
{
    return resource >= RESOURCE_DEVICE_MEMORY && resource != RESOURCE_CACHE;
}

bool resource_is_shown(const struct run *run, const struct resource_history *history, enum resource resource)
{
    for (enum resource other = 0; other < RESOURCES; other++)
        if ((other == resource || (is_of_device(other) && is_of_device(resource))) &&
            resource_curve(run, history, other).points.count)
            return true;
    return false;
}

struct share_name share_name(const struct share *share)
{
    struct share_name name;
    struct buf text = {0};
    const char *own = share->name ? share->name : "";
    if (share->rank != NO_RANK)
        buf_printf(&text, "rank %d (%s)", share->rank, own);
    else if (share->pid > 0)
        buf_printf(&text, "%s (pid %d)", own, share->pid);
    else if (share->core >= 0)
        buf_printf(&text, "neuron%d core %d%s%s", share->device, share->core, *own ? " " : "", own);
    else if (share->device >= 0)
        buf_printf(&text, "neuron%d%s%s", share->device, *own ? " " : "", own);
    else
        buf_add_text(&text, own);
    text_copy_safe(name.text, sizeof name.text, buf_text(&text));
    buf_free(&text);
    return name;
}

/* ---- Alerts ---- */

/* No more digits than a forecast deserves. */
static struct units_text roughly(double seconds)
{
    struct units_text out;
    if (seconds < 90)
        snprintf(out.text, sizeof out.text, "%.0fs", fmax(round(seconds / 5) * 5, 5));
    else if (seconds < 90 * 60)
        snprintf(out.text, sizeof out.text, "%.0fm", seconds / 60);
    else if (seconds < 48 * 3600)
        snprintf(out.text, sizeof out.text, "%.0fh", seconds / 3600);
    else
        snprintf(out.text, sizeof out.text, "%.0fd", fmin(seconds / 86400, 999));
    return out;
}

/* When the cache last gained a file, or 0. */
static nanos last_compiled(const struct curve *cache)
{
    for (size_t at = cache->points.count; at > 1; at--)
        if (cache->points.items[at - 1].value > cache->points.items[at - 2].value)
            return cache->points.items[at - 1].time;
    return 0;
}

static nanos first_work(const struct run *run)
{
    const struct pass *pass = vec_last(&run->passes);
    if (pass && pass->series.count && pass->series.items[0].blocks.count)
        return pass->info.ended || pass->info.summarized ? 0 : pass_working_since(pass);
    vec_each (metric, &run->metrics)
        if (metric->points.count > 1 && isfinite(metric->points.items[1].step))
            return metric->points.items[1].time;
    return 0;
}

static struct growth_setting setting_of(const struct run *run, const struct resource_history *history)
{
    struct curve cache = resource_curve(run, history, RESOURCE_CACHE);
    nanos began = first_work(run), compiled = last_compiled(&cache);
    return (struct growth_setting){.working_since = began ? MAX_OF(began, compiled) : 0,
                                   .unexplained = !run->phases.count && !compiled};
}

static bool is_stale(const struct run *run, const struct curve *curve)
{
    const struct usage *newest = vec_last(&curve->points);
    return curve->points.count < 2 ||
           run->last_time - newest->time > STALE_AFTER + 2 * (newest->time - newest[-1].time);
}

/* Leaves out the samples after the last high point. */
static void cut_at_high_point(struct curve *curve)
{
    const struct usage *newest = vec_last(&curve->points), *highest = newest;
    for (const struct usage *point = newest; point && point > curve->points.items;)
        if (newest->time - (--point)->time > LAST_STRETCH)
            break;
        else if (point->high > highest->high)
            highest = point;
    curve->points.count = highest ? (size_t)(highest - curve->points.items) + 1 : 0;
}

static bool check_growth(const struct run *run, const struct resource_history *history, struct resource_alert *alert)
{
    struct curve curve = resource_curve(run, history, alert->resource);
    struct growth_setting setting = setting_of(run, history);
    struct growth growth;
    if (is_stale(run, &curve))
        return false;
    if (run->info.closed)
        cut_at_high_point(&curve);
    double node_full = alert->resource == RESOURCE_DISK ? curve_last(&curve) + history->node_disk_free : NAN;
    setting.limit = fmin(curve.limit, node_full);
    if (!growth_find(&curve, setting, &growth))
        return false;
    const char *name = alert->resource == RESOURCE_DISK ? "ephemeral storage" : resource_infos[alert->resource].name;
    bool over = run->info.closed, slow = growth.seconds_left > 3600;
    if (setting.limit == curve.limit)
        snprintf(alert->text, sizeof alert->text, "%s %s its %s limit in about %s", name,
                 over ? "was set to reach" : "reaches", quantity_of_bytes(curve.limit).text,
                 roughly(growth.seconds_left).text);
    else
        snprintf(alert->text, sizeof alert->text, "%s %s the node's disk in about %s", name,
                 over ? "was set to fill" : "fills", roughly(growth.seconds_left).text);
    const struct breakdown *holders = curve_breakdown_at(&curve, vec_back(&curve.points)->time);
    const struct share *most = holders && holders->shares.count ? holders->shares.items : NULL;
    snprintf(alert->evidence, sizeof alert->evidence, "It grew by %s %s for %s, to %s%s%.80s%s.",
             units_bytes(growth.per_second * (slow ? 3600 : 60)).text, slow ? "an hour" : "a minute",
             roughly(growth.seconds).text, units_bytes(curve_last(&curve)).text, most ? "; " : "",
             most ? share_name(most).text : "", most ? " has the most" : "");
    alert->code = resource_alert_codes[alert->resource == RESOURCE_DISK ? DISK_GROWING : MEMORY_GROWING];
    alert->seconds_left = growth.seconds_left;
    return true;
}

static bool is_of_hardware(const struct share *counter)
{
    return counter->name && (text_starts(counter->name, "hw_") || strstr(counter->name, "_ecc_"));
}

static bool check_errors(const struct run *run, const struct resource_history *history, struct resource_alert *alert)
{
    struct curve curve = resource_curve(run, history, RESOURCE_ERRORS);
    const struct breakdown *counters = vec_last(&curve.breakdowns);
    const struct share *worst = NULL;
    int risen = 0;
    if (!counters)
        return false;
    vec_each (counter, &counters->shares)
        if (counter->rise > 0 && !share_is_corrected(counter)) {
            worst = !worst || (is_of_hardware(counter) && !is_of_hardware(worst)) ? counter : worst;
            risen++;
        }
    if (!worst)
        return false;
    snprintf(alert->text, sizeof alert->text, "the error counter %.80s rose by %.0f%s", share_name(worst).text,
             (double)worst->rise, risen > 1 ? ", and others rose too" : "");
    snprintf(alert->evidence, sizeof alert->evidence, "%s",
             is_of_hardware(worst) ? "That is the hardware's: doubt the results, and run on another node."
                                   : "The runtime's ERROR lines in the log should say which execution failed.");
    alert->code = resource_alert_codes[DEVICE_ERROR];
    alert->seconds_left = NAN;
    return true;
}

static int most_urgent_first(const void *a, const void *b)
{
    const struct resource_alert *first = a, *second = b;
    double left = fmax(first->seconds_left, -1), right = fmax(second->seconds_left, -1);
    return left != right ? (left > right ? 1 : -1) : strcmp(first->text, second->text);
}

resource_alerts run_resource_alerts(const struct run *run)
{
    static const enum resource watched[] = {RESOURCE_ERRORS, RESOURCE_MEMORY, RESOURCE_SHM, RESOURCE_DISK};
    resource_alerts alerts = {0};
    vec_each (history, &run->resources)
        for (size_t at = 0; at < COUNT_OF(watched); at++) {
            struct resource_alert alert = {.resource = watched[at],
                                           .history = (size_t)(history - run->resources.items)};
            if (!(alert.resource == RESOURCE_ERRORS ? check_errors : check_growth)(run, history, &alert))
                continue;
            size_t length = strlen(alert.text);
            if (resource_pod(run, history))
                snprintf(alert.text + length, sizeof alert.text - length, " in pod %s", resource_pod(run, history));
            vec_push(&alerts, alert);
        }
    vec_sort(&alerts, most_urgent_first);
    return alerts;
}

/* ---- The NEFF cache ---- */

/* Between the first sample at or after `from` and the last before `until`, in the container where it was most. */
static double cache_gain(const struct run *run, nanos from, nanos until)
{
    double most = NAN;
    vec_each (history, &run->resources) {
        struct curve cache = resource_curve(run, history, RESOURCE_CACHE);
        double gain = NAN;
        for (size_t at = 1; at < cache.points.count; at++) {
            const struct usage *point = &cache.points.items[at];
            if (point[-1].time >= from && point->time < until)
                gain = fmax(gain, 0) + fmax(point->value - point[-1].value, 0);
        }
        most = fmax(most, gain);
    }
    return most;
}

double pass_neffs_compiled(const struct run *run, int pass)
{
    const struct pass *own = &run->passes.items[pass];
    size_t next = RUN_COUNT_UNTIL(&run->phases, own->moment);
    while (next < run->phases.count && run->phases.items[next].pass == pass)
        next++;
    return own->time ? cache_gain(run, own->time, next < run->phases.count ? run->phases.items[next].time : INT64_MAX)
                     : NAN;
}

double run_neffs_compiled_lately(const struct run *run, nanos span)
{
    nanos newest = 0;
    vec_each (history, &run->resources)
        for (int resource = 0; resource < RESOURCES; resource++) {
            struct curve curve = resource_curve(run, history, (enum resource)resource);
            newest = curve.points.count ? MAX_OF(newest, vec_last(&curve.points)->time) : newest;
        }
    return fmax(cache_gain(run, newest - span, INT64_MAX), 0);
}

/* ---- After the end ---- */

static bool blames_disk(const struct run *run, const struct diagnosis *diagnosis)
{
    static const char *const words[] = {"ephemeral", "EmptyDir", "DiskPressure"};
    const char *message = run->info.ending.message ? run->info.ending.message : "";
    for (size_t at = 0; diagnosis->kind == FAILURE_EVICTED && at < COUNT_OF(words); at++)
        if (strstr(diagnosis->message, words[at]) || strstr(message, words[at]))
            return true;
    return false;
}

bool run_shortage(const struct run *run, const struct diagnosis *diagnosis, struct shortage *shortage)
{
    enum resource resource = blames_disk(run, diagnosis) ? RESOURCE_DISK : RESOURCE_MEMORY;
    *shortage = (struct shortage){.resource = resource};
    if (diagnosis->kind != FAILURE_HOST_OOM && diagnosis->kind != FAILURE_EVICTED && diagnosis->kind != FAILURE_KILLED)
        return false;
    vec_each (history, &run->resources) {
        const char *pod = run_stream(run, history->stream)->identity.pod;
        struct curve curve = curve_as_of(&history->curves[resource], diagnosis->moment ? diagnosis->moment : run->now);
        cut_at_high_point(&curve);
        if (!curve.points.count || (pod && diagnosis->pod_name && !text_equal(pod, diagnosis->pod_name)) ||
            (diagnosis->kind == FAILURE_KILLED && !(curve_last(&curve) >= NEAR_LIMIT * curve.limit)))
            continue;
        *shortage =
            (struct shortage){history, resource, curve, curve_breakdown_at(&curve, vec_last(&curve.points)->time)};
    }
    return shortage->history;
}

struct share_name shortage_text(const struct shortage *shortage)
{
    const struct curve *curve = &shortage->curve;
    const struct share *most =
        shortage->holders && shortage->holders->shares.count ? shortage->holders->shares.items : NULL;
    struct share_name text;
    struct buf words = {0};
    buf_printf(&words, "%s was last seen at %s", resource_infos[shortage->resource].name,
               units_bytes(curve_last(curve)).text);
    if (curve->limit > 0)
        buf_printf(&words, " of %s", quantity_of_bytes(curve->limit).text);
    if (most)
        buf_printf(&words, "; %s held %s", share_name(most).text, units_bytes(most->value).text);
    text_copy_safe(text.text, sizeof text.text, buf_text(&words));
    buf_free(&words);
    return text;
}
