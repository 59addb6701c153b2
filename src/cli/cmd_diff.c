#include <math.h>

#include "analysis/summary.h"
#include "cli/fetching.h"
#include "cli/headless.h"
#include "cli/sources.h"
#include "cli/videos.h"
#include "report/report.h"
#include "source/baseline.h"
#include "source/open.h"

static bool can_be_gated(const struct session *session, struct summary *summary)
{
    summary_update(summary, session->run, session->run);
    if (summary->outcome != OUTCOME_SUCCEEDED && summary->outcome != OUTCOME_STOPPED)
        cli_say("--max-drop is missed: the outcome of %s is %s.", session->identity.name,
                outcome_names[summary->outcome]);
    else if (summary_gate_obstacle(summary))
        cli_say("--max-drop is missed by %s: %s.", session->identity.name, summary_gate_obstacle(summary));
    else if (!(summary->objective.value > 0))
        cli_say("--max-drop is missed: %s has no %s.", session->identity.name,
                *summary->objective.name ? summary->objective.name : "fps");
    else
        return true;
    return false;
}

static bool meets_max_drop(const struct session *base, const struct session *new, double most)
{
    struct summary before = {0}, after = {0};
    if (!can_be_gated(new, &after) || !can_be_gated(base, &before))
        return false;
    double drop = -objective_gain_percent(&before.objective, &after.objective);
    if (!objective_comparable(&before.objective, &after.objective))
        cli_say("--max-drop is missed: the two runs' %s are not the same measure.",
                objective_is_of_blocks(&after.objective) ? "fps" : "objectives");
    else if (drop > most + GATE_SLACK)
        cli_say("--max-drop is missed: %s %s by %.2f%%, which is more than %g%%.", after.objective.name,
                after.objective.better == BETTER_HIGHER ? "fell" : "rose", drop, most);
    else
        return true;
    return false;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    const struct settings *settings = &invocation->settings;
    double most = NAN;
    struct video_gates gates;
    if (!option_number(invocation, "max-drop", 0, 100, &most, error) || !video_gates_read(invocation, &gates, error))
        return error->status;
    struct session *base = session_load(invocation->loop, settings, invocation->arguments.items[0], error);
    if (!base)
        return error->status;
    struct session *new = session_load(invocation->loop, settings, invocation->arguments.items[1], error);
    if (new &&baseline_is_the_run(invocation->arguments.items[0], base, new)) {
        session_close(base);
        headless_load_baseline(invocation, BASELINE_LAST, &new, 1, &base, error);
    }
    enum status status = error->status;
    if (base && new) {
        struct report_subject before = report_subject_of(base), after = report_subject_of(new);
        struct repeats repeats = sources_repeats(invocation);
        if (gates.any) {
            videos_fetch(invocation, base);
            videos_fetch(invocation, new);
        }
        struct video_survey *videos =
            gates.any || !option_given(invocation, "no-videos") ? videos_measure(invocation, new, base) : NULL;
        before.repeats = &repeats;
        before.videos = videos;
        report_write_diff(stdout, report_format_named(option_value(invocation, "output", NULL)), &before, &after,
                          settings);
        repeats_free(&repeats);
        status = isnan(most) || meets_max_drop(base, new, most) ? STATUS_OK : STATUS_FAILED;
        status = video_gates_met(&gates, videos) ? status : STATUS_FAILED;
        video_survey_free(videos);
    }
    session_close(new);
    session_close(base);
    return status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", REPORT_FORMAT_CHOICES, "what to write; text unless given"},
    {"max-drop", 0, "PERCENT", NULL, "exit 1 if the objective lost more, or a run failed"},
    VIDEO_GATE_OPTIONS,
    {"no-videos", 0, NULL, NULL, "do not compare the runs' videos"},
    FETCHING_OPTIONS,
    {0},
};

const struct command command_diff = {
    "diff", "BASE NEW", "say what changed between two runs", 50, 2, 2, options, run,
};
