#include "analysis/progress.h"

#include <math.h>

#include "analysis/diagnosis.h"
#include "analysis/sample.h"
#include "analysis/stats.h"
#include "analysis/training.h"

#define RECENT_PROMPTS 5 /* that an estimate rests on */
#define RECENT_PASSES 8  /* that are asked how many prompts a pass has */

const char *const phase_state_names[] = {"running", "done", "failed", "cut-short", NULL};

int run_phase_at(const struct run *run, moment when)
{
    return (int)RUN_COUNT_UNTIL(&run->phases, when) - 1;
}

static double seconds_between(nanos start, nanos end)
{
    return start && end >= start ? (double)(end - start) / (double)SECOND : NAN;
}

static nanos end_time(const struct run *run, nanos now)
{
    return run->info.closed || run->info.done ? run->last_time : MAX_OF(now, run->last_time);
}

double run_seconds(const struct run *run, nanos now)
{
    return seconds_between(run->first_time, end_time(run, now));
}

static int last_stage_prompt(const struct pass *pass, enum stage_kind kind)
{
    const struct stage *stage = vec_last(&pass->stages[kind]);
    return stage && stage->prompt >= 0 ? stage->prompt : -1;
}

struct rank_position rank_position(const struct pass *pass, int rank)
{
    const struct series *own = pass_series(pass, rank), *series = own ? own : pass_lead_series(pass);
    const struct block *block = vec_last(&series->blocks);
    struct rank_position position = {-1, -1, !own && (rank != 0 || block), own ? block : NULL};
    if (block) {
        position.prompt = MAX_OF(block->prompt, -1);
        position.block = block->index;
    }
    if (series->rank != 0)
        return position;
    /* The stages are rank 0's, and tell of a new prompt before its first block does. */
    int begun = MAX_OF(last_stage_prompt(pass, STAGE_T5), last_stage_prompt(pass, STAGE_T5_FLOPS));
    begun = MAX_OF(begun, last_stage_prompt(pass, STAGE_SAVED));
    if (begun > position.prompt && (!block || block->prompt >= 0)) {
        position.prompt = begun;
        position.block = -1;
    }
    return position;
}

static const struct series *furthest_series(const struct pass *pass)
{
    const struct series *furthest = pass_lead_series(pass);
    vec_each (series, &pass->series)
        if (series->blocks.count > furthest->blocks.count)
            furthest = series;
    return furthest;
}

/* Where the prompt of the block before `end` starts. */
static size_t prompt_start(const struct series *series, size_t end)
{
    size_t start = end;
    while (start && series->blocks.items[start - 1].prompt == series->blocks.items[end - 1].prompt)
        start--;
    return start;
}

static double blocks_seconds(const struct series *series, size_t start, size_t end)
{
    double ms = 0;
    for (size_t at = start; at < end; at++)
        ms += block_measure(&series->blocks.items[at], MEASURE_TOTAL_MS);
    return start < end ? ms / 1000 : NAN;
}

/* By the pass's own milliseconds where it has them, since stamps come in grep's bursts. Prompt 0 compiles, and so
 * foretells nothing. */
static double prompt_seconds(const struct pass *pass)
{
    const struct series *series = furthest_series(pass);
    const struct stage *videos = pass->stages[STAGE_VIDEO].items, *saved = pass->stages[STAGE_SAVED].items;
    size_t saves = pass->stages[STAGE_SAVED].count, count = 0;
    double recent[RECENT_PROMPTS];
    for (size_t at = pass->stages[STAGE_VIDEO].count; at-- && count < RECENT_PROMPTS;)
        if (videos[at].prompt != 0 && isfinite(videos[at].ms))
            recent[count++] = videos[at].ms / 1000;
    if (count)
        return sample_median(recent, count);
    size_t end = prompt_start(series, series->blocks.count), start = prompt_start(series, end);
    if (start > 0)
        return blocks_seconds(series, start, end);
    double span = saves > 1 ? seconds_between(saved[0].time, saved[saves - 1].time) : NAN;
    return span >= 1 ? span / (double)(saves - 1) : NAN;
}

/* How many prompts are behind it, with a part for the one under way. */
static double prompts_done(const struct pass *pass)
{
    const struct series *series = furthest_series(pass);
    const struct block *last = vec_last(&series->blocks);
    double done = 1.0 + MAX_OF(last_stage_prompt(pass, STAGE_VIDEO), last_stage_prompt(pass, STAGE_SAVED));
    done = MAX_OF(done, last_stage_prompt(pass, STAGE_T5));
    if (!last || last->prompt < 0)
        return last && done == 0 ? NAN : done;
    size_t start = prompt_start(series, series->blocks.count);
    double part = start ? (last->index + 1.0) / (series->blocks.items[start - 1].index + 1.0) : 0;
    return MAX_OF(done, last->prompt + MIN_OF(part, 1));
}

/* A timed pass's grep drops the line that says, but every pass of a Job runs the same prompts. */
static double prompts_in_all(const struct run *run, int index)
{
    for (int at = index; at >= 0 && at > index - RECENT_PASSES; at--) {
        const struct pass *pass = &run->passes.items[at];
        if (pass->info.prompts)
            return pass->info.prompts;
        if (pass->info.summarized && prompts_done(pass) > 0)
            return ceil(prompts_done(pass));
    }
    return NAN;
}

