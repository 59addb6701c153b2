#include "analysis/warnings.h"

#include <math.h>

#include "analysis/diagnosis.h"
#include "analysis/metrics.h"
#include "analysis/mfu.h"
#include "analysis/provenance.h"
#include "analysis/resources.h"
#include "analysis/results.h"
#include "analysis/stats.h"
#include "analysis/training.h"
#include "model/neff_profile.h"

#define FEW_BLOCKS 12          /* two prompts' worth */
#define MEDIAN_ROUNDING 0.0101 /* the Job prints two decimals of a median of numbers that have two */

const char *pass_no_blocks_cause(const struct run *run, int index)
{
    const struct pass *pass = &run->passes.items[index];
    bool timed = pass->info.kind == PASS_CLEAN || pass->info.kind == PASS_PROFILED;
    bool ran = pass->stages[STAGE_VIDEO].count && (pass->info.announced || pass->stages[STAGE_SAVED].count);
    if (pass->series.count || pass->info.latent_fps || pass->info.kind == PASS_WARMUP ||
        !(ran || (timed && pass->info.announced)) || pass_crashed(run, index) || run_is_training(run) ||
        run_has_results(run))
        return NULL;
    if (isfinite(pass->info.reported_fps))
        return "The Job counted some, so PROFILE_E2E_PIPELINE=1 was set and they were left out of this copy of the "
               "log. Its run directory has the whole pass.";
    if (ran || pass->info.ended || pass->info.summarized)
        return "Most likely PROFILE_E2E_PIPELINE=1 is not set for it; add that to its torchrun line.";
    if (run->info.closed)
        return "Most likely grep was still buffering them when the log stopped, or PROFILE_E2E_PIPELINE=1 is not set.";
    return "It may be compiling, or grep is still buffering them (--line-buffered stops that). If none come, "
           "PROFILE_E2E_PIPELINE=1 is not set.";
}

/* "clean pass", "baseline clean pass", "pass". */
static struct pass_label pass_name(const struct pass *pass)
{
    struct pass_label name = pass_label(pass);
    size_t length = strlen(name.text);
    snprintf(name.text + length, sizeof name.text - length, "%s%s%s",
             pass->info.kind != PASS_OTHER || pass->info.label ? " pass" : "", pass->info.pod ? " of pod " : "",
             pass->info.pod ? pass->info.pod : "");
    return name;
}

static void check_peak(warning_list *list, const struct run *run, int index, double core_peak_tflops)
{
    const struct pass *pass = &run->passes.items[index];
    struct mfu mfu = pass_mfu(run, pass, core_peak_tflops);
    double peak = isnan(mfu.given_peak_tflops) ? mfu.peak_tflops : mfu.given_peak_tflops;
    if (mfu.highest_tflops > peak)
        warnings_add(list, "above-peak", index,
                     "The %s claims %.1f TFLOPS, above the peak of %.0f. The work was probably not synchronized before "
                     "the clock was read, or was optimized away.",
                     pass_name(pass).text, mfu.highest_tflops, peak);
}

static void check_median(warning_list *list, const struct pass *pass, int index, const struct pass_stats *counts)
{
    double printed = pass->info.reported_fps;
    double median = isnan(printed) ? NAN : series_median(pass, pass_lead_series(pass), MEASURE_FPS);
    if (fabs(median - printed) > MEDIAN_ROUNDING)
        warnings_add(list, "median-mismatch", index,
                     "The Job printed a median of %.2f fps for the %s, but its %zu steady blocks give %.2f. %s",
                     printed, pass_name(pass).text, counts->steady_blocks, median,
                     counts->missing_blocks ? "Some of its lines are missing here."
                                            : "Check how the Job's script reads the fps.");
}

/* It gave way to the Job's next step in mid-prompt, and no line says why. */
static bool stops_early(const struct run *run, int index, const struct pass_stats *counts)
{
    const struct pass *pass = &run->passes.items[index];
    const struct block *last = vec_last(&pass_lead_series(pass)->blocks);
    return last && pass->info.ended && !pass->info.summarized && !pass->info.latent_fps &&
           (last->index + (size_t)1 < counts->blocks_per_prompt ||
            (last->prompt >= 0 && last->prompt + 1 < pass->info.prompts)) &&
           !pass_crashed(run, index);
}

