#include "analysis/stacks.h"

#include "base/file.h"

#define MOST_GROUPS_TOLD 3
#define MOST_RANGES_TOLD 8
#define SAME_LOOK (6 * MINUTE) /* a little more than passes between a rank's routine stacks */

bool stack_frame_is_library(const struct stack_frame *frame)
{
    return strstr(frame->file, "/lib/python") || strstr(frame->file, "-packages/") || *frame->file == '<';
}

bool stack_frame_is_wait(const struct stack_frame *frame)
{
    static const char *const words[] = {"all_reduce",     "allreduce",   "all_gather", "allgather",
                                        "reduce_scatter", "all_to_all",  "barrier",    "rendezvous",
                                        "synchroniz",     "wait_device", "wait_tensor"};
    for (size_t at = 0; at < COUNT_OF(words); at++)
        if (strstr(frame->function, words[at]))
            return true;
    return text_ends(frame->file, "distributed_c10d.py") || text_ends(frame->file, "_functional_collectives.py");
}

static bool waits(const struct rank_stack *stack)
{
    return stack->frames.count && stack_frame_is_wait(&stack->frames.items[0]);
}

static bool same_stack(const struct rank_stack *a, const struct rank_stack *b)
{
    bool same = a->frames.count == b->frames.count && (a->frames.count || a->state == b->state);
    for (size_t at = 0; same && at < a->frames.count; at++)
        same = stack_frame_equal(&a->frames.items[at], &b->frames.items[at]);
    return same;
}

static int smallest_first(const void *a, const void *b)
{
    const struct stack_group *first = a, *second = b;
    if (first->ranks.count != second->ranks.count)
        return first->ranks.count < second->ranks.count ? -1 : 1;
    if (waits(first->stack) != waits(second->stack))
        return waits(first->stack) - waits(second->stack);
    return first->stack->rank - second->stack->rank;
}

static void add_to_group(struct stack_groups *groups, const struct rank_stack *stack)
{
    struct stack_group *found = NULL;
    vec_each (group, &groups->list)
        found = !found && same_stack(group->stack, stack) ? group : found;
    if (!found) {
        found = vec_add(&groups->list);
        found->stack = stack;
    }
    vec_push(&found->ranks, stack->rank);
    groups->without_frames |= !stack->frames.count;
}

static const char *world_of(const struct run *run, const struct rank_stack *stack)
{
    return stack->pass != NO_PASS && (size_t)stack->pass < run->passes.count && run->passes.items[stack->pass].info.pod
               ? stack->pod
               : NULL;
}

/* Of that pod, or with NULL of any. */
static const struct rank_stack *newest_stack(const struct run *run, const char *pod)
{
    const struct rank_stack *newest = NULL;
    for (size_t at = 0, count = RUN_COUNT_UNTIL(&run->stack_log.stacks, run->now); at < count; at++) {
        const struct rank_stack *stack = &run->stack_log.stacks.items[at];
        newest = (!pod || stack->pod == pod) && (!newest || stack->time >= newest->time) ? stack : newest;
    }
    return newest;
}

/* The ranks that were seen together with this one. */
static struct stack_groups groups_around(const struct run *run, const struct rank_stack *newest)
{
    if (!newest)
        return (struct stack_groups){0};
    struct stack_groups groups = {.time = newest->time, .pod = world_of(run, newest)};
    const struct rank_stack **by_rank = mem_array(RUN_MAX_RANKS, sizeof(struct rank_stack *));
    for (size_t at = 0, count = RUN_COUNT_UNTIL(&run->stack_log.stacks, run->now); at < count; at++) {
        const struct rank_stack *stack = &run->stack_log.stacks.items[at], *before = by_rank[stack->rank];
        if ((!groups.pod || stack->pod == groups.pod) && (!before || stack->time >= before->time))
            by_rank[stack->rank] = stack;
    }
    for (int rank = 0; rank < RUN_MAX_RANKS; rank++)
        if (by_rank[rank] && by_rank[rank]->pass == newest->pass && newest->time - by_rank[rank]->time < SAME_LOOK)
            add_to_group(&groups, by_rank[rank]);
    free(by_rank);
    vec_sort(&groups.list, smallest_first);
    return groups;
}

struct stack_groups run_stack_groups(const struct run *run)
{
    const char *hung = NULL;
    for (size_t count = RUN_COUNT_UNTIL(&run->stack_log.silences, run->now); count && !hung; count--)
        hung = run->stack_log.silences.items[count - 1].pod;
    return groups_around(run, newest_stack(run, hung));
}