static void count_prompts(const struct run *run, int index, struct phase_progress *progress)
{
    const struct pass *pass = &run->passes.items[index];
    double done = prompts_done(pass), total = prompts_in_all(run, index);
    if (!(done > 0) && !pass->series.count && !pass->stages[STAGE_T5].count)
        return;
    progress->unit = "prompt";
    progress->done = floor(done);
    progress->total = total >= done ? total : NAN;
    progress->fraction = done / progress->total;
    if (progress->state == PHASE_RUNNING)
        progress->seconds_left = (progress->total - done) * prompt_seconds(pass);
}

static bool count_steps(const struct run *run, size_t index, struct phase_progress *progress)
{
    const struct phase *phase = &run->phases.items[index];
    size_t count =
        index + 1 < run->phases.count ? RUN_COUNT_UNTIL(&run->progress, phase[1].moment - 1) : run->progress.count;
    const struct progress *step = count ? &run->progress.items[count - 1] : NULL;
    if (!step || step->moment < phase->moment)
        return false;
    progress->unit = text_equal(phase->label, "NEFFs") ? "NEFF" : "step";
    progress->done = step->done;
    progress->total = step->total;
    if (step->total > 0 && step->done <= step->total)
        progress->fraction = step->done / step->total;
    if (progress->state == PHASE_RUNNING && step->seconds_left > 0)
        progress->seconds_left = step->seconds_left;
    else if (progress->state == PHASE_RUNNING && progress->fraction > 0)
        progress->seconds_left = seconds_between(phase->time, run->last_time) * (1 / progress->fraction - 1);
    return true;
}

static bool count_training(const struct run *run, size_t index, struct phase_progress *progress)
{
    const struct phase *phase = &run->phases.items[index];
    size_t count =
        RUN_COUNT_UNTIL(&run->training.steps, index + 1 < run->phases.count ? phase[1].moment - 1 : run->now);
    const struct training_step *step = count ? &run->training.steps.items[count - 1] : NULL;
    if (!step || step->moment < phase->moment)
        return false;
    progress->unit = "step";
    progress->done = step->number;
    progress->total = step->total;
    progress->fraction = step->number <= step->total ? step->number / step->total : NAN;
    if (progress->state == PHASE_RUNNING)
        progress->seconds_left = training_pace(run).seconds_left;
    return true;
}

/* For a phase that is no pass. The Job often goes on after such a step, so the run may succeed all the same. */
static bool step_failed(const struct run *run, size_t index)
{
    const struct phase *phase = &run->phases.items[index];
    bool over = index + 1 < run->phases.count || run->info.done;
    moment start = phase->moment - 1, end = index + 1 < run->phases.count ? phase[1].moment - 1 : run->now;
    for (size_t at = RUN_COUNT_UNTIL(&run->faults, start);
         at < run->faults.count && run->faults.items[at].moment <= end; at++) {
        const struct fault *fault = &run->faults.items[at];
        bool fatal = fault->role == FAULT_EXIT || fault->role == FAULT_MARKER || text_equal(fault->rule, "step-failed");
        /* A step that counts on after an error has skipped one item, and only a numbered step is one command. */
        bool unanswered = over && (fault->role == FAULT_CAUSE || fault->role == FAULT_ECHO) && phase->tag &&
                          RUN_COUNT_UNTIL(&run->progress, fault->moment) == RUN_COUNT_UNTIL(&run->progress, end);
        if (fault->pass == NO_PASS && (fatal || unanswered))
            return true;
    }
    return text_equal(phase->label, "bundle") && text_equal(run->info.bundle, "MISSING");
}

static bool gate_failed(const struct run *run, size_t index)
{
    const struct phase *phase = &run->phases.items[index];
    size_t end = index + 1 < run->phases.count ? RUN_COUNT_UNTIL(&run->notes, phase[1].moment - 1) : run->notes.count;
    for (size_t at = RUN_COUNT_UNTIL(&run->notes, phase->moment); at < end; at++)
        if (run->notes.items[at].kind == NOTE_GATE)
            return true;
    return false;
}

static enum phase_state phase_state(const struct run *run, size_t index)
{
    const struct phase *phase = &run->phases.items[index];
    struct diagnosis diagnosis;
    if ((phase->pass != NO_PASS ? pass_crashed(run, phase->pass) : step_failed(run, index)) || gate_failed(run, index))
        return PHASE_FAILED;
    if (index + 1 < run->phases.count || run->info.done)
        return PHASE_DONE;
    if (!run->info.closed)
        return PHASE_RUNNING;
    if (run_diagnose(run, &diagnosis) && (!diagnosis.moment || diagnosis.moment >= phase->moment))
        return PHASE_FAILED;
    return run_outcome(run) == OUTCOME_SUCCEEDED ? PHASE_DONE : PHASE_CUT_SHORT;
}

struct phase_progress phase_progress(const struct run *run, size_t index, nanos now)
{
    const struct phase *phase = &run->phases.items[index];
    struct phase_progress progress = {phase_state(run, index), NAN, false, NULL, NAN, NAN, NAN, NAN};
    progress.seconds = seconds_between(phase->time, index + 1 < run->phases.count ? phase[1].time : end_time(run, now));
    if (!count_training(run, index, &progress) && !count_steps(run, index, &progress) && phase->pass != NO_PASS)
        count_prompts(run, phase->pass, &progress);
    if (!run->first_time && phase->pass != NO_PASS && (index == 0 || phase[-1].pass != phase->pass)) {
        const struct series *series = pass_lead_series(&run->passes.items[phase->pass]);
        progress.seconds = blocks_seconds(series, 0, series->blocks.count);
        progress.inferred = isfinite(progress.seconds);
    }
    return progress;
}
