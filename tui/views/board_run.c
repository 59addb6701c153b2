#include "tui/views/board_run.h"

#include <math.h>

#include "analysis/sample.h"
#include "analysis/silence.h"
#include "base/redact.h"
#include "report/words.h"
#include "tui/views/phase_strip.h"

#define BRIEF_BAR 4
#define WHOLE_BAR 10

/* ---- An open session's figures ---- */

static uint64_t setup_mark_of(const struct session *session, enum outcome outcome)
{
    const struct run *run = session->run;
    const struct pass *pass = vec_last(&run->passes);
    const struct session_identity *identity = &session->identity;
    uint64_t parts[] = {(uintptr_t)run,
                        run->info.moment,
                        run->passes.count,
                        pass ? pass->info.moment : 0,
                        outcome,
                        session->finished,
                        session->status.state == LINK_WAITING,
                        (uintptr_t)identity->manifest,
                        identity->node != NULL,
                        identity->image_id != NULL,
                        map_hash(slice_of(identity->recording ? identity->recording : ""))};
    return map_hash((struct slice){(const char *)parts, sizeof parts});
}

bool live_run_update(struct live_run *live)
{
    const struct session *session = live->session;
    bool grown = live->revision != session->revision;
    if (grown)
        summary_update(&live->summary, session->run, session->run);
    uint64_t mark = setup_mark_of(session, live->summary.outcome);
    bool changed = mark != live->setup_mark;
    if (changed) {
        summary_free(&live->summary);
        live->summary = summary_of(session->run, identity_job_facts(&session->identity));
        live->setup_mark = setup_mark_of(session, live->summary.outcome);
    }
    if (grown || changed) {
        course_free(&live->course);
        live->course = course_of(session->run, live->summary.pass, &live->summary.objective);
        live->summary.spark = course_spark(&live->course);
    }
    live->revision = session->revision;
    return changed;
}

void live_run_free(struct live_run *live)
{
    summary_free(&live->summary);
    course_free(&live->course);
    free(live);
}

/* ---- Who it is ---- */

const char *board_run_name(const struct board_run *run)
{
    const struct catalog_entry *entry = &run->entry;
    return entry->job             ? entry->job
           : entry->pod           ? entry->pod
           : entry->run_directory ? entry->run_directory
                                  : board_run_key(run);
}

const char *board_run_key(const struct board_run *run)
{
    return run->entry.recording ? run->entry.recording : run->entry.source;
}

bool board_run_has_key(const struct board_run *run, const char *key)
{
    return key && (text_equal(run->entry.recording, key) || text_equal(run->entry.source, key));
}

bool board_run_is_under_way(const struct board_run *run)
{
    return run->live ? !run->live->session->finished || run->live->session->status.retry_due : run->entry.active;
}

double board_run_quiet_seconds(const struct board_run *run)
{
    const struct summary *summary = run->entry.summary;
    nanos last = run->live ? run->live->session->status.last_line_at : 0;
    if (last)
        return (double)(clock_steady() - last) / SECOND;
    if (!summary || !summary->last_line)
        return NAN;
    return fmax((double)(clock_wall() - summary->last_line) / SECOND, 0);
}

struct units_text board_age(double seconds)
{
    static const struct {
        double length, below;
        char letter;
    } spans[] = {{1, 60, 's'},      {60, 100, 'm'},     {3600, 48, 'h'},
                 {86400, 100, 'd'}, {604800, 100, 'w'}, {31557600, 100, 'y'}};
    struct units_text age = {"-"};
    size_t at = 0;
    while (at < COUNT_OF(spans) && !(seconds / spans[at].length < spans[at].below))
        at++;
    if (at < COUNT_OF(spans))
        snprintf(age.text, sizeof age.text, "%.0f%c", floor(fmax(seconds, 0) / spans[at].length), spans[at].letter);
    return age;
}

/* ---- Its state ---- */

static struct run_state plain(const char *mark, const char *word, unsigned style)
{
    struct run_state state = {mark, word, style};
    snprintf(state.brief, sizeof state.brief, "%s", word);
    return state;
}

