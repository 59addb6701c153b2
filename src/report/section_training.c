/* A training run's pace, curves and checkpoints, and another benchmark's table of results. */
#include <math.h>

#include "analysis/metrics.h"
#include "report/sections.h"
#include "report/training_tables.h"

#define MOST_CHECKPOINTS 12
#define MOST_RESULTS 100

static void write_checkpoints(struct page *page, const struct run *run)
{
    struct checkpoints checkpoints = training_checkpoints(run);
    struct table_source source = checkpoint_source(&checkpoints);
    size_t chosen[MOST_CHECKPOINTS], count = checkpoints.all.count;
    if (count && checkpoints.best)
        page_heading(page, "Checkpoints, ranked by %s", metric_label(checkpoints.ranking).text);
    else if (count)
        page_heading(page, "Checkpoints");
    /* The newest, and the best if it is older. */
    source.rows = MIN_OF(count, MOST_CHECKPOINTS);
    source.chosen = chosen;
    for (size_t row = 0; row < source.rows; row++)
        chosen[row] = count - source.rows + row;
    if (count && checkpoints.best)
        chosen[0] = MIN_OF(chosen[0], (size_t)(checkpoints.best - checkpoints.all.items));
    page_table(page, &source);
    page_rest(page, MOST_CHECKPOINTS, count, "earlier checkpoint");
    vec_free(&checkpoints.all);
}

static void write_training(struct page *page, const struct findings *findings)
{
    const struct run *run = findings->run;
    const struct metric *curves[TRAINING_MOST_CURVES];
    struct training_pace pace = training_pace(run);
    if (!run_is_training(run))
        return;
    page_heading(page, "Training");
    page_fact(page, "Step", "%.0f%s", pace.step, isnan(pace.total) ? "" : words_printf(" of %.0f", pace.total).text);
    if (isfinite(training_seconds_a_step(run)))
        page_fact(page, "Pace", "%.3g s a step; %s s on average of late", training_seconds_a_step(run),
                  isnan(pace.seconds_a_step) ? "-" : words_printf("%.3g", pace.seconds_a_step).text);
    if (isfinite(pace.seconds_to_checkpoint))
        page_fact(page, "Next", "a checkpoint at step %.0f, in about %s", pace.next_checkpoint,
                  units_duration(pace.seconds_to_checkpoint).text);
    for (size_t at = 0, count = training_curves(run, curves), samples; at < count; at++) {
        double level = metric_level(curves[at], curves[at]->points.count, &samples);
        if (training_turned_non_finite(run, curves[at]))
            page_fact(page, at ? "" : "Curves", "%s is not finite", metric_label(curves[at]).text);
        else
            page_fact(page, at ? "" : "Curves", "%s %s%s", metric_label(curves[at]).text,
                      metric_format(curves[at], level).text,
                      samples > 1 ? words_printf(", the mean of its last %zu points", samples).text : "");
    }
    write_checkpoints(page, run);
}

static cJSON *spikes_json(const struct run *run)
{
    cJSON *array = cJSON_CreateArray();
    spikes found = training_spikes(run);
    vec_each (spike, &found) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "metric", spike->metric->name);
        json_add_number(item, "step", spike->point->step);
        json_add_number(item, "value", spike->point->value);
        json_add_number(item, "usual", spike->usual);
    }
    vec_free(&found);
    return array;
}

static void put_training(FILE *out, const struct findings *findings)
{
    const struct run *run = findings->run;
    if (!run_is_training(run)) {
        json_put(out, "training", NULL);
        return;
    }
    struct training_pace pace = training_pace(run);
    struct checkpoints checkpoints = training_checkpoints(run);
    struct table_source source = checkpoint_source(&checkpoints);
    cJSON *object = cJSON_CreateObject();
    json_add_number(object, "step", pace.step);
    json_add_number(object, "steps", pace.total);
    json_add_number(object, "seconds_per_step", training_seconds_a_step(run));
    json_add_number(object, "next_checkpoint_step", pace.next_checkpoint);
    json_add_number(object, "seconds_to_checkpoint", pace.seconds_to_checkpoint);
    json_add_number(object, "skipped_steps", (double)training_skipped_steps(run));
    json_add_text(object, "ranked_by", checkpoints.best ? checkpoints.ranking->name : NULL);
    cJSON_AddItemToObject(object, "checkpoints", table_json(&source));
    cJSON_AddItemToObject(object, "spikes", spikes_json(run));
    json_put(out, "training", object);
    vec_free(&checkpoints.all);
}

static void write_results(struct page *page, const struct findings *findings)
{
    struct result_table table = {run_results(findings->run)};
    if (table.results.rows.count)
        page_heading(page, "Results");
    page_table_head(page, result_source(&table), MOST_RESULTS, "more result");
    vec_free(&table.results.rows);
}

static void put_results(FILE *out, const struct findings *findings)
{
    struct results results = run_results(findings->run);
    cJSON *array = cJSON_CreateArray();
    vec_each (row, &results.rows) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "name", row->name);
        cJSON_AddBoolToObject(item, "best", row == results.best);
        cJSON *values = cJSON_AddObjectToObject(item, "values");
        for (int column = 0; column < results.column_count; column++)
            json_add_number(values, results.columns[column]->name, row->values[column]);
    }
    json_put(out, "results", array);
    vec_free(&results.rows);
}

const struct section section_training = {write_training, put_training};
const struct section section_results = {write_results, put_results};
