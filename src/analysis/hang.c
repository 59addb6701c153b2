#include "analysis/hang.h"

#include "analysis/stacks.h"

#define LAST_WORDS (2 * MINUTE) /* longer than a pod is usually given to stop */

/* Whether a fact ends the silence. A pod's log may be read after another pod's verdict, so a fact that is stamped
 * before the silence does not. Its middle is the mark, since the pods' clocks may differ. */
static bool breaks(const struct noted_silence *silence, moment arrived, nanos stamp)
{
    return arrived > silence->moment && (!stamp || stamp > silence->time - (nanos)(silence->seconds / 2 * SECOND));
}

#define NEWEST(vec, until) (&(vec)->items[RUN_COUNT_UNTIL(vec, until) - 1])
#define GREW(vec, silence, until) \
    (RUN_COUNT_UNTIL(vec, until) && breaks(silence, NEWEST(vec, until)->moment, NEWEST(vec, until)->time))

static bool pass_got_further(const struct pass *pass, const struct noted_silence *silence, moment until)
{
    bool further = false;
    vec_each (series, &pass->series)
        further |= GREW(&series->blocks, silence, until);
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        further |= GREW(&pass->stages[kind], silence, until);
    return further;
}

static bool got_further(const struct run *run, const struct noted_silence *silence, moment until)
{
    bool further = false;
    if (silence->pod) {
        vec_each (pass, &run->passes)
            further |=
                pass->info.pod == silence->pod && (pass->info.superseded || pass_got_further(pass, silence, until));
        return further;
    }
    further = GREW(&run->phases, silence, until) || GREW(&run->progress, silence, until) ||
              (RUN_COUNT_UNTIL(&run->passes, until) && pass_got_further(NEWEST(&run->passes, until), silence, until));
    vec_each (metric, &run->metrics) {
        if (!GREW(&metric->points, silence, until))
            continue;
        struct place place = run_locate(run, NEWEST(&metric->points, until)->moment);
        further |= run_stream(run, place.stream)->identity.role != STREAM_TELEMETRY;
    }
    return further;
}

const struct noted_silence *run_silence(const struct run *run)
{
    size_t count = RUN_COUNT_UNTIL(&run->stack_log.silences, run->now);
    const struct noted_silence *newest = count ? &run->stack_log.silences.items[count - 1] : NULL;
    bool stands = newest && newest->verdict != SILENCE_NORMAL && !run->info.done && !got_further(run, newest, run->now);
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
            return got_further(run, silence, until) ? NULL : silence;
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
    diagnosis->pod_name = hang->pod;
    if (diagnosis->rank != NO_RANK)
        diagnosis->pod_name = run_stream(run, run_locate(run, odd->stack->moment).stream)->identity.pod;
    *diagnosis->repeats = *diagnosis->victims = '\0';
    stack_groups_free(&groups);
}
