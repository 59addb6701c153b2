#include "action/sweep/judgement.h"

#include <math.h>
#include <strings.h>

#include "action/sweep/sweep_work.h"
#include "analysis/stacks.h"
#include "report/sweep_results.h"
#include "report/words.h"

struct figure figure_of(const struct run *run, const struct summary *summary)
{
    return (struct figure){summary->objective, summary->noise, samples_of(run, summary)};
}

const struct phase *phase_after(const struct run *run, const char *label)
{
    bool seen = false;
    vec_each (phase, &run->phases) {
        bool same = strcasecmp(phase->label, label) == 0;
        if (seen && !same)
            return phase;
        seen = same;
    }
    return NULL;
}

void point_conclude(struct sweep_point *point, enum point_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    free(point->reason);
    point->reason = sweep_safe("%s", text);
    point->result = result;
    free(text);
}

void point_conclude_hung(struct sweep_point *point, const struct run *run, const char *evidence)
{
    struct stack_groups groups = run_stack_groups(run);
    struct buf where = {0};
    if (groups.list.count)
        stack_groups_describe(&groups, &where);
    bool adds = where.length && !strstr(evidence, where.data);
    point_conclude(point, RESULT_HUNG, "%s%s%s", evidence, adds ? "; " : "", adds ? where.data : "");
    mem_replace(&point->failure_kind, failure_kind_names[FAILURE_HUNG]);
    buf_free(&where);
    stack_groups_free(&groups);
}

/* A log that is being read again from its start has no figure yet, and must not take the last one away. */
static void take_figure(struct sweep_point *point, const struct run *run, const struct summary *summary)
{
    if (isfinite(summary->objective.value) || run->info.closed)
        point->figure = figure_of(run, summary);
}

static bool conclude_if_failed(struct sweep_point *point, const struct summary *summary)
{
    if (summary->failed) {
        point_conclude(point, RESULT_FAILED, "%s: %s", words_failure(&summary->diagnosis).text,
                       summary->diagnosis.message);
        mem_replace(&point->failure_kind, failure_kind_names[summary->diagnosis.kind]);
    } else if (summary->gate_failed) {
        point_conclude(point, RESULT_FAILED, "its accuracy gate failed");
    } else if (summary->diverged) {
        point_conclude(point, RESULT_FAILED, "a curve turned non-finite, and stayed so");
    }
    return summary->failed || summary->gate_failed || summary->diverged;
}

static void stop_if_worse(const struct sweep_record *record, struct sweep_point *point, const struct figure *reference,
                          const char *name, size_t rivals)
{
    const struct objective *objective = &reference->objective;
    struct run_noise repeats = sweep_run_noise(record);
    struct sequential_rule rule = {objective->better, record->stop_below,
                                   run_noise_known(repeats) ? sqrt(repeats.variance) : 0, rivals};
    struct sequential_verdict verdict = sequential_judge(&rule, &reference->samples, &point->figure.samples);
    if (verdict.stop && objective_comparable(objective, &point->figure.objective))
        point_conclude(point, RESULT_STOPPED, "%.1f%% worse than %s (%s %s), and surely %.1f%%, after %zu samples",
                       verdict.worse_percent, name, objective_text(objective).text, objective->unit,
                       verdict.least_percent, verdict.samples);
}

static void judge_against_others(const struct sweep_record *record, struct sweep_point *point)
{
    const struct sweep_point *best = NULL;
    size_t rivals = 0;
    vec_each (other, &record->points) {
        if (!sweep_point_counts(other) || !objective_comparable(&other->figure.objective, &point->figure.objective))
            continue;
        rivals++;
        if (!best || objective_gain_percent(&best->figure.objective, &other->figure.objective) > 0)
            best = other;
    }
    rivals += record->baseline != NULL;
    if (best)
        stop_if_worse(record, point, &best->figure, best->job, rivals);
    if (record->baseline && !point->result)
        stop_if_worse(record, point, &record->baseline_figure, "the baseline", rivals);
}

void point_judge_running(const struct sweep_record *record, struct sweep_point *point, const struct run *run)
{
    struct summary summary = summary_of(run, (struct job_facts){0});
    bool past = record->until && phase_after(run, record->until);
    take_figure(point, run, &summary);
    if (run_is_over(run)) {
        /* Its pod is about to end, and has all its artifacts. */
    } else if (past && !conclude_if_failed(point, &summary)) {
        point_conclude(point, RESULT_FINISHED, "ended once phase %s was over", record->until);
        point->figure.objective.partial &= objective_is_of_blocks(&summary.objective) && summary.pass != NO_PASS &&
                                           !run->passes.items[summary.pass].info.ended;
    } else if (!past && !summary.failed && isfinite(record->stop_below)) {
        judge_against_others(record, point);
    }
    summary_free(&summary);
}

void point_judge_ended(struct sweep_point *point, const struct run *run)
{
    struct summary summary = summary_of(run, (struct job_facts){0});
    take_figure(point, run, &summary);
    if (!conclude_if_failed(point, &summary) && summary.outcome == OUTCOME_SUCCEEDED)
        point->result = RESULT_FINISHED;
    else if (!point->result)
        point_conclude(point, RESULT_INCOMPLETE, "the run is %s, and its log ends in phase %s",
                       outcome_names[summary.outcome], *summary.phase ? summary.phase : "setup");
    summary_free(&summary);
}

void point_judge_kept_alive(struct sweep_point *point, const struct run *run)
{
    struct summary summary = summary_of(run, (struct job_facts){0});
    take_figure(point, run, &summary);
    if (!conclude_if_failed(point, &summary)) {
        point_conclude(point, RESULT_FINISHED, "its work was done, and its pod only kept alive");
        point->figure.objective.partial = false;
    }
    summary_free(&summary);
}