static void check_blocks(warning_list *list, const struct run *run, int index, bool headline)
{
    const struct pass *pass = &run->passes.items[index];
    struct pass_stats counts = pass_counts(pass);
    struct pass_label name = pass_name(pass);
    check_median(list, pass, index, &counts);
    if (counts.mismatched_blocks)
        warnings_add(list, "fps-mismatch", index,
                     "In %zu of the %s's %zu blocks, the printed fps is not frames / (DiT + VAE). Check what the "
                     "pipeline times.",
                     counts.mismatched_blocks, name.text, counts.blocks);
    if (counts.missing_blocks)
        warnings_add(list, "missing-blocks", index,
                     "The %s is missing %zu of its block lines; its figures rest on the other %zu.", name.text,
                     counts.missing_blocks, counts.blocks);
    else if (pass->info.start_missing && !pass->info.reported_blocks &&
             pass_lead_series(pass)->blocks.items[0].prompt < 0)
        warnings_add(list, "missing-blocks", index,
                     "The log lacks the start of the %s, so its first blocks may be missing.", name.text);
    else if (stops_early(run, index, &counts))
        warnings_add(list, "missing-blocks", index,
                     "The %s stops after %zu blocks, before its end and with no error. Look at its pass file.",
                     name.text, counts.blocks);
    if (counts.steady_compile_blocks && counts.steady_compile_blocks * 2 >= counts.steady_blocks)
        warnings_add(list, "mostly-compile", index,
                     "%zu of the %zu blocks behind the %s's median waited for the compiler. Run more prompts, or warm "
                     "the cache first.",
                     counts.steady_compile_blocks, counts.steady_blocks, name.text);
    if (counts.steady_blocks && counts.steady_blocks < FEW_BLOCKS && (headline || pass->info.ended || run->info.closed))
        warnings_add(list, "few-blocks", index, "The %s's median rests on only %zu block%s.", name.text,
                     counts.steady_blocks, counts.steady_blocks == 1 ? "" : "s");
}

static void check_pass(warning_list *list, const struct run *run, int index, bool headline, double core_peak_tflops)
{
    const struct pass *pass = &run->passes.items[index];
    const char *cause = headline || pass->info.kind == PASS_CLEAN ? pass_no_blocks_cause(run, index) : NULL;
    if (pass->info.kind == PASS_WARMUP)
        return;
    if (cause)
        warnings_add(list, "no-blocks", index, "The %s has no block lines. %s", pass_name(pass).text, cause);
    if (pass_lead_series(pass)->blocks.count)
        check_blocks(list, run, index, headline);
    check_peak(list, run, index, core_peak_tflops);
}

static void check_headline(warning_list *list, const struct pass *pass, int index)
{
    if (!pass->series.count && isnan(pass->info.reported_fps))
        return;
    if (pass->info.kind == PASS_PROFILED)
        warnings_add(list, "profiled-headline", index,
                     "The headline comes from a profiled pass, which the profiler slows. Quote a clean pass instead.");
    else if (pass->info.side)
        warnings_add(list, "side-headline", index,
                     "The headline comes from the %s pass, since the run has not reached its main one.",
                     pass->info.side);
}

static void check_notes(warning_list *list, const struct run *run)
{
    if (run->neff_profile)
        vec_each (problem, &run->neff_profile->problems)
            warnings_add(list, "limit", NO_PASS, "Some input was left out: %s", *problem);
    vec_each (note, &run->notes) {
        size_t before = list->count;
        if (note->kind == NOTE_GAP) {
            struct place place = run_locate(run, note->moment);
            const char *stream = run_stream_title(run, place.stream);
            warnings_add(list, "gap", NO_PASS, "Lines may be missing at line %u of %s: %s", place.line, stream,
                         note->text);
        } else if (note->kind == NOTE_LIMIT) {
            warnings_add(list, "limit", NO_PASS, "Some input was left out: %s", note->text);
        } else if (note->kind == NOTE_GATE) {
            warnings_add(list, "gate-failed", NO_PASS, "The output is wrong, however fast it came: %s", note->text);
        } else if (note->kind == NOTE_MISSING) {
            warnings_add(list, "output-missing", NO_PASS, "The Job did not make an output that it was asked for: %s",
                         note->text);
        }
        if (list->count > before)
            list->items[before].moment = note->moment;
    }
}

