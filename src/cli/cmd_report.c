#include <math.h>

#include "analysis/summary.h"
#include "cli/headless.h"
#include "cli/sources.h"
#include "cli/sweeping.h"
#include "cli/videos.h"
#include "report/report.h"
#include "source/baseline.h"
#include "source/open.h"

static bool meets_min_fps(const struct session *session, double least)
{
    struct summary summary = {0};
    summary_update(&summary, session->run, session->run);
    double fps = text_ends(summary.objective.name, "fps") ? summary.objective.value : NAN;
    if (summary_gate_obstacle(&summary))
        cli_say("%s misses --min-fps: %s.", session->identity.name, summary_gate_obstacle(&summary));
    else if (isnan(fps))
        cli_say("%s misses --min-fps: it has no fps.", session->identity.name);
    else if (fps < least - GATE_SLACK)
        cli_say("%s misses --min-fps: %g fps is below %g.", session->identity.name, fps, least);
    else
        return true;
    return false;
}

static bool meets_goal(const struct session *session, double goal)
{
    struct summary summary = {0};
    summary_update(&summary, session->run, session->run);
    const struct objective *objective = &summary.objective;
    bool higher = objective->better == BETTER_HIGHER;
    if (summary_gate_obstacle(&summary))
        cli_say("%s misses --goal: %s.", session->identity.name, summary_gate_obstacle(&summary));
    else if (isnan(objective->value))
        cli_say("%s misses --goal: it has no %s.", session->identity.name,
                *objective->name ? objective->name : "objective");
    else if (higher ? objective->value < goal - GATE_SLACK : objective->value > goal + GATE_SLACK)
        cli_say("%s misses --goal: %s is %g, which is %s %g.", session->identity.name, objective->name,
                objective->value, higher ? "below" : "above", goal);
    else
        return true;
    return false;
}

bool headless_load_baseline(struct invocation *invocation, const char *source, struct session *const *runs,
                            size_t count, struct session **baseline, struct error *error)
{
    char *other = source ? baseline_source(source, runs, count, error) : NULL;
    *baseline = other ? session_load(invocation->loop, &invocation->settings, other, error) : NULL;
    free(other);
    return !source || *baseline ||
           error_wrap(error, "%s", source == invocation->settings.baseline ? "--baseline" : source);
}

static enum status report_each(struct invocation *invocation, char *const *sources, size_t count,
                               enum report_format format, double least_fps, double goal, struct error *error)
{
    struct session **sessions = mem_array(count, sizeof(struct session *)), *baseline = NULL;
    struct report_subject *subjects = mem_array(count, sizeof *subjects), base = {0};
    size_t loaded = 0;
    while (loaded < count &&
           (sessions[loaded] = session_load(invocation->loop, &invocation->settings, sources[loaded], error)))
        loaded++;
    bool ready = loaded == count &&
                 headless_load_baseline(invocation, invocation->settings.baseline, sessions, count, &baseline, error);
    enum status status = ready ? STATUS_OK : error->status;
    if (ready) {
        for (size_t at = 0; at < count; at++)
            subjects[at] = report_subject_of(sessions[at]);
        if (baseline)
            base = report_subject_of(baseline);
        struct repeats repeats = baseline || count > 1 ? sources_repeats(invocation) : (struct repeats){0};
        base.repeats = subjects[0].repeats = &repeats;
        struct video_survey *videos = baseline && count == 1 && report_shows_videos(format)
                                          ? videos_measure(invocation, sessions[0], baseline)
                                          : NULL;
        base.videos = videos;
        report_write(stdout, format, subjects, count, baseline ? &base : NULL, &invocation->settings);
        video_survey_free(videos);
        repeats_free(&repeats);
        for (size_t at = 0; at < count && !isnan(least_fps); at++)
            if (!meets_min_fps(sessions[at], least_fps))
                status = STATUS_FAILED;
        for (size_t at = 0; at < count && !isnan(goal); at++)
            if (!meets_goal(sessions[at], goal))
                status = STATUS_FAILED;
    }
    while (loaded)
        session_close(sessions[--loaded]);
    if (baseline)
        session_close(baseline);
    free(subjects);
    free(sessions);
    return status;
}

static enum status report(struct invocation *invocation, const char *const *given, size_t count,
                          enum report_format format, double least_fps, double goal, struct error *error)
{
    const char *sweep = count == 1 && isnan(least_fps) ? sweeping_name(given[0]) : NULL;
    if (sweep && format <= REPORT_CSV)
        return sweeping_report(sweep, format, error);
    strings sources = {0};
    bool found = true;
    for (size_t at = 0; at < count && found; at++)
        found = sources_expand(invocation, given[at], &sources, error);
    enum status status =
        found ? report_each(invocation, sources.items, sources.count, format, least_fps, goal, error) : error->status;
    strings_free(&sources);
    return status;
}

enum status headless_report(struct invocation *invocation, const char *source, struct error *error)
{
    return report(invocation, &source, 1, REPORT_TEXT, NAN, NAN, error);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    double least_fps = NAN, goal = NAN;
    if (!option_number(invocation, "min-fps", 0, 1e6, &least_fps, error) ||
        !option_number(invocation, "goal", -1e15, 1e15, &goal, error))
        return error->status;
    return report(invocation, invocation->arguments.items, invocation->arguments.count,
                  report_format_named(option_value(invocation, "output", NULL)), least_fps, goal, error);
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", REPORT_FORMAT_CHOICES, "what to write; text unless given"},
    {"goal", 0, "N", NULL, "exit 1 unless each run's objective is N or better"},
    {"min-fps", 0, "N", NULL, "exit 1 unless every run succeeded at N fps"},
    {0},
};

const struct command command_report = {
    "report", "SOURCE...", "print a run's results, or compare several", 40, 1, ANY_NUMBER, options, run,
};
