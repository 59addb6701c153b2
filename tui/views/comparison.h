/* The run beside its baseline, kept until either changes, and the ways of showing it. The holder zeroes it first, and
 * calls comparison_free. */
#ifndef RFTOP_TUI_VIEWS_COMPARISON_H
#define RFTOP_TUI_VIEWS_COMPARISON_H

#include "analysis/highlights.h"
#include "report/words.h"
#include "tui/views/view.h"
#include "tui/widgets/sheet.h"
#include "tui/widgets/table.h"

#define COMPARISON_WIDTH 54

struct compared_metric {
    struct metric metric; /* for its name and unit */
    const char *statistic;
    double base, new, change_percent;
};

struct comparison {
    struct diff *diff;
    struct highlights highlights;
    struct words directories[2]; /* the names of the baseline's run directory and the run's, or dashes */
    VEC(double) blocks[2];       /* the fps of their steady blocks, without those that compiled */
    VEC(struct compared_metric) metrics;
    bool partial; /* a run is very long, and only its newest blocks or points were compared */
    unsigned long revision;
};

/* The frame must have a baseline. */
void comparison_update(struct comparison *comparison, const struct view_data *data);
void comparison_free(struct comparison *comparison);

/* One row, or nothing if neither run has an fps. Returns whether it drew. */
bool comparison_draw_verdict(const struct comparison *comparison, struct canvas *canvas, struct rect line);
/* The figures, the blocks' spread, phases, set-up and time by class. */
void comparison_write(const struct comparison *comparison, struct sheet *sheet);
struct table_source comparison_neffs(const struct comparison *comparison);
struct table_source comparison_metrics(const struct comparison *comparison);

#endif
