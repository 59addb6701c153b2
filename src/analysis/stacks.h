/* Where each rank is, or was when last seen: the newest stacks, grouped, and what they say together. */
#ifndef RFTOP_ANALYSIS_STACKS_H
#define RFTOP_ANALYSIS_STACKS_H

#include "model/run.h"

typedef VEC(int) rank_list;

/* Ranks with the same stack. */
struct stack_group {
    rank_list ranks;                /* in order */
    const struct rank_stack *stack; /* the first one's, borrowed from the run */
};

struct stack_groups {
    VEC(struct stack_group) list; /* the smallest first, and of equals those that do not wait */
    nanos time;                   /* of the newest; 0 if there is none */
    bool without_frames;          /* some rank has only what /proc says */
    const char *pod;              /* whose ranks they are, if pods are worlds of their own; else NULL */
};

/* Where pods are worlds of their own, these are the ranks of the one that was last found hung, or else last seen. */
struct stack_groups run_stack_groups(const struct run *run);
/* For each such world in turn, that one first; in any other run, those alone. */
typedef VEC(struct stack_groups) stack_worlds;
stack_worlds run_stack_worlds(const struct run *run);
void stack_worlds_free(stack_worlds *worlds);
void stack_groups_free(struct stack_groups *groups);
/* NULL if the rank is in none. */
const struct stack_group *stack_group_of(const struct stack_groups *groups, int rank);
/* The group that the others seem to wait for, or NULL. */
const struct stack_group *stack_groups_odd(const struct stack_groups *groups);

/* These append. */

/* "rank 2 is in place_shard (e2e_pipeline.py:41); ranks 0, 1 and 3 wait in all_reduce" */
void stack_groups_describe(const struct stack_groups *groups, struct buf *out);
/* "rank 2", "ranks 0, 1 and 3", "ranks 0-4, 6 and 7" */
void rank_list_describe(const rank_list *ranks, struct buf *out);
/* "place_shard (e2e_pipeline.py:41)" */
void stack_frame_describe(const struct stack_frame *frame, struct buf *out);

/* Of a stack with frames: the wait that it is in, or else the innermost frame of the workload's own. */
const struct stack_frame *stack_telling_frame(const struct rank_stack *stack);
/* Whether it is in Python's own library or an installed package. */
bool stack_frame_is_library(const struct stack_frame *frame);
/* Whether its name says that a rank with this innermost frame waits for its peers or its device. Many waits have no
 * telling name, so false proves nothing. */
bool stack_frame_is_wait(const struct stack_frame *frame);

#define STACKS_WITHOUT_HOOK                                                                                            \
    "Only the kernel's view is known of ranks without the hook or a py-spy that may attach. Launch with --instrument " \
    "to get each rank's Python stack, down to the line."

#endif