/* `why` is untrusted, and may be NULL. */
static struct run_state trouble(const char *mark, const char *word, unsigned style, const char *why)
{
    struct run_state state = plain(mark, word, style);
    struct buf safe = {0};
    redact_add_safe(&safe, slice_of(why ? why : ""));
    state.troubled = safe.length;
    text_copy_safe(state.detail, sizeof state.detail, buf_text(&safe));
    buf_truncate(&safe, 0);
    buf_printf(&safe, "%s%s%s", word, !state.troubled ? "" : text_ends(word, "?") ? " " : ": ", state.detail);
    text_copy_safe(state.brief, sizeof state.brief, buf_text(&safe));
    buf_free(&safe);
    return state;
}

/* For a trouble whose words say enough after the mark. */
static struct run_state self_evident(struct run_state state)
{
    if (state.troubled)
        memcpy(state.brief, state.detail, sizeof state.brief);
    return state;
}

static struct run_state failure(const struct diagnosis *diagnosis)
{
    char *why =
        mem_printf("%s%s%s", words_failure(diagnosis).text, *diagnosis->message ? ": " : "", diagnosis->message);
    struct run_state state = self_evident(trouble("✗", "failed", ROLE_BAD, why));
    free(why);
    return state;
}

/* Only a run whose log rftop has read to its end gets a tick. */
static struct run_state recorded_state(const struct catalog_entry *entry)
{
    const struct summary *summary = entry->summary;
    const char *outcome = entry->outcome;
    if (summary && summary->failed)
        return failure(&summary->diagnosis);
    if (text_equal(outcome, "succeeded"))
        return summary && summary->gate_failed
                   ? trouble("!", "gate failed", ROLE_WARN, "its output missed the Job's check")
                   : plain("✓", outcome, ROLE_GOOD);
    if (summary && summary->outcome == OUTCOME_STOPPED)
        return trouble("■", "stopped", ROLE_TEXT, summary->stop_reason);
    if (text_equal(outcome, "complete"))
        return trouble("?", "not judged", ROLE_DIM, "Kubernetes says complete; Enter reads its log");
    if (text_equal(outcome, "failed"))
        return trouble("✗", outcome, ROLE_BAD, "Kubernetes says so; Enter reads its log");
    if (text_equal(outcome, "incomplete"))
        return trouble("■", outcome, ROLE_WARN,
                       summary && *summary->phase ? words_printf("its log stops in %s", summary->phase).text : NULL);
    if (text_equal(outcome, "unreadable"))
        return trouble("!", outcome, ROLE_WARN, "Enter says why");
    if (text_equal(outcome, OUTCOME_QUEUED) && !entry->active)
        return trouble("·", outcome, ROLE_WARN, words_printf("waits for rftop sweep --resume %s", entry->sweep).text);
    if (text_equal(outcome, OUTCOME_QUEUED))
        return plain("·", outcome, ROLE_DIM);
    if (summary && summary->silence == SILENCE_HUNG)
        return trouble("!", "hung?", ROLE_BAD, "when it was last watched");
    if (summary && summary->alert.code)
        return trouble("!", "at risk", ROLE_WARN, words_printf("when last watched, %s", summary->alert.text).text);
    if (text_equal(outcome, "running"))
        return trouble("●", outcome, ROLE_DIM, summary ? "not attached here" : "not attached");
    return plain("○", outcome ? outcome : "reading…", ROLE_DIM);
}

static void add_bar(struct buf *out, double fraction, int cells)
{
    for (int cell = 0; isfinite(fraction) && cell < cells; cell++)
        buf_printf(out, "%s%s", cell ? "" : " ", cell + 0.5 <= fraction * cells ? "━" : "·");
}

