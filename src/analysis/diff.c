#include "analysis/diff.h"

#include <math.h>

#include "analysis/diagnosis.h"
#include "analysis/metrics.h"
#include "analysis/mfu.h"
#include "analysis/neff_match.h"
#include "analysis/progress.h"
#include "analysis/resources.h"
#include "analysis/sample.h"
#include "analysis/stats.h"
#include "analysis/training.h"

/* Two captures of one NEFF differ by a little. */
#define NEFF_NOISE_PERCENT 2
#define NEFF_NOISE_US 0.15

const char *const neff_change_names[] = {"added", "removed", "grown", "shrunk", "recompiled", NULL};

static void add_row(diff_rows *rows, struct diff_row row)
{
    row.change_percent = percent_change(row.base, row.new);
    if (isfinite(row.base) || isfinite(row.new))
        vec_push(rows, row);
}

static const struct pass *pass_or_null(const struct run *run, int index)
{
    return index == NO_PASS ? NULL : &run->passes.items[index];
}

static void compare_figures(struct diff *diff, const struct run *base, const struct run *new)
{
    static const struct pass none;
    const struct pass *before = diff->base_pass == NO_PASS ? &none : pass_or_null(base, diff->base_pass);
    const struct pass *after = diff->new_pass == NO_PASS ? &none : pass_or_null(new, diff->new_pass);
    struct pass_stats a = pass_stats(before), b = pass_stats(after);
    struct mfu a_mfu = run_mfu(base, NAN), b_mfu = run_mfu(new, NAN);
    const struct diff_row rows[] = {
        {"fps", "median fps", 2, +1, diff->fps.base, diff->fps.new},
        {"block_1_fps", "block 1 fps", 2, +1, pass_block_1_fps(before), pass_block_1_fps(after)},
        {"p5_fps", "p5 fps", 2, +1, a.p5_fps, b.p5_fps},
        {"p95_fps", "p95 fps", 2, +1, a.p95_fps, b.p95_fps},
        {"dit_fps", "DiT-only fps", 2, +1, a.median_dit_fps, b.median_dit_fps},
        {"dit_ms", "DiT ms", 1, -1, a.median_dit_ms, b.median_dit_ms},
        {"vae_ms", "VAE ms", 1, -1, a.median_vae_ms, b.median_vae_ms},
        {"t5_ms", "T5 ms", 1, -1, a.median_t5_ms, b.median_t5_ms},
        {"mfu_steady_percent", "MFU steady %", 2, +1, a_mfu.steady_percent, b_mfu.steady_percent},
        {"mfu_avg_percent", "MFU average %", 2, +1, a_mfu.avg_percent, b_mfu.avg_percent},
        {"compile_seconds", "compile s", 0, -1, a.compile_seconds, b.compile_seconds},
        {"seconds_per_step", "seconds a step", 3, -1, training_seconds_a_step(base), training_seconds_a_step(new)},
        {"time_to_train_seconds", "time to train s", 1, -1, metrics_time_to_train(base), metrics_time_to_train(new)},
    };
    for (size_t at = 0; at < COUNT_OF(rows); at++)
        add_row(&diff->figures, rows[at]);
}

static void compare_peaks(struct diff *diff, const struct run *base, const struct run *new)
{
    static const struct {
        enum resource resource;
        const char *key, *label;
    } peaks[] = {{RESOURCE_MEMORY, "memory_peak_bytes", "peak memory"},
                 {RESOURCE_DEVICE_MEMORY, "device_memory_peak_bytes", "peak device memory"},
                 {RESOURCE_SHM, "shm_peak_bytes", "peak /dev/shm"},
                 {RESOURCE_DISK, "disk_peak_bytes", "peak disk"}};
    for (size_t at = 0; at < COUNT_OF(peaks); at++)
        add_row(&diff->figures,
                (struct diff_row){peaks[at].key, peaks[at].label, 0, -1, run_resource_peak(base, peaks[at].resource),
                                  run_resource_peak(new, peaks[at].resource), .bytes = true});
}

/* Phases with one label are added up. Times that were only inferred are not comparable with measured ones. */
static void add_phases(diff_rows *rows, struct map *places, const struct run *run, bool is_new, bool allow_inferred)
{
    for (size_t at = 0; at < run->phases.count; at++) {
        const char *label = run->phases.items[at].label;
        struct phase_progress progress = phase_progress(run, at, 0);
        if (isnan(progress.seconds) || (progress.inferred && !allow_inferred))
            continue;
        size_t place = map_insert(places, slice_of(label), rows->count)->value;
        if (place == rows->count)
            vec_push(rows, (struct diff_row){label, label, 0, -1, NAN, NAN, NAN});
        struct diff_row *row = &rows->items[place];
        double *seconds = is_new ? &row->new : &row->base;
        *seconds = progress.seconds + (isnan(*seconds) ? 0 : *seconds);
        row->change_percent = percent_change(row->base, row->new);
    }
}