static void check_provenance(warning_list *list, const struct run_info *info, const struct warning_context *context)
{
    const char *head = context->local_head;
    char *wrong_branch = provenance_wrong_branch(info, context->job);
    if (wrong_branch)
        warnings_add(list, "wrong-branch", NO_PASS, "%s", wrong_branch);
    free(wrong_branch);
    if (head && info->commit && !text_starts(head, info->commit))
        warnings_add(list, "commit-mismatch", NO_PASS,
                     "The run is of commit %.7s, but the local checkout is at %.7s. If it was meant to have your "
                     "latest work, push that and launch again.",
                     info->commit, head);
}

static void check_resources(warning_list *list, const struct run *run)
{
    resource_alerts alerts = run_resource_alerts(run);
    vec_each (alert, &alerts)
        warnings_add(list, alert->code, NO_PASS, "In this run, %s. %s", alert->text, alert->evidence);
    vec_free(&alerts);
    for (int index = 0; run->resources.count && index < (int)run->passes.count; index++) {
        const struct pass *pass = &run->passes.items[index];
        bool timed = pass->info.kind == PASS_CLEAN || pass->info.kind == PASS_PROFILED;
        double compiled = timed ? pass_neffs_compiled(run, index) : 0;
        if (compiled > 0)
            warnings_add(list, "pass-compiled", index,
                         "The NEFF cache gained %.0f file%s during the %s, so some of its time is the compiler's. Warm "
                         "up with the same shapes first.",
                         compiled, compiled == 1 ? "" : "s", pass_name(pass).text);
    }
}

static void check_objective(warning_list *list, const struct run *run)
{
    const struct objective_wish *wish = run->training.wishes.count ? run->training.wishes.items : NULL;
    if (wish && wish->insists && !text_equal(wish->metric, "fps") && !metrics_wished(run, NULL))
        warnings_add(list, "no-objective", NO_PASS,
                     "The run has no metric named %s. Give --objective one of those under Metrics.", wish->metric);
}

/* A sidecar may never end, so it is waited for only briefly. */
static void check_sidecars(warning_list *list, const struct run *run)
{
    if (!run->info.closed || run->info.job.status != JOB_STATUS_ACTIVE)
        return;
    vec_each (stream, &run->stream_table)
        if (stream->identity.role == STREAM_LOG && stream->identity.container_role == CONTAINER_SIDECAR &&
            !stream->replaced && (!stream->ending.known || stream->ending.exit_code < 0)) {
            warnings_add(list, "sidecar-running", NO_PASS,
                         "The container %s was still running, so Kubernetes had not judged the Job. If that container "
                         "fails, the Job does. Report it again once it has ended.",
                         stream->identity.container ? stream->identity.container : "beside the benchmark");
            return;
        }
}

warning_list run_warnings(const struct run *run, const struct warning_context *context)
{
    warning_list list = {0};
    int headline = run_headline_pass(run);
    if (headline != NO_PASS) {
        check_headline(&list, &run->passes.items[headline], headline);
        check_pass(&list, run, headline, true, context->core_peak_tflops);
    }
    for (int index = 0; index < (int)run->passes.count; index++)
        if (index != headline && !run->passes.items[index].info.superseded)
            check_pass(&list, run, index, false, context->core_peak_tflops);
    check_objective(&list, run);
    training_add_warnings(&list, run);
    check_notes(&list, run);
    check_resources(&list, run);
    check_sidecars(&list, run);
    check_provenance(&list, &run->info, context);
    metrics_findings findings = metrics_xla_findings(run);
    vec_each (finding, &findings)
        warnings_add(&list, finding->code, NO_PASS, "%s", finding->message);
    vec_free(&findings);
    return list;
}
