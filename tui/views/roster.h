/* Every rank of a pass, with what the log and the probe say of it, and the two ways of showing them all at a glance.
 * It borrows the frame and the digest, so it lives for one frame. */
#ifndef RFTOP_TUI_VIEWS_ROSTER_H
#define RFTOP_TUI_VIEWS_ROSTER_H

#include "analysis/progress.h"
#include "analysis/stacks.h"
#include "model/probe.h"
#include "tui/views/pass_figures.h"

/* The gravest last. */
enum condition {
    CONDITION_UNKNOWN,
    CONDITION_INFERRED, /* it prints nothing, and is taken to be where rank 0 is */
    CONDITION_PRINTING,
    CONDITION_ENDED,
    CONDITION_RUNNING,
    CONDITION_WORKING,
    CONDITION_IDLE,
    CONDITION_WAITING, /* in a hang, for another */
    CONDITION_STRAGGLER,
    CONDITION_STUCK,
    CONDITION_STOPPED,
    CONDITION_EXITED,
    CONDITION_FAILED,
    CONDITIONS
};

struct condition_look {
    const char *mark, *word; /* the marks differ in ASCII too */
    unsigned style;
};
extern const struct condition_look condition_looks[CONDITIONS];

struct member {
    struct rank_position position;
    const struct rank_stats *stats; /* NULL unless it prints timings or was sampled */
    const struct probe_rank *probe; /* NULL unless it is measured */
    const struct rank_stack *stack; /* or NULL */
    enum condition state;           /* never CONDITION_STRAGGLER */
    enum condition shown;           /* its state, or that it is a straggler, whichever is graver */
};

struct roster {
    const struct pass *pass; /* may be NULL */
    int count;
    struct member *members; /* by rank */
    int group;              /* ranks in a tensor-parallel group; 0 if unknown */
    bool measured;
    bool has_stacks;
    bool has_waiting; /* the time that ranks wait is known, which says more than their equal timings */
    const struct pass_figures *figures;
};

struct roster roster_open(const struct view_data *data, const struct pass_figures *figures);
void roster_close(struct roster *roster);
/* Appends the ranks that are shown in that condition: "6", or "0-4, 6". Returns how many there are. */
int roster_list(const struct roster *roster, enum condition condition, struct buf *out);

/* How many cells the strip would draw: 1 if ranks have no figures of their own, and one line of words says it all. */
int roster_strip_cells(const struct roster *roster);
/* A cell for each rank, or where there are too many a mark for each, and a legend. `chosen` may be NO_RANK. */
void roster_draw_strip(const struct roster *roster, int chosen, struct canvas *canvas, struct rect area);
/* The rows that a grid needs: one for each tensor-parallel group, or more if a group is wider than the area. */
int roster_grid_rows(const struct roster *roster, int width);
void roster_draw_grid(const struct roster *roster, int chosen, struct canvas *canvas, struct rect area);

#endif