static void compare_phases(struct diff *diff, const struct run *base, const struct run *new)
{
    struct map places = {0};
    diff->phases_inferred = !base->first_time && !new->first_time;
    add_phases(&diff->phases, &places, base, false, diff->phases_inferred);
    add_phases(&diff->phases, &places, new, true, diff->phases_inferred);
    map_free(&places);
}

/* With `matches`, they are the new run's, and each goes under the id that it had in the base. */
static void add_neffs(struct diff *diff, struct map *places, const struct neff_ranking *ranking,
                      const struct neff_match *matches)
{
    for (size_t at = 0; at < ranking->rows.count; at++) {
        const struct ranked_neff *row = &ranking->rows.items[at],
                                 *was = matches && matches[at].base ? matches[at].base : row;
        if (!row->profiled)
            continue;
        size_t place = map_insert(places, slice_of(was->neff->id), diff->neffs.count)->value;
        if (place == diff->neffs.count)
            vec_push(&diff->neffs, (struct neff_change){.base_us = NAN, .new_us = NAN});
        struct neff_change *change = &diff->neffs.items[place];
        double *us = matches ? &change->new_us : &change->base_us;
        *us = row->weighted_us + (isnan(*us) ? 0 : *us);
        change->id = row->neff->id;
        change->base_id = matches && matches[at].recompiled ? was->neff->id : NULL;
        change->class = row->neff->class;
    }
}

/* False if it has not changed. */
static bool judge_neff(struct neff_change *change)
{
    change->change_percent = percent_change(change->base_us, change->new_us);
    if (isnan(change->base_us) || isnan(change->new_us)) {
        change->kind = isnan(change->base_us) ? NEFF_ADDED : NEFF_REMOVED;
        change->delta_us = change->kind == NEFF_ADDED ? change->new_us : -change->base_us;
        return true;
    }
    change->delta_us = change->new_us - change->base_us;
    change->kind = change->base_id ? NEFF_RECOMPILED : change->delta_us > 0 ? NEFF_GROWN : NEFF_SHRUNK;
    return change->base_id ||
           fabs(change->delta_us) > MAX_OF(NEFF_NOISE_US, change->base_us * NEFF_NOISE_PERCENT / 100);
}

static int compare_deltas(const void *a, const void *b)
{
    const struct neff_change *left = a, *right = b;
    if (fabs(left->delta_us) != fabs(right->delta_us))
        return fabs(left->delta_us) > fabs(right->delta_us) ? -1 : 1;
    return strcmp(left->id, right->id);
}

static void compare_neffs(struct diff *diff, const struct neff_ranking *base, const struct neff_ranking *new)
{
    static const enum neff_class order[] = {NEFF_OVERHEAD, NEFF_COMPUTE, NEFF_MIXED};
    struct map places = {0};
    size_t kept = 0;
    for (size_t at = 0; at < COUNT_OF(order); at++) {
        const char *name = neff_class_names[order[at]];
        add_row(&diff->classes, (struct diff_row){name, name, 1, -1, base->classes[order[at]].weighted_us,
                                                  new->classes[order[at]].weighted_us});
    }
    add_row(&diff->classes, (struct diff_row){"total", "total", 1, -1, base->weighted_us, new->weighted_us});
    struct neff_match *matches = neff_matches(base, new);
    add_neffs(diff, &places, base, NULL);
    add_neffs(diff, &places, new, matches);
    free(matches);
    vec_each (change, &diff->neffs)
        if (judge_neff(change))
            diff->neffs.items[kept++] = *change;
    diff->neffs_unchanged = diff->neffs.count - kept;
    diff->neffs.count = kept;
    vec_sort(&diff->neffs, compare_deltas);
    map_free(&places);
}

static void check_outcome(struct diff *diff, const struct run *run, const char *side)
{
    static const char *const words[] = {[OUTCOME_RUNNING] = "is still running",
                                        [OUTCOME_FAILED] = "failed",
                                        [OUTCOME_INCOMPLETE] = "is incomplete",
                                        [OUTCOME_STOPPED] = "was stopped early"};
    enum outcome outcome = run_outcome(run);
    if (!run_measured_all(run, outcome))
        warnings_add(&diff->warnings, "not-succeeded", NO_PASS, "The %s run %s, so its figures may be partial.", side,
                     words[outcome]);
}

