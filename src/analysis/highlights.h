/* What is worth a person's eye in a diff. In percent, the largest changes are mostly of tiny or erratic things, such as
 * a phase of a millisecond or a percentile that falls among compile blocks; those are left to the JSON and CSV. */
#ifndef RFTOP_ANALYSIS_HIGHLIGHTS_H
#define RFTOP_ANALYSIS_HIGHLIGHTS_H

#include "analysis/diff.h"

/* A figure that was measured once in each run has no known noise. It is shown only if it moved by this much. */
#define HIGHLIGHT_PERCENT 10
#define HIGHLIGHT_SECONDS 10

struct highlight {
    struct diff_row row;
    enum verdict verdict; /* unknown where its noise is */
    bool seconds;
};
typedef VEC(struct highlight) highlight_list;

/* It borrows from the diff. The holder calls highlights_free. */
struct highlights {
    highlight_list figures, phases;
    size_t quiet_phases;   /* left out */
    double widest_percent; /* the largest change that is beyond noise, which the longest bar stands for; or 0 */
};

/* The runs are those that were compared. */
struct highlights highlights_of(const struct diff *diff, const struct run *base, const struct run *new);
void highlights_free(struct highlights *highlights);
bool highlight_is_real(const struct highlight *highlight);

#endif
