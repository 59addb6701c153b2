#include "analysis/summary.h"

#include <float.h>
#include <math.h>

#include "analysis/hang.h"
#include "analysis/metrics.h"
#include "analysis/mfu.h"
#include "analysis/other_objective.h"
#include "analysis/progress.h"
#include "analysis/stats.h"
#include "analysis/training.h"
#include "base/file.h"
#include "base/redact.h"

#define MOST_BLOCKS_WALKED 50000 /* in one frame */

static const struct objective no_objective = {.value = NAN};

static struct objective fps_objective(const struct pass *pass)
{
    struct objective objective = {"fps", "fps", BETTER_HIGHER, 2, pass_running_fps(pass)};
    if (pass->info.latent_fps) {
        strcpy(objective.name, "latent fps");
        strcpy(objective.unit, "latent fps");
    }
    return objective;
}

static struct objective choose_objective(const struct summary *summary, const struct run *run)
{
    struct objective objective = no_objective, other;
    bool measured = summary->pass != NO_PASS && isfinite(pass_running_fps(&run->passes.items[summary->pass]));
    if (objective_wished(run, &other) ||
        (!measured && isnan(metrics_time_to_train(run)) && objective_of_other_work(run, &other))) {
        other.partial = isfinite(other.value) && !run_measured_all(run, summary->outcome);
        return other;
    }
    if (summary->pass != NO_PASS) {
        const struct pass *pass = &run->passes.items[summary->pass];
        objective = fps_objective(pass);
        objective.samples = summary->steady_blocks;
        /* The Job's script prints a median also of a pass that has died. */
        bool reported = isfinite(pass->info.reported_fps) &&
                        !(summary->outcome == OUTCOME_FAILED && pass_crashed(run, summary->pass));
        objective.partial = isfinite(objective.value) && !pass->info.summarized && !reported &&
                            !(summary->outcome == OUTCOME_SUCCEEDED && (pass->info.ended || summary->over)) &&
                            !(summary->outcome == OUTCOME_STOPPED && pass->info.ended);
    }
    double trained = isnan(objective.value) ? metrics_time_to_train(run) : NAN;
    return isfinite(trained) ? (struct objective){"time to train", "s", BETTER_LOWER, 1, trained} : objective;
}

/* Counts only the blocks between the last moment summarized and this one. `whole` is the same pass in the present. */
static void count_blocks(struct summary *summary, const struct pass *pass, const struct pass *whole)
{
    const struct series *series = pass_lead_series(pass);
    if (series->blocks.count <= MOST_BLOCKS_WALKED || series->rank != summary->counted_rank ||
        series->rank != pass_lead_series(whole)->rank || summary->blocks > pass_lead_series(whole)->blocks.count)
        summary->blocks = summary->steady_blocks = 0;
    summary->counted_rank = series->rank;
    while (summary->blocks < series->blocks.count)
        summary->steady_blocks += block_is_steady(pass, &series->blocks.items[summary->blocks++]);
    while (summary->blocks > series->blocks.count)
        summary->steady_blocks -= block_is_steady(pass, &series->blocks.items[--summary->blocks]);
}

static void measure_headline(struct summary *summary, const struct run *run, const struct run *present)
{
    int headline = run_headline_pass(run);
    if (headline != summary->pass)
        summary->blocks = summary->steady_blocks = 0;
    summary->pass = headline;
    summary->dit_ms = summary->vae_ms = summary->mfu_percent = NAN;
    const struct pass *pass = headline == NO_PASS ? vec_last(&run->passes) : &run->passes.items[headline];
    summary->ranks = pass ? pass_rank_count(run, pass) : run->info.spec_ranks;
    if (!pass || headline == NO_PASS)
        return;
    const struct series *series = pass_lead_series(pass);
    count_blocks(summary, pass, &present->passes.items[headline]);
    summary->dit_ms = series_median_at(series, vec_last(&series->blocks), MEASURE_DIT_MS);
    summary->vae_ms = series_median_at(series, vec_last(&series->blocks), MEASURE_VAE_MS);
    if (summary->blocks <= MOST_BLOCKS_WALKED)
        summary->mfu_percent = pass_mfu(run, pass, NAN).steady_percent;
}

