#include "analysis/silence.h"

#include <math.h>
#include <stdio.h>

#include "analysis/compiling.h"
#include "analysis/hang.h"
#include "analysis/resources.h"
#include "analysis/training.h"
#include "base/text.h"
#include "base/units.h"

/* How long a silence may last in some stretch of the run before it is worth a word, and before it is a likely hang.
 * A healthy compilation has taken 14 minutes. */
struct patience {
    nanos remark;
    nanos idle;   /* with nothing in the container working */
    nanos busy;   /* with ranks using the CPU but no compiler: they spin while they wait for each other */
    nanos unseen; /* with no probe, so that grep may be holding minutes of lines back */
};
#define NEVER INT64_MAX
static const struct patience while_steady = {15 * SECOND, 30 * SECOND, 5 * MINUTE, 20 * MINUTE};
static const struct patience while_starting = {30 * SECOND, 4 * MINUTE, 30 * MINUTE, 60 * MINUTE};
static const struct patience before_any_block = {30 * SECOND, 15 * MINUTE, 30 * MINUTE, 60 * MINUTE};
static const struct patience while_training = {30 * SECOND, 2 * MINUTE, 10 * MINUTE, 20 * MINUTE};
static const struct patience outside_a_pass = {MINUTE, 15 * MINUTE, NEVER, NEVER};

struct evidence {
    const struct pass *pass; /* or NULL */
    const struct probe *probe;
    bool steady, finishing, capturing;
    bool stepping;           /* it is training, at a known pace */
    bool after_result;       /* a row of results is the last thing of note that it printed */
    double neffs_to_capture; /* as the log says; else 0 or NAN */
    double compiled;         /* files that the NEFF cache has gained in the last of the silence */
    nanos silent;
    struct patience patience;
    char quiet[48]; /* "no block for 6m00s" */
};