stack_worlds run_stack_worlds(const struct run *run)
{
    stack_worlds worlds = {0};
    vec_push(&worlds, run_stack_groups(run));
    vec_each (pass, &run->passes) {
        bool known = !pass->info.pod || pass->info.superseded || !worlds.items[0].pod;
        vec_each (world, &worlds)
            known |= world->pod == pass->info.pod;
        const struct rank_stack *newest = known ? NULL : newest_stack(run, pass->info.pod);
        if (newest && world_of(run, newest))
            vec_push(&worlds, groups_around(run, newest));
    }
    return worlds;
}

void stack_worlds_free(stack_worlds *worlds)
{
    vec_each (world, worlds)
        stack_groups_free(world);
    vec_free(worlds);
}

void stack_groups_free(struct stack_groups *groups)
{
    vec_each (group, &groups->list)
        vec_free(&group->ranks);
    vec_free(&groups->list);
}

const struct stack_group *stack_group_of(const struct stack_groups *groups, int rank)
{
    vec_each (group, &groups->list)
        vec_each (member, &group->ranks)
            if (*member == rank)
                return group;
    return NULL;
}

/* The only one that does not wait; failing that, one that is smaller than all the rest. */
const struct stack_group *stack_groups_odd(const struct stack_groups *groups)
{
    const struct stack_group *working = NULL, *first = groups->list.items;
    size_t working_groups = 0;
    if (groups->list.count < 2)
        return NULL;
    vec_each (group, &groups->list)
        if (!waits(group->stack)) {
            working = group;
            working_groups++;
        }
    if (working_groups == 1)
        return working;
    bool alone = first->ranks.count < first[1].ranks.count && !groups->without_frames;
    return alone && !(working && waits(first->stack)) ? first : NULL;
}

void rank_list_describe(const rank_list *ranks, struct buf *out)
{
    const int *rank = ranks->items;
    buf_add_text(out, ranks->count == 1 ? "rank " : "ranks ");
    for (size_t at = 0, ranges = 0, last; at < ranks->count; at = last + 1) {
        if (++ranges > MOST_RANGES_TOLD) {
            buf_printf(out, " and %zu more", ranks->count - at);
            return;
        }
        for (last = at; last + 1 < ranks->count && rank[last + 1] == rank[last] + 1;)
            last++;
        last = last - at < 3 ? at : last;
        buf_printf(out, "%s%d", !at ? "" : last + 1 == ranks->count ? " and " : ", ", rank[at]);
        if (last > at)
            buf_printf(out, "-%d", rank[last]);
    }
}

void stack_frame_describe(const struct stack_frame *frame, struct buf *out)
{
    buf_printf(out, "%s (%s:%d)", frame->function, file_base_name(frame->file), frame->line);
}

/* The innermost frame of the workload's own, which is the line that its author can change. */
static const struct stack_frame *own_frame(const struct rank_stack *stack)
{
    vec_each (frame, &stack->frames)
        if (!stack_frame_is_library(frame))
            return frame;
    return stack->frames.items;
}

const struct stack_frame *stack_telling_frame(const struct rank_stack *stack)
{
    return waits(stack) ? stack->frames.items : own_frame(stack);
}

static void describe_group(const struct stack_group *group, bool with_caller, struct buf *out)
{
    const struct rank_stack *stack = group->stack;
    bool one = group->ranks.count == 1;
    rank_list_describe(&group->ranks, out);
    if (!stack->frames.count) {
        buf_printf(out, " %s %s", one ? "is" : "are", stack->state ? stack->state : "in an unknown state");
        return;
    }
    if (waits(stack))
        buf_printf(out, " wait%s in %s%s", one ? "s" : "", stack->frames.items[0].function, with_caller ? ", at " : "");
    else
        buf_printf(out, " %s in ", one ? "is" : "are");
    if (!waits(stack) || with_caller)
        stack_frame_describe(own_frame(stack), out);
}

void stack_groups_describe(const struct stack_groups *groups, struct buf *out)
{
    const struct stack_group *odd = stack_groups_odd(groups);
    size_t told = odd != NULL;
    /* Where none is at work, the lines that they wait at are all that tells them apart. */
    bool with_caller = !odd || waits(odd->stack);
    if (groups->pod)
        buf_printf(out, "in pod %s, ", groups->pod);
    if (odd)
        describe_group(odd, with_caller, out);
    vec_each (group, &groups->list) {
        if (group == odd || told == MOST_GROUPS_TOLD)
            continue;
        buf_add_text(out, told++ ? "; " : "");
        describe_group(group, with_caller, out);
    }
    if (told < groups->list.count)
        buf_printf(out, "; and %zu more stack%s", groups->list.count - told, groups->list.count - told > 1 ? "s" : "");
}