static void measure_progress(struct summary *summary, const struct run *run)
{
    const struct phase *phase = vec_last(&run->phases);
    struct phase_progress progress = {.done = NAN, .total = NAN, .fraction = NAN, .seconds_left = NAN};
    if (phase)
        progress = phase_progress(run, run->phases.count - 1, 0);
    text_copy_safe(summary->phase, sizeof summary->phase, phase ? phase->label : NULL);
    text_copy_safe(summary->progress_unit, sizeof summary->progress_unit, progress.unit);
    summary->done = progress.done;
    summary->total = progress.total;
    summary->fraction = progress.fraction;
    summary->seconds_left = progress.seconds_left;
    summary->seconds = run_seconds(run, 0);
    summary->last_line = run->last_time;
}

static void measure_silence(struct summary *summary, const struct run *run)
{
    const struct noted_silence *noted = summary->outcome == OUTCOME_SUCCEEDED ? NULL : run_silence(run);
    if (summary->failed && (summary->over || !noted))
        noted = summary->diagnosis.hang;
    summary->silence = noted ? noted->verdict : SILENCE_NORMAL;
    summary->silent_seconds = noted ? noted->seconds : NAN;
    summary->silence_text = noted ? noted->text : "";
    if (summary->silence == SILENCE_HUNG)
        summary->seconds_left = NAN;
}

/* The ending's message begins with the sweep's name, which a table of runs has already. */
static void explain_stop(struct summary *summary, const struct run *run)
{
    const char *why = summary->outcome == OUTCOME_STOPPED ? run_planned_ending(run)->message : NULL;
    const char *colon = why && text_starts(why, "sweep/") ? strstr(why, ": ") : NULL;
    struct buf safe = {0};
    if (why)
        redact_add_safe(&safe, slice_of(colon ? colon + 2 : why));
    text_copy_safe(summary->stop_reason, sizeof summary->stop_reason, buf_text(&safe));
    buf_free(&safe);
}

void summary_update(struct summary *summary, const struct run *run, const struct run *present)
{
    summary->outcome = run_outcome(run);
    summary->over = run->info.closed;
    summary->failed = summary->outcome == OUTCOME_FAILED && run_diagnose(run, &summary->diagnosis);
    summary->gate_failed = false;
    vec_each (note, &run->notes)
        summary->gate_failed |= note->kind == NOTE_GATE;
    summary->diverged = training_has_diverged(run);
    explain_stop(summary, run);
    measure_headline(summary, run, present);
    measure_progress(summary, run);
    measure_silence(summary, run);
    resource_alerts alerts = run_resource_alerts(run);
    summary->alert = alerts.count ? alerts.items[0] : (struct resource_alert){0};
    vec_free(&alerts);
    text_copy_safe(summary->run_directory, sizeof summary->run_directory,
                   run->info.run_dir ? file_base_name(run->info.run_dir) : NULL);
    summary->objective = choose_objective(summary, run);
}

struct summary summary_of(const struct run *run, struct job_facts job)
{
    struct summary summary = {.setup = setup_of(run, job)};
    summary_update(&summary, run, run);
    if (summary.blocks > MOST_BLOCKS_WALKED)
        summary.mfu_percent = run_mfu(run, NAN).steady_percent;
    else if (isfinite(summary_fps(&summary)))
        summary.noise = prompt_noise_of(&run->passes.items[summary.pass]);
    struct course course = course_of(run, summary.pass, &summary.objective);
    summary.spark = course_spark(&course);
    course_free(&course);
    return summary;
}

void summary_free(struct summary *summary)
{
    setup_free(&summary->setup);
}

