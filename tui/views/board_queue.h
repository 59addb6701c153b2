/* The points of sweeps that have no Job yet, as runs for the board. */
#ifndef RFTOP_TUI_VIEWS_BOARD_QUEUE_H
#define RFTOP_TUI_VIEWS_BOARD_QUEUE_H

#include "tui/views/board_run.h"

struct queued_point {
    char *source, *job;
    struct summary summary; /* only the keys that the sweep varies */
};

struct queued_sweep {
    char *name;
    uint64_t stamp; /* of its file */
    bool driven;
    VEC(struct queued_point) points;
};

/* A zeroed one is empty; the holder calls board_queue_free. */
struct board_queue {
    VEC(struct queued_sweep) sweeps;
    nanos look_after;
};

/* Looks at the disk, unless it did a moment ago. Returns whether anything has changed. */
bool board_queue_update(struct board_queue *queue);
/* It borrows from the queue, until the next change. */
struct board_run board_queue_run(const struct queued_sweep *sweep, const struct queued_point *point);
void board_queue_free(struct board_queue *queue);

#endif
