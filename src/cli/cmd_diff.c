#include <math.h>

#include "analysis/diagnosis.h"
#include "analysis/sample.h"
#include "analysis/stats.h"
#include "cli/headless.h"
#include "report/report.h"
#include "source/open.h"

static bool can_be_gated(const struct session *session)
{
    enum outcome outcome = run_outcome(session->run);
    if (outcome != OUTCOME_SUCCEEDED)
        cli_say("--max-drop is missed: the outcome of %s is %s.", session->identity.name, outcome_names[outcome]);
    else if (!(run_headline_fps(session->run) > 0))
        cli_say("--max-drop is missed: %s has no fps.", session->identity.name);
    else
        return true;
    return false;
}

static bool counts_latent_frames(const struct run *run)
{
    return run->passes.items[run_headline_pass(run)].info.latent_fps;
}

static bool meets_max_drop(const struct session *base, const struct session *new, double most)
{
    if (!can_be_gated(new) || !can_be_gated(base))
        return false;
    double drop = -percent_change(run_headline_fps(base->run), run_headline_fps(new->run));
    if (counts_latent_frames(base->run) != counts_latent_frames(new->run))
        cli_say("--max-drop is missed: the two runs' fps are not the same measure.");
    else if (drop > most + GATE_SLACK)
        cli_say("--max-drop is missed: fps fell by %.2f%%, which is more than %g%%.", drop, most);
    else
        return true;
    return false;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    const struct settings *settings = &invocation->settings;
    double most = NAN;
    if (!option_number(invocation, "max-drop", 0, 100, &most, error))
        return error->status;
    struct session *base = session_load(invocation->loop, settings, invocation->arguments.items[0], error);
    if (!base)
        return error->status;
    struct session *new = session_load(invocation->loop, settings, invocation->arguments.items[1], error);
    enum status status = error->status;
    if (new) {
        struct report_subject before = report_subject_of(base), after = report_subject_of(new);
        report_write_diff(stdout, report_format_named(option_value(invocation, "output", NULL)), &before, &after,
                          settings);
        status = isnan(most) || meets_max_drop(base, new, most) ? STATUS_OK : STATUS_FAILED;
        session_close(new);
    }
    session_close(base);
    return status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", REPORT_FORMAT_CHOICES, "what to write; text unless given"},
    {"max-drop", 0, "PERCENT", NULL, "exit 1 if fps fell by more, or a run failed"},
    {0},
};

const struct command command_diff = {
    "diff", "BASE NEW", "say what changed between two runs", 50, 2, 2, options, run,
};