double summary_fps(const struct summary *summary)
{
    return objective_is_of_blocks(&summary->objective) ? summary->objective.value : NAN;
}

struct objective summary_baseline(const struct summary *summary, const struct run *run, const struct run *baseline,
                                  bool *so_far)
{
    struct summary base = {.pass = run_headline_pass(baseline), .outcome = OUTCOME_SUCCEEDED, .over = true};
    struct objective objective = choose_objective(&base, baseline);
    *so_far = false;
    if (base.pass == NO_PASS || summary->pass == NO_PASS || !objective_is_of_blocks(&objective))
        return objective;
    const struct series *series = pass_lead_series(&baseline->passes.items[base.pass]);
    *so_far =
        !run->passes.items[summary->pass].info.summarized && summary->blocks && summary->blocks < series->blocks.count;
    if (*so_far)
        objective.value = series_median_at(series, &series->blocks.items[summary->blocks - 1], MEASURE_FPS);
    return objective;
}

const char *summary_gate_obstacle(const struct summary *summary)
{
    static const char *const by_outcome[] = {[OUTCOME_RUNNING] = "its outcome is running",
                                             [OUTCOME_FAILED] = "its outcome is failed",
                                             [OUTCOME_INCOMPLETE] = "its outcome is incomplete",
                                             [OUTCOME_STOPPED] = "it was stopped before its measuring ended"};
    bool measured =
        summary->outcome == OUTCOME_STOPPED && !summary->objective.partial && isfinite(summary->objective.value);
    if (summary->outcome != OUTCOME_SUCCEEDED && !measured)
        return (size_t)summary->outcome < COUNT_OF(by_outcome) ? by_outcome[summary->outcome] : "it did not succeed";
    if (summary->diverged)
        return "one of its curves is not finite";
    return summary->gate_failed ? "its accuracy gate failed" : NULL;
}

/* The members that are saved as they are. */
static const struct {
    const char *key;
    size_t offset;
} numbers[] = {
    {"silent_seconds", offsetof(struct summary, silent_seconds)},
    {"done", offsetof(struct summary, done)},
    {"total", offsetof(struct summary, total)},
    {"fraction", offsetof(struct summary, fraction)},
    {"seconds_left", offsetof(struct summary, seconds_left)},
    {"seconds", offsetof(struct summary, seconds)},
    {"dit_ms", offsetof(struct summary, dit_ms)},
    {"vae_ms", offsetof(struct summary, vae_ms)},
    {"mfu_percent", offsetof(struct summary, mfu_percent)},
    {"noise_variance", offsetof(struct summary, noise.variance)},
};

cJSON *summary_save(const struct summary *summary)
{
    cJSON *saved = cJSON_CreateObject();
    cJSON_AddItemToObject(saved, "objective", objective_save(&summary->objective));
    json_add_text(saved, "outcome", outcome_names[summary->outcome]);
    cJSON_AddBoolToObject(saved, "over", summary->over);
    cJSON_AddBoolToObject(saved, "diverged", summary->diverged);
    cJSON_AddBoolToObject(saved, "gate_failed", summary->gate_failed);
    json_add_text(saved, "failure_kind", summary->failed ? failure_kind_names[summary->diagnosis.kind] : NULL);
    json_add_number(saved, "failure_rank", summary->failed ? summary->diagnosis.rank : NO_RANK);
    json_add_text(saved, "silence", silence_verdict_names[summary->silence]);
    if (summary->alert.code) {
        json_add_text(saved, "alert", summary->alert.code);
        json_add_text(saved, "alert_text", summary->alert.text);
    }
    json_add_text(saved, "stop_reason", summary->stop_reason);
    json_add_text(saved, "phase", summary->phase);
    json_add_text(saved, "progress_unit", summary->progress_unit);
    json_add_text(saved, "run_directory", summary->run_directory);
    json_add_number(saved, "noise_prompts", (double)summary->noise.prompts);
    json_add_text(saved, "last_line", summary->last_line ? timestamp_format(summary->last_line).text : NULL);
    cJSON_AddItemToObject(saved, "spark", cJSON_CreateFloatArray(summary->spark.points, (int)summary->spark.count));
    json_add_number(saved, "pass", summary->pass);
    json_add_number(saved, "ranks", summary->ranks);
    json_add_number(saved, "blocks", (double)summary->blocks);
    json_add_number(saved, "steady_blocks", (double)summary->steady_blocks);
    for (size_t at = 0; at < COUNT_OF(numbers); at++)
        json_add_number(saved, numbers[at].key, *(const double *)((const char *)summary + numbers[at].offset));
    cJSON_AddItemToObject(saved, "setup", setup_save(&summary->setup));
    return saved;
}

