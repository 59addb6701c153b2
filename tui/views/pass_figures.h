/* Which pass a view shows, and the analysis of it, kept until the run changes. The holder zeroes it first, and calls
 * pass_figures_clear. */
#ifndef RFTOP_TUI_VIEWS_PASS_FIGURES_H
#define RFTOP_TUI_VIEWS_PASS_FIGURES_H

#include "analysis/mfu.h"
#include "analysis/ranks.h"
#include "analysis/stats.h"
#include "analysis/warnings.h"
#include "tui/views/view.h"

struct pass_figures {
    int pass;     /* or NO_PASS, when the figures of a pass are all unknown */
    bool newest;  /* it is the one that the probe's ranks belong with */
    bool partial; /* the pass is very long, and the figures are of its newest stats.blocks */
    struct pass_stats stats;
    double compile_ms; /* pass_compile_threshold_ms */
    index_table indexes;
    rank_table ranks;
    /* While the pass is too young to show a straggler: the last pass's, if its label is not empty. */
    struct pass_label earlier_pass;
    int earlier_straggler;
    struct mfu mfu, headline_mfu;
    double profiler_overhead;

    int baseline_pass; /* the baseline's pass of the same kind, else as a rule its headline, or NO_PASS */
    double baseline_compile_ms;

    bool warnings_skipped; /* the run is too long to check between frames */
    warning_list warnings;

    bool filled;
    unsigned long revision;
    struct checked {
        size_t lines;
        unsigned long revision;
    } checked; /* when the blocks were last gone through */
};

enum pass_choice {
    CHOOSE_PLOTTED, /* while the run goes on, the newest pass that has a result, or else blocks */
    CHOOSE_CURRENT, /* ... or simply the newest */
};

/* The pass that the user chose; else the headline of a run that is over. Returns it, or NULL if there is none. */
const struct pass *pass_figures_update(struct pass_figures *figures, const struct view_data *data,
                                       enum pass_choice choice);
void pass_figures_clear(struct pass_figures *figures);

/* ACTION_PREVIOUS_PASS and ACTION_NEXT_PASS. Returns whether the action was one of those. */
bool pass_figures_switch_pass(const struct pass_figures *figures, const struct view_data *data, enum action action,
                              struct request *request);
/* Whether the pass may still get more blocks. */
bool pass_is_open(const struct run *run, const struct pass *pass);
/* A log of named series with nothing of a benchmark's in it: the views of passes have nothing to show. */
bool only_metrics(const struct view_data *data);
bool has_benchmark(const struct view_data *data);

#endif
