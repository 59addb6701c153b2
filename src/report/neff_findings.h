/* All that is worked out about a run's NEFFs, once, for the reports, `rftop neff` and the screen. It borrows from the
 * runs and the settings. */
#ifndef RFTOP_REPORT_NEFF_FINDINGS_H
#define RFTOP_REPORT_NEFF_FINDINGS_H

#include "analysis/neff_groups.h"
#include "analysis/neff_match.h"
#include "base/settings.h"
#include "base/units.h"
#include "report/source_text.h"
#include "report/words.h"

struct neff_findings {
    struct neff_ranking ranking, base_ranking;
    struct neff_groups groups;
    struct neff_match *matches; /* beside the ranking's rows; NULL without a baseline that has NEFFs */
    const struct settings *settings;
    /* The holder sets these, and frees `texts`. */
    double fps;                 /* the run's, or NAN */
    const char *source;         /* its name, for CSV */
    struct source_texts *texts; /* or NULL */
};

/* `baseline` may be NULL. */
struct neff_findings neff_findings_of(const struct run *run, const struct run *baseline,
                                      const struct settings *settings);
void neff_findings_free(struct neff_findings *findings);

/* How one execution's time changed from the baseline, in percent; NAN for a NEFF that it lacks. */
double neff_change_percent(const struct neff_findings *findings, const struct ranked_neff *row);
/* "+1.4%", "new" or "recompiled, -38%"; a dash without a baseline. */
struct words neff_words_change(const struct neff_findings *findings, const struct ranked_neff *row);
/* "at most 9.10 fps, against 8.02 now and a target of 16"; "" unless the calls and the fps are known. */
struct words neff_words_ceiling(const struct neff_findings *findings, double weighted_waste_us);
/* "vae.py:52" */
struct words neff_words_place(const struct source_line *line);
/* "14.2 us", "61.7 ms" or "1.52 s" */
struct units_text neff_time_text(double microseconds);

#endif