static int index_of(const char *const *names, const char *name)
{
    for (int at = 0; names[at]; at++)
        if (text_equal(names[at], name))
            return at;
    return -1;
}

bool summary_load(const cJSON *saved, struct summary *summary)
{
    int outcome = index_of(outcome_names, json_text(saved, "outcome"));
    int kind = index_of(failure_kind_names, json_text(saved, "failure_kind"));
    if (outcome < 0 || !cJSON_IsObject(json_at(saved, "setup")))
        return false;
    *summary = (struct summary){
        .objective = objective_load(json_at(saved, "objective")),
        .outcome = (enum outcome)outcome,
        .over = json_true(saved, "over"),
        .failed = kind >= 0,
        .diverged = json_true(saved, "diverged"),
        .gate_failed = json_true(saved, "gate_failed"),
        .diagnosis = {.kind = kind >= 0 ? (enum failure_kind)kind : FAILURE_OTHER,
                      .rank = json_int_or(saved, "failure_rank", NO_RANK),
                      .pass = NO_PASS,
                      .message = "",
                      .advice = ""},
        .silence = (enum silence_verdict)MAX_OF(index_of(silence_verdict_names, json_text(saved, "silence")), 0),
        .silence_text = "",
        .pass = json_int_or(saved, "pass", NO_PASS),
        .ranks = json_int_or(saved, "ranks", 0),
        .blocks = (size_t)MAX_OF(json_int_or(saved, "blocks", 0), 0),
        .steady_blocks = (size_t)MAX_OF(json_int_or(saved, "steady_blocks", 0), 0),
        .noise.prompts = (size_t)MAX_OF(json_int_or(saved, "noise_prompts", 0), 0),
        .setup = setup_load(json_at(saved, "setup")),
    };
    const char *last_line = json_text_or(saved, "last_line", "");
    const cJSON *point;
    timestamp_parse(last_line, strlen(last_line), &summary->last_line);
    cJSON_ArrayForEach (point, json_at(saved, "spark"))
        if (summary->spark.count < SPARK_POINTS && fabs(json_number(point, "")) < FLT_MAX)
            summary->spark.points[summary->spark.count++] = (float)json_number(point, "");
    text_copy_safe(summary->run_directory, sizeof summary->run_directory, json_text(saved, "run_directory"));
    int alert = index_of(resource_alert_codes, json_text(saved, "alert"));
    summary->alert.code = alert >= 0 ? resource_alert_codes[alert] : NULL;
    text_copy_safe(summary->alert.text, sizeof summary->alert.text, json_text(saved, "alert_text"));
    text_copy_safe(summary->stop_reason, sizeof summary->stop_reason, json_text(saved, "stop_reason"));
    text_copy_safe(summary->phase, sizeof summary->phase, json_text(saved, "phase"));
    text_copy_safe(summary->progress_unit, sizeof summary->progress_unit, json_text(saved, "progress_unit"));
    for (size_t at = 0; at < COUNT_OF(numbers); at++)
        *(double *)((char *)summary + numbers[at].offset) = json_number(saved, numbers[at].key);
    return true;
}
