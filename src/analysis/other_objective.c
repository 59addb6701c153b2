#include "analysis/other_objective.h"

#include <math.h>

#include "analysis/metrics.h"
#include "analysis/results.h"
#include "analysis/training.h"

static struct objective objective_like(const char *name, const char *unit, enum direction better, double value)
{
    enum { SIGNIFICANT = 4, MOST_DECIMALS = 9 };
    int digits = isfinite(value) && value != 0 ? (int)floor(log10(fabs(value))) + 1 : 1;
    struct objective objective = {.better = better == DIRECTION_HIGHER ? BETTER_HIGHER : BETTER_LOWER,
                                  .decimals = MIN_OF(MAX_OF(SIGNIFICANT - digits, 0), MOST_DECIMALS),
                                  .value = value};
    text_copy_safe(objective.name, sizeof objective.name, name);
    text_copy_safe(objective.unit, sizeof objective.unit, text_equal(name, unit) ? "" : unit);
    return objective;
}

static struct objective of_metric(const struct run *run, const struct metric *metric, enum direction better)
{
    size_t samples = metric->points.count;
    bool is_level = metric_has_level(metric), is_pace = metric == training_step_times(run);
    double value = is_pace    ? training_seconds_a_step(run)
                   : is_level ? metric_level(metric, samples, &samples)
                              : metric_summarize(metric, METRIC_AS_LOGGED).median;
    struct objective objective =
        objective_like(metric->name, metric->unit, better, training_turned_non_finite(run, metric) ? NAN : value);
    objective.samples = samples;
    if (samples > 1)
        snprintf(objective.basis, sizeof objective.basis, "%s %zu %s", is_level ? "mean of the last" : "median of",
                 samples, is_pace ? "steps" : "points");
    return objective;
}

static bool of_results(const struct run *run, struct objective *objective)
{
    struct results results = run_results(run);
    if (results.judged_by >= 0) {
        const struct metric *column = results.columns[results.judged_by];
        *objective = objective_like(column->name, column->unit, results.better,
                                    results.best ? results.best->values[results.judged_by] : NAN);
        if (results.best && results.rivals > 1)
            snprintf(objective->basis, sizeof objective->basis, "best of %zu results: %.50s", results.rivals,
                     results.best->name);
    }
    vec_free(&results.rows);
    return results.judged_by >= 0;
}

bool objective_wished(const struct run *run, struct objective *objective)
{
    enum direction better;
    const struct metric *metric = metrics_wished(run, &better);
    const struct objective_wish *wish = run->training.wishes.count ? run->training.wishes.items : NULL;
    if (metric && text_equal(metric->group, METRICS_RESULTS) && of_results(run, objective))
        return true;
    if (metric)
        *objective = of_metric(run, metric, better);
    else if (wish && wish->insists && !text_equal(wish->metric, "fps"))
        *objective = objective_like(wish->metric, "", wish->better, NAN);
    else
        return false;
    return true;
}

bool objective_of_other_work(const struct run *run, struct objective *objective)
{
    const struct metric *curves[TRAINING_MOST_CURVES], *times = training_step_times(run);
    if (of_results(run, objective))
        return true;
    if (times)
        *objective = of_metric(run, times, DIRECTION_LOWER);
    if (times && isfinite(objective->value))
        return true;
    bool has_curve = run_is_training(run) && training_curves(run, curves) && curves[0]->better;
    if (has_curve)
        *objective = of_metric(run, curves[0], curves[0]->better);
    return has_curve;
}
