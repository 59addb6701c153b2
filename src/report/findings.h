/* What the writers of reports need of one run, worked out once. It borrows the subjects and the settings. */
#ifndef RFTOP_REPORT_FINDINGS_H
#define RFTOP_REPORT_FINDINGS_H

#include "analysis/diff.h"
#include "analysis/mfu.h"
#include "analysis/stats.h"
#include "analysis/summary.h"
#include "report/report.h"
#include "report/words.h"

struct findings {
    const struct run *run;
    const struct session_identity *identity;
    const struct settings *settings;
    struct words name; /* of the source, masked */
    struct summary summary;
    const struct pass *pass; /* the headline pass, or NULL */
    struct pass_stats stats; /* of that pass, or of none */
    struct mfu mfu;
    struct neff_ranking neffs;
    warning_list warnings;
    const struct report_subject *baseline; /* or NULL */
    struct diff *diff;                     /* from the baseline, or NULL */
};

/* Only the `newest` of the runs being compared is expected to be of the local checkout's commit. */
struct findings findings_of(const struct report_subject *subject, const struct report_subject *baseline, bool newest,
                            const struct settings *settings);
void findings_free(struct findings *findings);
/* pass_stats, without working out the headline's again. */
struct pass_stats findings_pass_stats(const struct findings *findings, const struct pass *pass);
/* From the target fps to the headline, in percent; NAN for an fps of latent frames. */
double findings_target_percent(const struct findings *findings);

#endif
