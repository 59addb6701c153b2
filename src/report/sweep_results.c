#include "report/sweep_results.h"

#include <math.h>

#include "analysis/repeats.h"
#include "analysis/sample.h"

const char *const standing_names[] = {NULL, "best", "within-noise", "worse", NULL};

bool sweep_point_counts(const struct sweep_point *point)
{
    return point->result == RESULT_FINISHED && !point->figure.objective.partial &&
           isfinite(point->figure.objective.value);
}

/* That of the first point that counts, or else of the first with any figure. */
static struct objective objective_of(const struct sweep_record *record)
{
    struct objective objective = {.value = NAN};
    vec_each (point, &record->points) {
        if (sweep_point_counts(point))
            return point->figure.objective;
        if (isnan(objective.value) && isfinite(point->figure.objective.value))
            objective = point->figure.objective;
    }
    return objective;
}

/* `squares` gets the sum of the squared deviations of the logarithms, which a figure below 0 makes NAN. */
static struct measured measure(const struct sweep_record *record, size_t combination, double *squares)
{
    struct objective objective = objective_of(record);
    struct measured measured = {NAN, {0, SIZE_MAX}};
    double mean = 0, sum = 0;
    vec_each (point, &record->points) {
        const struct figure *figure = &point->figure;
        if (point->combination != combination || !sweep_point_counts(point) ||
            !objective_comparable(&objective, &figure->objective))
            continue;
        double step = log(figure->objective.value) - mean;
        mean += step / (double)++measured.runs;
        *squares += step * (log(figure->objective.value) - mean);
        sum += figure->objective.value;
        measured.value = sum / (double)measured.runs;
        measured.noise.variance += figure->noise.variance;
        measured.noise.prompts = MIN_OF(measured.noise.prompts, figure->noise.prompts);
    }
    measured.noise.variance /= (double)MAX_OF(measured.runs * measured.runs, 1);
    return measured;
}

struct run_noise sweep_run_noise(const struct sweep_record *record)
{
    struct repeat_spread spread = {0};
    for (size_t combination = 0; combination < sweep_combinations(record); combination++) {
        double squares = 0;
        size_t runs = measure(record, combination, &squares).runs;
        if (runs > 1 && isfinite(squares))
            spread = (struct repeat_spread){spread.squares + squares, spread.runs + runs, spread.setups + 1};
    }
    return repeat_spread_noise(spread);
}

/* By whichever kind of noise gives the wider interval. */
static struct estimate estimate(struct measured measured, struct run_noise repeats)
{
    double margin = NAN;
    if (measured.noise.prompts >= 2)
        margin = student_limit(NOISE_FALSE_ALARMS, measured.noise.prompts - 1) * sqrt(measured.noise.variance);
    if (run_noise_known(repeats) && measured.value > 0)
        margin = fmax(margin, student_limit(NOISE_FALSE_ALARMS, repeats.runs - repeats.setups) *
                                  sqrt(repeats.variance / (double)measured.runs));
    return (struct estimate){measured.value, measured.value * exp(-margin), measured.value * exp(margin)};
}

struct estimate sweep_point_estimate(const struct sweep_results *results, const struct sweep_point *point)
{
    const struct figure *figure = &point->figure;
    bool comparable = objective_comparable(&results->objective, &figure->objective);
    return estimate((struct measured){comparable ? figure->objective.value : NAN, figure->noise, 1}, results->repeats);
}

static struct combination_result result_of(const struct sweep_results *results, size_t combination)
{
    struct combination_result result = {.measured = measure(results->record, combination, &(double){0})};
    result.estimate = (struct estimate){NAN, NAN, NAN};
    vec_each (point, &results->record->points) {
        if (point->combination != combination)
            continue;
        struct estimate own = sweep_point_estimate(results, point);
        result.runs++;
        if (!result.latest || isfinite(own.value) || (isnan(result.estimate.value) && point->uid)) {
            result.latest = point;
            result.estimate = own;
        }
    }
    result.counted = result.measured.runs;
    if (result.counted)
        result.estimate = estimate(result.measured, results->repeats);
    return result;
}

static enum standing standing_of(const struct sweep_results *results, const struct combination_result *result)
{
    if (!result->counted)
        return STANDING_NONE;
    if (result == results->best)
        return STANDING_BEST;
    /* The best is the luckiest of them all too, so the chance of a false alarm is shared out among the others. */
    enum verdict verdict = noise_judge(results->best->measured, result->measured, results->objective.better,
                                       results->repeats, NOISE_FALSE_ALARMS / (double)(results->count - 1))
                               .verdict;
    return verdict == VERDICT_UNKNOWN  ? STANDING_UNTOLD
           : verdict == VERDICT_SLOWER ? STANDING_WORSE
                                       : STANDING_WITHIN_NOISE;
}

struct sweep_results sweep_results_of(const struct sweep_record *record)
{
    struct sweep_results results = {record, objective_of(record), sweep_run_noise(record),
                                    .count = sweep_combinations(record)};
    double sign = results.objective.better == BETTER_HIGHER ? 1 : -1;
    results.combinations = mem_array(results.count, sizeof *results.combinations);
    for (size_t at = 0; at < results.count; at++) {
        struct combination_result *result = &results.combinations[at];
        *result = result_of(&results, at);
        if (result->counted && (!results.best || sign * result->estimate.value > sign * results.best->estimate.value))
            results.best = result;
    }
    for (struct combination_result *result = results.combinations; result < results.combinations + results.count;
         result++) {
        result->standing = results.best ? standing_of(&results, result) : STANDING_NONE;
    }
    return results;
}
