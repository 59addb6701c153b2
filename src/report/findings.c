#include "report/findings.h"

#include <math.h>

#include "analysis/sample.h"
#include "session/job_facts.h"

struct findings findings_of(const struct report_subject *subject, const struct report_subject *baseline, bool newest,
                            const struct settings *settings)
{
    static const struct pass none;
    const struct run *run = subject->run;
    struct findings findings = {.run = run, .identity = subject->identity, .settings = settings, .baseline = baseline};
    struct checkout checkout = {0};
    if (newest && subject->identity->kind != SOURCE_DEMO && run->info.commit)
        checkout = subject->checkout ? *subject->checkout : checkout_wait(run->info.commit);
    const char *head = checkout_head_if_related(&checkout, run->info.branch);
    findings.name = words_name(subject->identity->name, SIZE_MAX);
    findings.summary = summary_of(run, identity_job_facts(subject->identity));
    findings.pass = findings.summary.pass == NO_PASS ? NULL : &run->passes.items[findings.summary.pass];
    findings.stats = pass_stats(findings.pass ? findings.pass : &none);
    findings.mfu = run_mfu(run, settings->peak_tflops);
    findings.neffs = run_neff_ranking(run);
    findings.warnings =
        run_warnings(run, &(struct warning_context){settings->peak_tflops, head, subject->identity->manifest});
    if (baseline)
        findings.diff =
            diff_runs((struct diff_side){baseline->run, identity_job_facts(baseline->identity), baseline->repeats},
                      (struct diff_side){run, identity_job_facts(subject->identity)});
    return findings;
}

void findings_free(struct findings *findings)
{
    summary_free(&findings->summary);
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
               ? percent_change(findings->settings->target_fps, summary_fps(&findings->summary))
               : NAN;
}
