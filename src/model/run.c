#include "model/run.h"

#include "model/neff_profile.h"

const char *const pass_kind_names[] = {"other", "warmup", "clean", "profiled", NULL};
const char *const neff_class_names[] = {"mixed", "overhead", "compute", NULL};
const char *const failure_kind_names[] = {"other",
                                          "device-oom",
                                          "host-oom",
                                          "killed",
                                          "crashed",
                                          "compile-error",
                                          "cores-unavailable",
                                          "collective-timeout",
                                          "profiler-conflict",
                                          "exception",
                                          "evicted",
                                          "not-started",
                                          "runtime-error",
                                          "version-mismatch",
                                          "hung",
                                          NULL};
const char *const fault_role_names[] = {"cause", "symptom", "exit", "marker", "hint", "suspect", "echo", NULL};
const char *const note_kind_names[] = {"gap", "limit", "quality", "waiting", "compile", "gate", "pod", "missing", NULL};
const char *const direction_names[] = {"unknown", "higher", "lower", NULL};
const char *const stage_kind_names[] = {"t5", "t5-flops", "video", "saved", NULL};

enum direction direction_named(const char *name)
{
    return text_equal(name, "higher")  ? DIRECTION_HIGHER
           : text_equal(name, "lower") ? DIRECTION_LOWER
                                       : DIRECTION_UNKNOWN;
}

struct run *run_new(void)
{
    struct run *run = mem_alloc(sizeof *run);
    run->info.ending.exit_code = -1;
    vec_push(&run->stream_table, (struct run_stream){.ending.exit_code = -1});
    return run;
}

static void free_pass(struct pass *pass)
{
    vec_each (series, &pass->series) {
        vec_free(&series->blocks);
        for (int measure = 0; measure < PRINTED_MEASURES; measure++)
            vec_free(&series->medians[measure]);
    }
    vec_free(&pass->series);
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        vec_free(&pass->stages[kind]);
    vec_free(&pass->earlier);
}

static void free_facts(struct run *run)
{
    vec_each (pass, &run->passes)
        free_pass(pass);
    vec_each (joined, &run->joined_passes)
        free_pass(&joined->pass);
    vec_free(&run->joined_passes);
    vec_each (metric, &run->metrics)
        vec_free(&metric->points);
    vec_each (history, &run->probes)
        probe_history_free(history);
    vec_each (history, &run->resources)
        resource_history_free(history);
    vec_free(&run->probes);
    stack_log_free(&run->stack_log);
    vec_free(&run->resources);
    vec_free(&run->neff_rows);
    neff_profile_free(run->neff_profile);
    vec_free(&run->faults);
    vec_free(&run->notes);
    vec_free(&run->progress);
    vec_free(&run->training.steps);
    vec_free(&run->training.milestones);
    vec_free(&run->training.wishes);
    vec_free(&run->stretches);
    vec_free(&run->part_changes);
    vec_free(&run->ticks);
    vec_free(&run->earlier);
    map_free(&run->texts);
}

void run_free(struct run *run)
{
    if (!run)
        return;
    if (!run->borrowed)
        free_facts(run);
    else /* a borrowed pass owns its list of series only if it had to shorten them */
        vec_each (pass, &run->passes)
            if (pass->series.capacity)
                vec_free(&pass->series);
    if (run->borrowed && run->faults.capacity)
        vec_free(&run->faults);
    vec_free(&run->phases);
    vec_free(&run->passes);
    vec_free(&run->metrics);
    vec_free(&run->stream_table);
    free(run);
}

#define SHORTEN(vec, when) ((vec)->count = RUN_COUNT_UNTIL(vec, when))

/* Makes `info` the version that was current then. */
#define REWIND(owner, when)                                                    \
    do {                                                                       \
        if ((owner)->info.moment > (when) && SHORTEN(&(owner)->earlier, when)) \
            (owner)->info = (owner)->earlier.items[--(owner)->earlier.count];  \
    } while (0)

static void rewind_pass(struct pass *pass, moment when)
{
    const struct pass whole = *pass;
    bool later_blocks = false;
    REWIND(pass, when);
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        SHORTEN(&pass->stages[kind], when);
    vec_each (series, &whole.series)
        later_blocks |= RUN_COUNT_UNTIL(&series->blocks, when) < series->blocks.count;
    pass->series.capacity = 0;
    if (!later_blocks)
        return;
    memset(&pass->series, 0, sizeof pass->series);
    vec_each (series, &whole.series) {
        struct series shorter = *series;
        if (SHORTEN(&shorter.blocks, when))
            vec_push(&pass->series, shorter);
    }
}

/* Gives a borrowed run its own copy of the items that had arrived by then, so that they can be changed. */
#define COPY_UNTIL(vec, when) \
    (SHORTEN(vec, when), (vec)->items = copy_items((vec)->items, (vec)->count, sizeof *(vec)->items))

