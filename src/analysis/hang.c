#include "analysis/hang.h"

#include "analysis/stacks.h"

#define LAST_WORDS (2 * MINUTE) /* longer than a pod is usually given to stop */

#define GREW(vec, from, until) (RUN_COUNT_UNTIL(vec, until) > RUN_COUNT_UNTIL(vec, from))

static bool got_further(const struct run *run, moment from, moment until)
{
    bool further = GREW(&run->phases, from, until) || GREW(&run->progress, from, until);
    size_t passes = RUN_COUNT_UNTIL(&run->passes, until);
    if (passes) {
        const struct pass *pass = &run->passes.items[passes - 1];
        vec_each (series, &pass->series)
            further |= GREW(&series->blocks, from, until);
        for (int kind = 0; kind < STAGE_KINDS; kind++)
            further |= GREW(&pass->stages[kind], from, until);
    }
    vec_each (metric, &run->metrics) {
        size_t count = RUN_COUNT_UNTIL(&metric->points, until);
        moment newest = count ? metric->points.items[count - 1].moment : 0;
        further |= newest > from && run_stream(run, run_locate(run, newest).stream)->identity.role != STREAM_TELEMETRY;
    }
    return further;
}

const struct noted_silence *run_silence(const struct run *run)
{
    size_t count = RUN_COUNT_UNTIL(&run->stack_log.silences, run->now);
    const struct noted_silence *newest = count ? &run->stack_log.silences.items[count - 1] : NULL;
    bool stands =
        newest && newest->verdict != SILENCE_NORMAL && !run->info.done && !got_further(run, newest->moment, run->now);
    return stands ? newest : NULL;
}

/* What a process prints as it is stopped does not end a hang. */
static const struct noted_silence *hang_at_failure(const struct run *run, const struct diagnosis *diagnosis)
{
    moment until = diagnosis->moment ? diagnosis->moment : run->now;
    size_t ticks = RUN_COUNT_UNTIL(&run->ticks, until);
    nanos failed_at =
        diagnosis->moment && ticks ? run->ticks.items[ticks - 1].time : MAX_OF(run->last_time, run->info.ending.time);
    for (size_t count = RUN_COUNT_UNTIL(&run->stack_log.silences, until); count; count--) {
        const struct noted_silence *silence = &run->stack_log.silences.items[count - 1];
        if (silence->verdict == SILENCE_HUNG)
            return got_further(run, silence->moment, until) ? NULL : silence;
        if (failed_at - silence->time > LAST_WORDS)
            break;
    }
    return NULL;
}

void diagnose_hang(const struct run *run, bool stopped, struct diagnosis *diagnosis)
{
    const struct noted_silence *hang = diagnosis->hang = hang_at_failure(run, diagnosis);
    if (!hang || !stopped)
        return;
    struct stack_groups groups = run_stack_groups(run);
    const struct stack_group *odd = stack_groups_odd(&groups);
    diagnosis->kind = FAILURE_HUNG;
    diagnosis->rank = odd && odd->ranks.count == 1 ? odd->ranks.items[0] : NO_RANK;
    diagnosis->message = hang->text;
    diagnosis->advice = !groups.list.count || groups.without_frames ? failure_advice(FAILURE_HUNG)
                        : odd ? "It had hung before it was stopped. Start at the line that the odd rank was at."
                              : "It had hung before it was stopped, with no rank apart from the rest. Check that all "
                                "run the same collectives in the same order, and the network between the pods.";
    diagnosis->moment = 0;
    diagnosis->pod_name = NULL;
    if (diagnosis->rank != NO_RANK)
        diagnosis->pod_name = run_stream(run, run_locate(run, odd->stack->moment).stream)->identity.pod;
    *diagnosis->repeats = *diagnosis->victims = '\0';
    stack_groups_free(&groups);
}