PRINTF_LIKE(2, 3) static struct silence verdict(enum silence_verdict kind, const char *format, ...)
{
    struct silence silence = {kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(silence.text, sizeof silence.text, format, arguments);
    va_end(arguments);
    return silence;
}

static struct units_text span(nanos time)
{
    return units_duration((double)time / (double)SECOND);
}

/* The longest of the newest blocks, in milliseconds, or NAN unless the pass has settled. */
static double steady_pace(const struct pass *pass)
{
    const struct series *series = pass->series.count ? &pass->series.items[0] : NULL;
    if (!series || series->blocks.count < PROMPT_BLOCKS)
        return NAN;
    double longest = 0;
    for (size_t at = series->blocks.count - PROMPT_BLOCKS; at < series->blocks.count; at++)
        longest = fmax(longest, decimal_value(series->blocks.items[at].dit_ms) +
                                    fmax(decimal_value(series->blocks.items[at].vae_ms), 0));
    return longest < COMPILE_BLOCK_MS ? longest : NAN;
}

/* After the last prompt, ranks exit one by one while the others write videos and profiles. */
static bool is_finishing(const struct pass *pass)
{
    const struct stage *video = vec_last(&pass->stages[STAGE_VIDEO]), *saved = vec_last(&pass->stages[STAGE_SAVED]);
    int done = MAX_OF(video ? video->prompt + 1 : 0, saved ? saved->prompt + 1 : 0);
    return pass->info.summarized || (pass->info.prompts && done >= pass->info.prompts);
}

/* How long the run went on printing after the pass last got anywhere: stuck ranks repeat that they are waiting. */
static nanos chatter(const struct run *run, const struct pass *pass)
{
    nanos newest = 0;
    vec_each (series, &pass->series)
        newest = series->blocks.count ? MAX_OF(newest, vec_last(&series->blocks)->time) : newest;
    for (size_t kind = 0; kind < STAGE_KINDS; kind++)
        newest = pass->stages[kind].count ? MAX_OF(newest, vec_last(&pass->stages[kind])->time) : newest;
    return newest ? MAX_OF(run->last_time - newest, 0) : 0;
}

/* Training waits by its own pace: the longest recent step, and beyond that time to write a checkpoint. */
static void survey_training(const struct run *run, const struct probe *probe, struct evidence *evidence)
{
    enum { SETTLED_STEPS = 4 };
    const struct training_step *step = vec_last(&run->training.steps);
    const struct phase *phase = vec_last(&run->phases);
    struct training_pace pace = training_pace(run);
    if (!step || training_reached_total(run) || (phase && phase->moment > step->moment))
        return;
    nanos longest = (nanos)(fmin(fmax(fmax(pace.longest_seconds, pace.seconds_a_step), 0), 86400) * SECOND);
    bool settled = run->training.steps.count >= SETTLED_STEPS && longest;
    struct patience least = settled ? while_training : before_any_block;
    evidence->stepping = settled;
    evidence->patience = (struct patience){MAX_OF(least.remark, 2 * longest), MAX_OF(least.idle, 4 * longest),
                                           MAX_OF(least.busy, 6 * longest), MAX_OF(least.unseen, 10 * longest)};
    if (settled && probe && step->time) /* stuck ranks repeat that they are waiting */
        evidence->silent += MAX_OF(run->last_time - step->time, 0);
}

static bool is_after_result(const struct run *run)
{
    const struct milestone *last = vec_last(&run->training.milestones);
    const struct phase *phase = vec_last(&run->phases);
    return last && last->kind == MILESTONE_RESULT && (!phase || phase->moment < last->moment);
}

/* `own` is the pass of a pod that is a world of its own, or NULL for the run as a whole. */
static struct evidence survey(const struct run *run, const struct pass *own, const struct probe *probe, nanos silent)
{
    const struct phase *phase = own ? NULL : vec_last(&run->phases);
    struct evidence evidence = {own, probe, .silent = silent, .patience = outside_a_pass};
    if (phase && phase->pass != NO_PASS && !run->passes.items[phase->pass].info.ended)
        evidence.pass = &run->passes.items[phase->pass];
    const struct progress *counted = vec_last(&run->progress);
    if (phase && counted && counted->moment >= phase->moment)
        evidence.neffs_to_capture = counted->total;
    evidence.capturing = (phase && text_equal(phase->label, "NEFFs")) || (probe && probe->profilers);
    if (evidence.pass) {
        double pace = steady_pace(evidence.pass);
        evidence.finishing = is_finishing(evidence.pass);
        evidence.steady = !isnan(pace) && !evidence.finishing;
        evidence.patience = evidence.steady ? while_steady : evidence.finishing ? outside_a_pass : while_starting;
        if (!evidence.pass->series.count && !evidence.finishing) /* a warmup says nothing for a whole prompt */
            evidence.patience = before_any_block;
        if (evidence.steady) {
            evidence.patience.remark = MAX_OF(evidence.patience.remark, (nanos)(2 * pace) * MILLISECOND);
            evidence.patience.idle = MAX_OF(evidence.patience.idle, (nanos)(4 * pace) * MILLISECOND);
        }
        evidence.silent += probe && (evidence.steady || own) ? chatter(run, evidence.pass) : 0;
    }
    evidence.compiled = run_neffs_compiled_lately(run, MIN_OF(silent, while_starting.idle));
    survey_training(run, probe, &evidence);
    evidence.after_result = is_after_result(run);
    evidence.finishing |= evidence.after_result || training_reached_total(run);
    bool expects_blocks = evidence.pass && evidence.pass->series.count && !evidence.finishing && probe;
    snprintf(evidence.quiet, sizeof evidence.quiet, "no %s for %s",
             expects_blocks      ? "block"
             : evidence.stepping ? "step"
                                 : "output",
             span(evidence.silent).text);
    return evidence;
}

static struct silence judge_unseen(const struct evidence *evidence)
{
    if (evidence->silent < MAX_OF(MINUTE, evidence->stepping ? evidence->patience.remark : 0))
        return (struct silence){0};
    if (evidence->capturing)
        return verdict(SILENCE_BUSY, "%s; capturing NEFFs is silent, and can take hours", evidence->quiet);
    if (evidence->after_result)
        return verdict(SILENCE_UNCLEAR,
                       "%s since its last result; it may have finished, with the pod kept alive (no tap to tell)",
                       evidence->quiet);
    if (evidence->silent >= evidence->patience.unseen)
        return verdict(SILENCE_HUNG, "likely hung: %s, longer than buffering or compiling should take (no tap to tell)",
                       evidence->quiet);
    return verdict(SILENCE_UNCLEAR, "%s; grep's buffering may be the cause%s", evidence->quiet,
                   evidence->pass && !evidence->steady ? ", or compilation" : "");
}

/* "rank 5", "ranks 2, 5", "ranks 0, 1, 2 and 9 more" */
static struct buf name_ranks(const struct probe *probe, enum rank_state state)
{
    struct buf names = {0};
    int count = probe_count(probe, state), named = 0;
    vec_each (rank, &probe->ranks)
        if (rank->state == state && named < 3)
            buf_printf(&names, "%s%d", named++ ? ", " : count > 1 ? "ranks " : "rank ", rank->rank);
    if (count > named)
        buf_printf(&names, " and %d more", count - named);
    return names;
}

/* The others wait for ever for a rank that is gone. A launcher that notices ends them within seconds. */
static struct silence judge_missing(const struct evidence *evidence, enum rank_state state)
{
    const struct probe *probe = evidence->probe;
    nanos longest = -1;
    vec_each (rank, &probe->ranks)
        longest = rank->state == state ? MAX_OF(longest, rank->state_for) : longest;
    if (longest < 0 || probe_count(probe, RANK_EXITED) == (int)probe->ranks.count || evidence->finishing)
        return (struct silence){0};
    bool waiting = evidence->steady || probe->idle_for >= 10 * SECOND;
    bool hung = waiting && evidence->silent >= while_steady.idle && longest >= 10 * SECOND;
    struct buf names = name_ranks(probe, state);
    struct silence silence = verdict(hung ? SILENCE_HUNG : SILENCE_UNCLEAR, "%s%s %s, %s", hung ? "likely hung: " : "",
                                     buf_text(&names), rank_state_names[state], evidence->quiet);
    buf_free(&names);
    return silence;
}

/* Idleness must have been seen for a good part of the time allowed: the tap may have only just come. */
static bool idle_too_long(const struct evidence *evidence, nanos allowed)
{
    return evidence->silent >= allowed && evidence->probe->idle_for >= allowed / 3;
}

static struct silence judge_compilers(const struct evidence *evidence)
{
    int count = evidence->probe->compilers;
    const char *plural = count > 1 ? "es" : "";
    if (idle_too_long(evidence, outside_a_pass.idle))
        return verdict(SILENCE_HUNG, "likely hung: %s, %d neuronx-cc process%s idle", evidence->quiet, count, plural);
    return verdict(SILENCE_COMPILING, "compiling, %d neuronx-cc process%s, %s", count, plural,
                   span(evidence->silent).text);
}

static struct silence judge_captures(const struct evidence *evidence)
{
    const struct probe *probe = evidence->probe;
    char count[48] = "";
    /* The tap counts the NEFFs in one rank's folder, and the Job captures those of all ranks. */
    double total = evidence->neffs_to_capture > 0 ? evidence->neffs_to_capture : probe->captures_total;
    if (probe->captures >= 0 && total > 0 && total >= probe->captures)
        snprintf(count, sizeof count, ", %d of %.0f done", probe->captures, total);
    else if (probe->captures >= 0)
        snprintf(count, sizeof count, ", %d done", probe->captures);
    if (idle_too_long(evidence, outside_a_pass.idle))
        return verdict(SILENCE_HUNG, "likely hung: capturing NEFFs%s, idle for %s", count, span(probe->idle_for).text);
    return verdict(SILENCE_BUSY, "capturing NEFFs%s, %s", count, span(evidence->silent).text);
}

static struct silence judge_processes(const struct evidence *evidence)
{
    const struct probe *probe = evidence->probe;
    int alive = (int)probe->ranks.count - probe_count(probe, RANK_EXITED), working = probe_count(probe, RANK_WORKING);
    const char *idle = alive ? "all ranks idle" : "every process idle";
    if (!alive && evidence->after_result && idle_too_long(evidence, outside_a_pass.remark))
        return verdict(SILENCE_FINISHED, "finished, pod kept alive: %s since its last result, and no rank is left",
                       evidence->quiet);
    if (idle_too_long(evidence, alive ? evidence->patience.idle : outside_a_pass.idle))
        return verdict(SILENCE_HUNG, "likely hung: %s, %s", evidence->quiet, idle);
    if (working && evidence->silent >= evidence->patience.busy && probe->no_compiler_for >= evidence->patience.busy / 3)
        return verdict(SILENCE_HUNG, "likely hung: %s, %d of %d ranks using the CPU but no compiler", evidence->quiet,
                       working, alive);
    if (working)
        return verdict(evidence->steady ? SILENCE_UNCLEAR : SILENCE_BUSY, "%s, %d of %d ranks working, no compiler",
                       evidence->quiet, working, alive);
    if (probe->idle_for)
        return verdict(SILENCE_UNCLEAR, "%s, %s", evidence->quiet, idle);
    if (isnan(probe->other_cpu_percent))
        return (struct silence){0};
    return verdict(SILENCE_BUSY, "%s, the container is working", evidence->quiet);
}

static struct silence judge(const struct evidence *evidence)
{
    const struct probe *probe = evidence->probe;
    if (!probe)
        return judge_unseen(evidence);
    struct silence missing = judge_missing(evidence, RANK_STOPPED);
    if (!missing.verdict)
        missing = judge_missing(evidence, RANK_EXITED);
    if (missing.verdict)
        return missing;
    if (probe->compilers)
        return judge_compilers(evidence);
    if (evidence->capturing)
        return judge_captures(evidence);
    if (evidence->compiled > 0) /* a native compile runs inside the ranks, and prints nothing */
        return verdict(SILENCE_COMPILING, "compiling, %.0f more in the NEFF cache lately, %s", evidence->compiled,
                       span(evidence->silent).text);
    return evidence->silent < evidence->patience.remark ? (struct silence){0} : judge_processes(evidence);
}

/* What a glance saw is taken to have held all along. */
static void stretch(struct probe *probe, nanos silent)
{
    probe->idle_for = probe->idle_for ? silent : 0;
    probe->no_compiler_for = probe->compilers ? 0 : silent;
    vec_each (rank, &probe->ranks)
        rank->state_for = silent;
}

/* A hang ends when the run goes on, not when something in the container stirs or the tap reconnects. */
static struct silence judge_or_recall(const struct run *run, const char *pod, const struct evidence *evidence)
{
    struct silence silence = judge(evidence);
    const struct noted_silence *noted = run_silence(run);
    double seconds = (double)evidence->silent / (double)SECOND;
    if (silence.verdict != SILENCE_HUNG && silence.verdict != SILENCE_COMPILING && noted &&
        noted->verdict == SILENCE_HUNG && noted->pod == pod && seconds >= noted->seconds)
        silence = verdict(SILENCE_HUNG, "likely hung: %s", evidence->quiet);
    silence.seconds = seconds;
    return silence;
}

/* Of pods that are worlds of their own, one may hang while the others go on. */
static struct silence judge_worlds(const struct run *run, nanos silent, bool glance)
{
    struct silence found = {0};
    struct probe probe = {0};
    vec_each (pass, &run->passes) {
        const char *pod = pass->info.pod;
        if (found.pod || !pod || pass->info.ended || pass->info.superseded || !run_pod_probe(run, pod, &probe))
            continue;
        struct evidence evidence = survey(run, pass, &probe, silent);
        if (glance)
            stretch(&probe, evidence.silent);
        struct silence silence = judge_or_recall(run, pod, &evidence);
        if (silence.verdict == SILENCE_HUNG) {
            found = verdict(SILENCE_HUNG, "%s, in pod %.63s", silence.text, pod);
            found.seconds = silence.seconds;
            found.pod = pod;
        }
    }
    vec_free(&probe.ranks);
    return found;
}

static struct silence judge_run(const struct run *run, const struct probe *probe, nanos silent, bool glance)
{
    struct evidence evidence = survey(run, NULL, probe, silent);
    bool other_work = run->training.steps.count || run->training.milestones.count;
    if (!run->info.closed && run->info.done && other_work && silent >= outside_a_pass.remark) {
        struct silence finished = verdict(SILENCE_FINISHED, "finished, pod kept alive for %s", span(silent).text);
        finished.seconds = (double)silent / (double)SECOND;
        return finished;
    }
    if (run->info.closed || run->info.done)
        return (struct silence){0};
    struct silence of_one = probe ? judge_worlds(run, silent, glance) : (struct silence){0};
    return of_one.pod || evidence.silent < 5 * SECOND ? of_one : judge_or_recall(run, NULL, &evidence);
}

struct silence silence_judge(const struct run *run, const struct probe *probe, nanos silent)
{
    return judge_run(run, probe, silent, false);
}

struct silence silence_glance(const struct run *run, struct probe *probe, nanos silent)
{
    if (probe)
        stretch(probe, silent);
    return judge_run(run, probe, silent, true);
}
