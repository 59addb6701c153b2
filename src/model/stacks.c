#include "model/stacks.h"

const char *const stack_source_names[] = {"hook", "py-spy", "proc", NULL};
const char *const silence_verdict_names[] = {"normal", "compiling", "busy", "unclear", "hung", "finished", NULL};

#define SAME_RANK(a, b) ((a).rank == (b).rank && (a).pod == (b).pod)
#define DROP(list, at) (vec_free(&(list)->items[at].frames), vec_remove(list, at))

void stack_log_add_stack(struct stack_log *log, struct rank_stack stack)
{
    size_t after = log->stacks.count;
    while (after && !SAME_RANK(log->stacks.items[after - 1], stack))
        after--;
    if (after && log->stacks.items[after - 1].routine)
        DROP(&log->stacks, after - 1);
    if (log->stacks.count == STACK_MAX_ENTRIES)
        DROP(&log->stacks, 0);
    vec_push(&log->stacks, stack);
}

void stack_log_add_samples(struct stack_log *log, struct rank_samples samples)
{
    size_t after = log->samples.count;
    while (after && !SAME_RANK(log->samples.items[after - 1], samples))
        after--;
    bool follows = after && log->samples.items[after - 1].pass == samples.pass;
    unsigned last = follows ? log->samples.items[after - 1].serial : 0;
    if (last & (last - 1))
        DROP(&log->samples, after - 1);
    if (log->samples.count == STACK_MAX_ENTRIES)
        DROP(&log->samples, 0);
    samples.serial = last + 1;
    vec_push(&log->samples, samples);
}

void stack_log_add_silence(struct stack_log *log, struct noted_silence silence)
{
    /* One pod's telemetry may be read after another's. An earlier verdict does not replace a later one. */
    if (log->silences.count && silence.time < vec_back(&log->silences)->time)
        return;
    if (log->silences.count == STACK_MAX_ENTRIES)
        vec_remove(&log->silences, 0);
    vec_push(&log->silences, silence);
}

void stack_log_free(struct stack_log *log)
{
    vec_each (stack, &log->stacks)
        vec_free(&stack->frames);
    vec_each (samples, &log->samples)
        vec_free(&samples->frames);
    vec_free(&log->stacks);
    vec_free(&log->samples);
    vec_free(&log->silences);
}