static void check_quality(struct diff *diff, const struct run *base, const struct run *new)
{
    const double most_percent = 10;
    vec_each (metric, &new->metrics) {
        const struct metric *before =
            text_equal(metric->group, METRICS_QUALITY) && !metric->device && metric->points.count
                ? metrics_counterpart(base, metric)
                : NULL;
        if (!before || !before->points.count)
            continue;
        double was = vec_back(&before->points)->value, is = vec_back(&metric->points)->value;
        if ((metric->better == DIRECTION_HIGHER ? was - is : is - was) > fabs(was) * most_percent / 100)
            warnings_add(&diff->warnings, "quality-fell", NO_PASS,
                         "The Job's own %s went from %s to %s. Look at the output before the speed.", metric->name,
                         metric_format(metric, was).text, metric_format(metric, is).text);
    }
}

static void check_passes(struct diff *diff, const struct pass *base, const struct pass *new)
{
    if (isnan(diff->fps.base) || isnan(diff->fps.new))
        return;
    diff->different_measure = base->info.latent_fps != new->info.latent_fps;
    vec_each (row, &diff->figures)
        if (diff->different_measure && text_ends(row->key, "fps"))
            row->change_percent = NAN;
    if (diff->different_measure)
        warnings_add(
            &diff->warnings, "different-measure", NO_PASS,
            "The two fps are not the same measure: the %s run's, StreamDiffusionV2's, counts latent frames, and "
            "Rolling Forcing's counts decoded frames. Compare milliseconds instead.",
            base->info.latent_fps ? "base" : "new");
    else if (diff->fps.verdict == VERDICT_UNKNOWN)
        warnings_add(&diff->warnings, "few-prompts", NO_PASS,
                     "Telling a change from noise takes at least two prompts of steady blocks on each side.");
    if ((base->info.kind == PASS_PROFILED) != (new->info.kind == PASS_PROFILED))
        warnings_add(&diff->warnings, "different-pass", NO_PASS,
                     "Only the %s run's fps comes from a profiled pass, which the profiler slows.",
                     base->info.kind == PASS_PROFILED ? "base" : "new");
}

/* Returns the noise between whole runs of those set-ups. */
static struct run_noise compare_setups(struct diff *diff, struct diff_side base, struct diff_side new)
{
    struct summary before = {.setup = setup_of(base.run, base.job)}, after = {.setup = setup_of(new.run, new.job)};
    setup_compare(&before.setup, &after.setup, &diff->setup, &diff->setup_unseen);
    diff->env_compared = before.setup.has_manifest && after.setup.has_manifest;
    summary_update(&before, base.run, base.run);
    summary_update(&after, new.run, new.run);
    diff->base_objective = before.objective;
    diff->new_objective = after.objective;
    diff->objective = repeats_judge(base.repeats, &before, &after);
    struct run_noise noise = repeats_noise(base.repeats, &before, &after);
    summary_free(&before);
    summary_free(&after);
    return noise;
}

struct diff *diff_runs(struct diff_side base, struct diff_side new)
{
    struct diff *diff = mem_alloc(sizeof *diff);
    struct neff_ranking base_neffs = run_neff_table_ranking(base.run), new_neffs = run_neff_table_ranking(new.run);
    diff->base_pass = run_headline_pass(base.run);
    diff->new_pass = run_headline_pass(new.run);
    const struct pass *before = pass_or_null(base.run, diff->base_pass), *after = pass_or_null(new.run, diff->new_pass);
    diff->fps = noise_judge_passes(before, after, compare_setups(diff, base, new));
    compare_figures(diff, base.run, new.run);
    compare_peaks(diff, base.run, new.run);
    compare_phases(diff, base.run, new.run);
    diff->neffs_compared = base_neffs.rows.count && new_neffs.rows.count;
    if (diff->neffs_compared)
        compare_neffs(diff, &base_neffs, &new_neffs);
    check_quality(diff, base.run, new.run);
    if (before && after)
        check_passes(diff, before, after);
    check_outcome(diff, base.run, "base");
    check_outcome(diff, new.run, "new");
    neff_ranking_free(&base_neffs);
    neff_ranking_free(&new_neffs);
    return diff;
}

void diff_free(struct diff *diff)
{
    if (!diff)
        return;
    setup_changes_free(&diff->setup);
    strings_free(&diff->setup_unseen);
    vec_free(&diff->figures);
    vec_free(&diff->phases);
    vec_free(&diff->classes);
    vec_free(&diff->neffs);
    warnings_free(&diff->warnings);
    free(diff);
}
