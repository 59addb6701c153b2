/* What the NEFFs view and a NEFF's page both keep: the findings, made again only when the NEFFs change, the text of
 * their source lines, and a fetch of the files that they lack. */
#ifndef RFTOP_TUI_VIEWS_NEFF_STUDY_H
#define RFTOP_TUI_VIEWS_NEFF_STUDY_H

#include "action/pull/fetch.h"
#include "report/neff_findings.h"
#include "tui/views/view.h"
#include "tui/widgets/sheet.h"

/* The holder zeroes it, sets `host`, and calls neff_study_free. */
struct neff_study {
    const struct view_host *host;
    struct neff_findings findings;
    unsigned long revision; /* differs whenever the findings do */
    uint64_t left_trace;    /* the size of a trace that was too large to fetch unasked, or 0 */

    /* The study's own. */
    uint64_t made_from[6];
    struct session *session;
    struct fetch *fetch;
    struct error fetch_error;
    strings wanted;
    uint64_t largest_trace;
    struct buf words;
};
void neff_study_free(struct neff_study *study);

/* Call before using the findings. */
void neff_study_update(struct neff_study *study, const struct view_data *data);

/* Whether the log says where the run's files are. */
bool neff_study_can_fetch(const struct view_data *data);
/* Fetches these NEFFs' files in place of any earlier fetch, and the trace if it is small or `whole_trace` is set. */
void neff_study_fetch(struct neff_study *study, const struct view_data *data, const struct ranked_neff *const *rows,
                      size_t count, bool whole_trace);
/* How the fetch is going, or why it failed; NULL if there is nothing to say. It lasts until the next call. */
const char *neff_study_fetch_status(struct neff_study *study);

/* One NEFF in depth. `without_file` stands in for its lines while its .neff has not been read. */
void neff_study_write(struct neff_study *study, const struct ranked_neff *row, const char *without_file,
                      struct sheet *sheet);

#endif