static void *copy_items(const void *items, size_t count, size_t size)
{
    return count ? memcpy(mem_resize(NULL, count, size), items, count * size) : NULL;
}

/* Undoes a joining that was still to come. The two passes were then the newest. */
static void part_joined_pass(struct run *past, const struct joined_pass *joined)
{
    int before = (int)past->passes.count - 1;
    struct pass *earlier = &past->passes.items[before];
    const struct pass whole = *earlier;
    rewind_pass(earlier, joined->pass.moment - 1);
    earlier->info = whole.info;
    earlier->earlier = whole.earlier;
    REWIND(earlier, past->now);
    past->passes.capacity = past->passes.count;
    past->phases.capacity = past->phases.count;
    vec_push(&past->passes, joined->pass);
    rewind_pass(vec_last(&past->passes), past->now);
    if (joined->phase.moment && joined->phase.moment <= past->now)
        vec_push(&past->phases, joined->phase);
    COPY_UNTIL(&past->faults, past->now);
    past->faults.capacity = past->faults.count;
    vec_each (fault, &past->faults)
        fault->pass += fault->pass == before && fault->moment >= joined->pass.moment;
}

/* Leaves each pass as it was then. */
static void rewind_passes(struct run *past)
{
    size_t done = RUN_COUNT_UNTIL(&past->joined_passes, past->now);
    const struct joined_pass *next = done < past->joined_passes.count ? &past->joined_passes.items[done] : NULL;
    bool parted = next && next->pass.moment <= past->now && past->passes.count;
    for (size_t at = 0; at + parted < past->passes.count; at++)
        rewind_pass(&past->passes.items[at], past->now);
    past->faults.capacity = 0;
    if (parted)
        part_joined_pass(past, next);
}

struct run *run_as_of(const struct run *run, moment when)
{
    struct run *past = mem_alloc(sizeof *past);
    *past = *run;
    past->borrowed = true;
    past->now = when = MIN_OF(when, run->now);
    REWIND(past, when);
    SHORTEN(&past->neff_rows, when);
    past->neff_profile = when == run->now ? run->neff_profile : NULL;
    SHORTEN(&past->faults, when);
    SHORTEN(&past->notes, when);
    SHORTEN(&past->progress, when);
    SHORTEN(&past->training.steps, when);
    SHORTEN(&past->training.milestones, when);
    SHORTEN(&past->stretches, when);
    past->last_time = SHORTEN(&past->ticks, when) ? past->ticks.items[past->ticks.count - 1].time : 0;
    past->first_time = past->last_time ? run->first_time : 0;
    COPY_UNTIL(&past->passes, when);
    COPY_UNTIL(&past->phases, when);
    COPY_UNTIL(&past->metrics, when);
    past->stream_table.items = copy_items(run->stream_table.items, run->stream_table.count, sizeof(struct run_stream));
    vec_each (stream, &past->stream_table) {
        if (stream->ended_at > when)
            stream->ending = (struct ending){.exit_code = -1};
        stream->done &= stream->done_at <= when;
        stream->replaced &= stream->replaced_at <= when;
    }
    rewind_passes(past);
    vec_each (pass, &past->passes) {
        vec_each (series, &pass->series)
            if (series->blocks.count)
                past->last_time = MAX_OF(past->last_time, series->blocks.items[series->blocks.count - 1].time);
    }
    vec_each (phase, &past->phases) /* an unknown banner's phase gets its pass when the pipeline first speaks */
        if (phase->pass >= (int)past->passes.count)
            phase->pass = NO_PASS;
    vec_each (metric, &past->metrics)
        SHORTEN(&metric->points, when);
    return past;
}

const struct neff *run_neffs(const struct run *run, size_t *count)
{
    *count = run->neff_rows.count - run->info.first_neff;
    return *count ? run->neff_rows.items + run->info.first_neff : NULL;
}

const struct series *pass_series(const struct pass *pass, int rank)
{
    if (rank >= 0 && (size_t)rank < pass->series.count && pass->series.items[rank].rank == rank)
        return &pass->series.items[rank];
    vec_each (series, &pass->series)
        if (series->rank == rank)
            return series;
    return NULL;
}

double series_median_at(const struct series *series, const struct block *block, enum measure measure)
{
    if (!block)
        return NAN;
    size_t changes =
        RUN_COUNT_UNTIL(&series->medians[measure], series->left_out + (uint32_t)(block - series->blocks.items) + 1);
    return changes ? middle_value(series->medians[measure].items[changes - 1].middle) : NAN;
}

enum neff_class neff_classify(double tensor, double dma)
{
    return tensor >= 40 ? NEFF_COMPUTE : tensor < 15 && dma >= 40 ? NEFF_OVERHEAD : NEFF_MIXED;
}
