/* What a run's named series say: summaries, advice on torch-xla's metrics, MLPerf's result, and how two runs differ.
 * Pure functions of a run. Pointers are borrowed from it; the caller frees each returned array (vec_free). */
#ifndef RFTOP_ANALYSIS_METRICS_H
#define RFTOP_ANALYSIS_METRICS_H

#include "base/json.h"
#include "base/units.h"
#include "model/run.h"

/* Values of metric.group that mean something here. */
#define METRICS_XLA "torch-xla"
#define METRICS_MLLOG "mllog"
#define METRICS_QUALITY "quality"

enum metric_reading {
    METRIC_AS_LOGGED,  /* for a cumulative metric, its running total */
    METRIC_PER_REPORT, /* what a cumulative one gained since the point before; any other as logged */
};

/* One point's value, which may be NAN. A total that falls has started again from 0. */
double metric_value(const struct metric *metric, size_t index, enum metric_reading reading);

/* Points that are NAN or infinite are counted in `points` and `not_finite`, and left out of the statistics. */
struct metric_summary {
    size_t points, not_finite;
    double count; /* the samples behind the last point where the log says (torch-xla's TotalSamples); else `points` */
    double last, min, max, mean, median, p5, p95, p99;
};
/* Sorts a copy of the values, so keep the result while points.count stays the same. */
struct metric_summary metric_summarize(const struct metric *metric, enum metric_reading reading);

/* A value with its unit, scaled for reading: "114.3 s", "12.5 ms", "1.5 MiB", "0.7593". NAN gives a dash. */
struct units_text metric_format(const struct metric *metric, double value);

/* Its name, and whose it is: "loss", "loss r3", "heat nd0". */
struct metric_label {
    char text[160];
};
struct metric_label metric_label(const struct metric *metric);

/* NULL if there is none, or it has no points yet. A NULL group stands for any. */
const struct metric *metrics_find(const struct run *run, const char *group, const char *name);

/* The same series in another run, or failing that another rank's of that name; or NULL. */
const struct metric *metrics_counterpart(const struct run *run, const struct metric *metric);
/* The metric that the user or a format wants the run judged by, or NULL. `better` may be NULL. */
const struct metric *metrics_wished(const struct run *run, enum direction *better);

/* Not what is only named after one, such as a loss scale. */
bool metric_is_loss(const struct metric *metric);
/* A score, such as an accuracy or a validation loss, means something point by point. */
bool metric_is_score(const struct metric *metric);
/* A score or a loss improves as training goes on, so what matters is its level, and not its median. */
bool metric_has_level(const struct metric *metric);
#define METRIC_MOST_SMOOTHED 50
/* How many points a series of that length is smoothed over: 1 for a score, and for points that have no step. */
size_t metric_smoothing(const struct metric *metric, size_t count);
/* Where it stood after its first `count` points: the mean of the last few that are finite. `samples` may be NULL. */
double metric_level(const struct metric *metric, size_t count, size_t *samples);
/* How many points come no later than that step, which the run reached at about that moment. */
size_t metric_points_until(const struct metric *metric, moment when, double step);

/* The report's `metrics` array, for the caller to own. Details (metric.of) are inside the entry that they describe. */
cJSON *metrics_json(const struct run *run);

struct metrics_finding {
    const char *code; /* "xla-transfer-bound", "xla-recompiling", "xla-cpu-fallback" */
    char message[400];
};
typedef VEC(struct metrics_finding) metrics_findings;
/* For the report's warnings. Empty for a run with no torch-xla reports. */
metrics_findings metrics_xla_findings(const struct run *run);

/* Seconds from MLPerf's run_start to its run_stop, by their own time_ms; NAN until both have been seen. */
double metrics_time_to_train(const struct run *run);

/* One metric in two runs. A cumulative metric or a score is compared by its last value, any other by its median. */
struct metric_change {
    const struct metric *metric; /* the new run's, or if it has none the base's: for the name and unit */
    const char *statistic;       /* "last" or "median" */
    double base, new;            /* NAN where a run lacks it */
    double change_percent;       /* (new - base) / |base|; NAN if either is unknown or only the base is 0 */
};
typedef VEC(struct metric_change) metric_changes;
/* Without details. The largest change either way comes first, and those with no percentage last. */
metric_changes metrics_compare(const struct run *base, const struct run *new);

#endif
