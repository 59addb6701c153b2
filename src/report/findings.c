#include "report/findings.h"

#include <math.h>

#include "analysis/sample.h"

struct findings findings_of(const struct report_subject *subject, const struct report_subject *baseline, bool newest,
                            const struct settings *settings)
{
    static const struct pass none;
    const struct run *run = subject->run;
    struct findings findings = {.run = run, .identity = subject->identity, .settings = settings, .baseline = baseline};
    char *head = newest && subject->identity->kind != SOURCE_DEMO ? report_local_head(run) : NULL;
    findings.outcome = run_outcome(run);
    findings.failed = run_diagnose(run, &findings.diagnosis);
    findings.headline = run_headline_pass(run);
    findings.pass = findings.headline == NO_PASS ? NULL : &run->passes.items[findings.headline];
    findings.stats = pass_stats(findings.pass ? findings.pass : &none);
    findings.fps = findings.pass && isnan(findings.stats.median_fps) ? findings.pass->info.reported_fps
                                                                     : findings.stats.median_fps;
    findings.ranks = findings.pass ? pass_rank_count(run, findings.pass) : run->info.spec_ranks;
    findings.mfu = run_mfu(run, settings->peak_tflops);
    findings.neffs = run_neff_ranking(run);
    findings.warnings = run_warnings(run, &(struct warning_context){settings->peak_tflops, head});
    if (baseline)
        findings.diff = diff_runs((struct diff_side){baseline->run, baseline->identity->manifest},
                                  (struct diff_side){run, subject->identity->manifest});
    free(head);
    return findings;
}

void findings_free(struct findings *findings)
{
    neff_ranking_free(&findings->neffs);
    warnings_free(&findings->warnings);
    diff_free(findings->diff);
}

struct pass_stats findings_pass_stats(const struct findings *findings, const struct pass *pass)
{
    return pass == findings->pass ? findings->stats : pass_stats(pass);
}

double findings_target_percent(const struct findings *findings)
{
    return findings->pass && !findings->pass->info.latent_fps
               ? percent_change(findings->settings->target_fps, findings->fps)
               : NAN;
}
