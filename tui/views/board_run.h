/* One run on the board, and its state in words. */
#ifndef RFTOP_TUI_VIEWS_BOARD_RUN_H
#define RFTOP_TUI_VIEWS_BOARD_RUN_H

#include "analysis/course.h"
#include "store/index/catalog_query.h"
#include "tui/views/view.h"

#define OUTCOME_QUEUED "queued" /* of a sweep's point that has no Job yet */

/* The figures of an open session, kept up as it grows. */
struct live_run {
    struct session *session; /* borrowed */
    struct summary summary;
    struct course course;
    unsigned long revision;
    uint64_t setup_mark; /* differs when the set-up, the outcome or the recording may have changed */
    bool placed;         /* it is laid over one of the catalog's entries */
};

struct board_run {
    struct catalog_entry entry; /* first, so that the board's catalog_rows point to runs */
    struct live_run *live;      /* or NULL */
};

static inline const struct board_run *board_run_of(const struct catalog_entry *entry)
{
    return (const struct board_run *)entry;
}

/* Returns whether more than its figures have changed. */
bool live_run_update(struct live_run *live);
void live_run_free(struct live_run *live);

/* Its Job's name, or failing that its run directory's or its recording's. */
const char *board_run_name(const struct board_run *run);
/* What the selection and the marks remember it by. A Job's name will not do where there is more: it may be used again.
 */
const char *board_run_key(const struct board_run *run);
bool board_run_has_key(const struct board_run *run, const char *key);
bool board_run_is_under_way(const struct board_run *run);
/* Seconds since its last line; or NAN. */
double board_run_quiet_seconds(const struct board_run *run);

/* In three cells: "59s", "12m", "3h", "10d". */
struct units_text board_age(double seconds);

struct run_state {
    const char *mark, *word; /* "✗", "failed" */
    unsigned style;
    bool troubled;    /* `detail` is a trouble, and not progress or a note */
    char detail[400]; /* to follow the word; may be empty */
    char brief[400];  /* the two together, for a narrow column */
};
struct run_state board_run_state(const struct board_run *run);

/* The run that others are set beside, as one frame sees it. */
struct board_baseline {
    const struct run *run; /* or NULL */
    const char *source, *recording;
    struct objective objective;
};
struct board_baseline board_baseline_of(const struct view_data *data, const struct sessions *sessions);
bool board_run_is_baseline(const struct board_run *run, const struct board_baseline *baseline);
/* In percent, or NAN. A pass under way is set beside as many of the baseline's blocks. */
double board_run_change(const struct board_run *run, const struct board_baseline *baseline);

#endif
