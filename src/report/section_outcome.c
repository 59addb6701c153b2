/* The answer: a run's objective, and how it ended or how far it has come. */
#include <math.h>

#include "analysis/metrics.h"
#include "report/sections.h"

static void write_answer(struct page *page, const struct findings *findings)
{
    const struct pass *pass = findings->pass;
    const struct objective *objective = &findings->summary.objective;
    double trained = metrics_time_to_train(findings->run);
    if (isfinite(summary_fps(&findings->summary))) {
        const char *unit = findings->summary.objective.unit;
        struct units_text value = objective_text(&findings->summary.objective);
        struct words which = pass->info.kind == PASS_OTHER ? words_printf("%s", "")
                                                           : words_printf(" in the %s pass", pass_label(pass).text);
        if (findings->stats.steady_blocks)
            page_title(page, "%s %s, the median of %s%s", value.text, unit,
                       words_count(findings->stats.steady_blocks, "steady block").text, which.text);
        else
            page_title(page, "%s %s%s, as the Job printed it", value.text, unit, which.text);
    } else if (*objective->name && !objective_is_of_blocks(objective) &&
               !text_equal(objective->name, "time to train")) {
        page_title(page, "%s: %s%s%s%s%s", objective->name, objective_text(objective).text, *objective->unit ? " " : "",
                   objective->unit, *objective->basis ? ", the " : "", objective->basis);
    } else if (isfinite(trained)) {
        page_title(page, "Time to train: %s (%.3f s)", units_duration(trained).text, trained);
    } else if (findings->neffs.rows.count) {
        page_title(page, "%s, and no fps", words_count(findings->neffs.rows.count, "NEFF").text);
    } else if (isfinite(findings->mfu.steady_percent)) {
        page_title(page, "%.2f%% steady MFU, and no fps", findings->mfu.steady_percent);
    } else if (findings->run->metrics.count) {
        page_title(page, "Metrics, and no fps");
    } else {
        page_title(page, findings->run->info.closed ? "No fps was measured" : "No fps yet");
    }
}

/* " in clean, 11 of 16 prompts done, about 1m10s left" */
static struct words where_it_is(const struct summary *summary)
{
    bool counted = *summary->progress_unit && isfinite(summary->done) && isfinite(summary->total);
    return words_printf(
        "%s%s%s%s", *summary->phase ? " in " : "", summary->phase,
        counted ? words_printf(", %.0f of %.0f %ss done", summary->done, summary->total, summary->progress_unit).text
                : "",
        isfinite(summary->seconds_left)
            ? words_printf(", about %s left", units_duration(summary->seconds_left).text).text
            : "");
}

static void write_outcome(struct page *page, const struct findings *findings)
{
    const struct run *run = findings->run;
    double seconds = findings->summary.seconds;
    struct words time =
        isnan(seconds) ? words_printf("%s", "") : words_printf(" after %s", units_duration(seconds).text);
    if (findings->summary.outcome == OUTCOME_RUNNING && findings->summary.silence == SILENCE_HUNG)
        page_fact(page, "Outcome", "likely hung%s%s", time.text, where_it_is(&findings->summary).text);
    else if (findings->summary.outcome == OUTCOME_RUNNING)
        page_fact(page, "Outcome", "running%s%s", time.text, where_it_is(&findings->summary).text);
    else if (!run->now && run->neff_profile && findings->summary.outcome == OUTCOME_SUCCEEDED)
        page_fact(page, "Outcome", "the profile was read; how the run ended is in its log");
    else if (findings->summary.outcome == OUTCOME_INCOMPLETE)
        page_fact(page, "Outcome", "incomplete: the log stops%s%s", time.text, where_it_is(&findings->summary).text);
    else if (findings->summary.outcome == OUTCOME_STOPPED)
        page_fact(page, "Outcome", "stopped%s%s", time.text, where_it_is(&findings->summary).text);
    else if (findings->summary.outcome == OUTCOME_FAILED && run->info.done)
        page_fact(page, "Outcome", "failed, although the Job went on to its end%s", time.text);
    else
        page_fact(page, "Outcome", "%s%s%s", outcome_names[findings->summary.outcome],
                  run->info.closed ? "" : ", and still running", time.text);
    if (findings->summary.silence != SILENCE_NORMAL &&
        findings->summary.diagnosis.message != findings->summary.silence_text)
        page_fact(page, "Silence", "%s", findings->summary.silence_text);
    const struct ending *planned = run_planned_ending(run);
    if (planned && planned->message)
        page_fact(page, "Pod", "ended early by %s", planned->message);
    else if (!findings->summary.failed && run->info.ending.deleted)
        page_fact(page, "Pod", "deleted");
}

static void write_page(struct page *page, const struct findings *findings)
{
    write_answer(page, findings);
    if (isfinite(summary_fps(&findings->summary)) && findings->pass->info.latent_fps)
        page_fact(page, "Measure", "it counts latent frames, and is not the same measure as Rolling Forcing's fps");
    write_outcome(page, findings);
}

static cJSON *ending(const struct ending *pod)
{
    if (!pod->known)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "reason", pod->reason);
    json_add_text(object, "message", pod->message);
    json_add_index(object, "exit_code", pod->exit_code);
    cJSON_AddBoolToObject(object, "deleted", pod->deleted);
    return object;
}

static void put_json(FILE *out, const struct findings *findings)
{
    json_put_text(out, "outcome", outcome_names[findings->summary.outcome]);
    json_put_text(out, "stop_reason", *findings->summary.stop_reason ? findings->summary.stop_reason : NULL);
    json_put(out, "objective", objective_json(&findings->summary.objective));
    json_put_number(out, "seconds", findings->summary.seconds);
    json_put(out, "ending", ending(&findings->run->info.ending));
}

const struct section section_outcome = {write_page, put_json};