static struct run_state progress_state(struct session *session)
{
    const struct run *run = session->run;
    struct run_state state = plain("●", "running", ROLE_ACCENT);
    if (!run->phases.count)
        return state;
    struct view_data data = {run, session, session->probe, .live = true};
    struct phase_progress progress = shown_phase_progress(&data, run->phases.count - 1);
    const char *label = run->phases.items[run->phases.count - 1].label;
    struct buf text = {0};
    buf_add_text(&text, label);
    add_bar(&text, progress.fraction, WHOLE_BAR);
    if (isfinite(progress.done) && isfinite(progress.total))
        buf_printf(&text, " %.0f/%.0f", progress.done, progress.total);
    if (progress.seconds_left >= 1)
        buf_printf(&text, "  ~%s left", units_duration(progress.seconds_left).text);
    text_copy_safe(state.detail, sizeof state.detail, buf_text(&text));
    buf_truncate(&text, 0);
    buf_add_text(&text, label);
    add_bar(&text, progress.fraction, BRIEF_BAR);
    if (progress.seconds_left >= 1)
        buf_printf(&text, " %s left", board_age(progress.seconds_left).text);
    text_copy_safe(state.brief, sizeof state.brief, buf_text(&text));
    buf_free(&text);
    return state;
}

/* A verdict's text starts with a word of its own, which the state's takes the place of. */
static const char *after(const char *text, const char *start)
{
    return text_starts(text, start) ? text + strlen(start) : text;
}

static struct run_state live_state(const struct board_run *run)
{
    struct session *session = run->live->session;
    const struct session_status *status = &session->status;
    if (run->live->summary.failed)
        return failure(&run->live->summary.diagnosis);
    if (session->finished && session->error.status != STATUS_OK)
        return trouble("!", "unreadable", ROLE_WARN, session->error.message);
    if (session->finished)
        return recorded_state(&run->entry);
    if (status->state == LINK_WAITING)
        return trouble("○", "pending", ROLE_WARN, status->detail);
    if (status->state == LINK_RECONNECTING)
        return trouble("○", "cut off", ROLE_WARN, status->detail);
    if (status->state == LINK_CONNECTING || session_backlog(session, NULL) > (1 << 20))
        return plain("○", "attaching", ROLE_DIM);
    struct silence silence = {0};
    if (status->state == LINK_LIVE && status->last_line_at)
        silence = silence_judge(session->run, session->probe, clock_steady() - status->last_line_at);
    if (silence.verdict == SILENCE_HUNG)
        return trouble("!", "hung?", ROLE_BAD, after(silence.text, "likely hung: "));
    if (run->live->summary.alert.code)
        return self_evident(trouble("!", "at risk", ROLE_WARN, run->live->summary.alert.text));
    if (silence.verdict == SILENCE_COMPILING)
        return trouble("◐", "compiling", ROLE_ACCENT, after(silence.text, "compiling, "));
    if (silence.verdict == SILENCE_FINISHED)
        return self_evident(trouble("■", "idle", ROLE_WARN, silence.text));
    if (silence.verdict == SILENCE_UNCLEAR)
        return self_evident(trouble("?", "quiet", ROLE_WARN, silence.text));
    return status->warning ? self_evident(trouble("!", "running", ROLE_WARN, status->warning))
                           : progress_state(session);
}

struct run_state board_run_state(const struct board_run *run)
{
    return run->live ? live_state(run) : recorded_state(&run->entry);
}

/* ---- Beside the baseline ---- */

struct board_baseline board_baseline_of(const struct view_data *data, const struct sessions *sessions)
{
    struct board_baseline baseline = {data->baseline, data->baseline_source, .objective.value = NAN};
    if (!baseline.run)
        return baseline;
    baseline.objective = summary_baseline(&(struct summary){.pass = NO_PASS}, baseline.run, baseline.run, &(bool){0});
    for (size_t at = 0; sessions && at < sessions_count(sessions); at++)
        if (sessions_at(sessions, at)->run == baseline.run)
            baseline.recording = sessions_at(sessions, at)->identity.recording;
    return baseline;
}

bool board_run_is_baseline(const struct board_run *run, const struct board_baseline *baseline)
{
    return board_run_has_key(run, baseline->recording ? baseline->recording : baseline->source);
}

double board_run_change(const struct board_run *run, const struct board_baseline *baseline)
{
    const struct summary *summary = run->entry.summary;
    if (!summary || !baseline->run)
        return NAN;
    struct objective base =
        run->live ? summary_baseline(summary, run->live->session->run, baseline->run, &(bool){0}) : baseline->objective;
    return objective_comparable(&base, &summary->objective) ? percent_change(base.value, summary->objective.value)
                                                            : NAN;
}
