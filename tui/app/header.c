#include "tui/app/header.h"

#include <math.h>

#include "analysis/compiling.h"
#include "analysis/metrics.h"
#include "analysis/progress.h"
#include "analysis/sample.h"
#include "analysis/stats.h"
#include "analysis/training.h"
#include "base/file.h"
#include "base/redact.h"
#include "base/units.h"
#include "tui/core/strip.h"
#include "tui/views/pass_figures.h"

#define SHORT_COMMIT 7
#define WIDE 110
#define LEAST_TELLING_BLOCKS 12
#define LOADING_SHOWN_FROM (1 << 20) /* bytes behind */

static struct units_text whole_seconds(nanos span)
{
    return span < SECOND ? (struct units_text){"0s"} : units_duration((double)span / SECOND);
}

/* Adds untrusted text, with its middle left out if it is longer than `most` cells. */
static void add_shortened(struct buf *out, const char *text, int most)
{
    struct buf safe = {0};
    redact_add_safe(&safe, slice_of(text));
    const char *bytes = buf_text(&safe);
    int count = 0, at = -1;
    for (size_t i = 0; i < safe.length; i++)
        count += (bytes[i] & 0xc0) != 0x80;
    for (size_t i = 0; i < safe.length; i++) {
        bool starts = (bytes[i] & 0xc0) != 0x80;
        at += starts;
        if (count <= most || at < most / 3 || at > count - most + most / 3)
            buf_add_char(out, bytes[i]);
        else if (starts && at == most / 3)
            buf_add_text(out, "…");
    }
    buf_free(&safe);
}

static void add_source(struct strip *strip, const struct session_identity *identity, int width)
{
    struct buf text = {0};
    const char *suffix = identity->pod ? strrchr(identity->pod, '-') : NULL;
    bool local = identity->kind == SOURCE_FILE || identity->kind == SOURCE_DIRECTORY;
    int most = MAX_OF(width * 3 / 10, 8);
    const char *base = file_base_name(identity->name);
    add_shortened(&text, local && *base && strlen(identity->name) > (size_t)most ? base : identity->name, most);
    strip_add(strip, STRIP_ESSENTIAL, identity->kind == SOURCE_DEMO ? ROLE_WARN | STYLE_BOLD : ROLE_TITLE, "%s",
              buf_text(&text));
    if (suffix && !strstr(identity->name, suffix)) {
        buf_truncate(&text, 0);
        add_shortened(&text, suffix + 1, 12);
        strip_join(strip, ROLE_TEXT, " %s", buf_text(&text));
    }
    if (identity->context && identity->namespace) {
        buf_truncate(&text, 0);
        add_shortened(&text, identity->context, 24);
        buf_add_char(&text, '/');
        add_shortened(&text, identity->namespace, 24);
        strip_add(strip, 5, ROLE_DIM, "%s", buf_text(&text));
    }
    buf_free(&text);
}

static void add_provenance(struct strip *strip, const struct screen_state *screen, int width)
{
    const struct run *run = screen->data.run;
    const char *branch = run->info.branch ? run->info.branch : run->info.requested_branch, *commit = run->info.commit;
    if (branch || commit) {
        struct buf text = {0};
        add_shortened(&text, branch ? branch : "", MAX_OF(width / 5 - 4, 8));
        strip_add(strip, 90, ROLE_ACCENT, "%s", buf_text(&text));
        strip_join(strip, ROLE_TEXT, "%s%.*s", commit ? "@" : "", SHORT_COMMIT, commit ? commit : "");
        buf_free(&text);
    }
    int headline = screen->summary->pass;
    const struct pass *pass = headline == NO_PASS ? vec_last(&run->passes) : &run->passes.items[headline];
    int ranks = pass ? pass_rank_count(run, pass) : run->info.spec_ranks;
    if (ranks)
        strip_add(strip, 80, ROLE_TEXT, "%d rank%s", ranks, ranks == 1 ? "" : "s");
    if (pass && pass->info.tp && pass->info.sp)
        strip_add(strip, 20, ROLE_DIM, "TP%d×%s%d", pass->info.tp, pass->info.context_parallel ? "CP" : "SP",
                  pass->info.sp);
}

static void add_outcome(struct strip *strip, enum outcome outcome)
{
    if (outcome == OUTCOME_SUCCEEDED)
        strip_add(strip, STRIP_ESSENTIAL, ROLE_GOOD, "✓ succeeded");
    else if (outcome == OUTCOME_FAILED)
        strip_add(strip, STRIP_ESSENTIAL, ROLE_BAD, "✗ failed");
    else
        strip_add(strip, STRIP_ESSENTIAL, outcome == OUTCOME_STOPPED ? ROLE_TEXT : ROLE_WARN, "■ %s",
                  outcome_names[outcome]);
}

static void add_link(struct strip *strip, const struct screen_state *screen, int width)
{
    const struct session *session = screen->data.session;
    const struct session_status *status = &session->status;
    uint64_t total, backlog = session_backlog(session, &total);
    bool ended = session->finished || status->state == LINK_ENDED;
    if (backlog > LOADING_SHOWN_FROM) {
        strip_add(strip, STRIP_ESSENTIAL, ROLE_ACCENT, "◐ loading %d%%",
                  (int)(100 - 100 * (double)backlog / (double)total));
    } else if (ended || run_is_over(session->run)) {
        if (session->identity.kind == SOURCE_POD && ended)
            strip_add(strip, 60, ROLE_DIM, "ended");
        if (run_is_over(screen->data.run) || (!screen->made && session->finished))
            add_outcome(strip, screen->summary->outcome);
    } else if (status->state == LINK_LIVE) {
        bool hung = screen->silence.verdict == SILENCE_HUNG;
        strip_add(strip, STRIP_ESSENTIAL, hung ? ROLE_BAD | STYLE_BOLD : ROLE_GOOD, hung ? "! hung?" : "● live");
        if (status->last_line_at)
            strip_join(strip, ROLE_DIM, width >= WIDE ? ", last line %s ago" : " %s ago",
                       whole_seconds(clock_steady() - status->last_line_at).text);
    } else if (status->state == LINK_RECONNECTING) {
        strip_add(strip, STRIP_ESSENTIAL, ROLE_WARN | STYLE_BOLD, "○ reconnecting");
    } else {
        strip_add(strip, STRIP_ESSENTIAL, ROLE_WARN, "○ %s", status->state == LINK_WAITING ? "waiting" : "connecting");
    }
}

void header_draw_identity(const struct screen_state *screen, bool read_only, struct canvas *canvas, struct rect line)
{
    const struct view_data *data = &screen->data;
    struct strip strip = {0};
    strip_add(&strip, 30, ROLE_KEY, "rftop");
    if (data->session) {
        add_source(&strip, &data->session->identity, line.width);
        add_provenance(&strip, screen, line.width);
    }
    strip.right = true;
    if (read_only)
        strip_add(&strip, 25, ROLE_DIM, "read-only");
    if (data->session) {
        double seconds = run_seconds(data->run, data->live ? data->time : 0);
        if (data->session->status.tap_on)
            strip_add(&strip, 85, ROLE_GOOD, "tap on");
        add_link(&strip, screen, line.width);
        if (seconds >= 0)
            strip_add(&strip, 40, ROLE_TEXT, "%s", whole_seconds((nanos)(seconds * SECOND)).text);
    }
    strip_draw(&strip, canvas, line);
}

static void add_median(struct strip *strip, const struct screen_state *screen)
{
    const struct summary *summary = screen->summary;
    const struct pass *pass = &screen->data.run->passes.items[summary->pass];
    double printed = pass->info.reported_fps;
    strip_add(strip, STRIP_ESSENTIAL, ROLE_FPS | STYLE_BOLD, "%s %s", objective_text(&summary->objective).text,
              summary->objective.unit);
    if (summary->steady_blocks)
        strip_join(strip, ROLE_DIM, " median of %zu block%s", summary->steady_blocks,
                   summary->steady_blocks == 1 ? "" : "s");
    else
        strip_join(strip, ROLE_DIM, " %s",
                   isnan(summary->objective.value) ? "(no steady block)" : "median as the Job printed it");
    if (pass_is_compiling(pass))
        strip_join(strip, ROLE_WARN, ", slowed by compiling");
    if (pass->info.kind == PASS_PROFILED)
        strip_join(strip, ROLE_WARN, ", %s: slowed by the profiler", pass_label(pass).text);
    else if (pass->info.kind != PASS_OTHER || pass->info.side)
        strip_join(strip, ROLE_DIM, ", %s", pass_label(pass).text);
    if (summary->steady_blocks && isfinite(printed)) {
        bool differs = !pass->info.reported_recomputed && fabs(printed - summary->objective.value) > 0.0100001;
        strip_add(strip, differs ? 70 : 45, differs ? ROLE_WARN : ROLE_DIM, "%sJob: %.2f", differs ? "! " : "",
                  printed);
    }
}

static void add_change(struct strip *strip, const struct screen_state *screen)
{
    const struct summary *summary = screen->summary;
    bool so_far;
    struct objective base = summary_baseline(summary, screen->data.run, screen->data.baseline, &so_far);
    double change = percent_change(base.value, summary->objective.value);
    bool better = objective_gain_percent(&base, &summary->objective) > 0;
    bool telling = fabs(change) >= 1 && (!so_far || summary->steady_blocks >= LEAST_TELLING_BLOCKS);
    struct buf name = {0};
    add_shortened(&name, screen->data.baseline_name, 24);
    if (isfinite(change) && !objective_comparable(&base, &summary->objective)) {
        strip_add(strip, 90, ROLE_DIM, "not comparable with %s", buf_text(&name));
    } else {
        unsigned style = !telling ? ROLE_VALUE : (better ? ROLE_GOOD : ROLE_BAD) | STYLE_BOLD;
        strip_add(strip, 90, isfinite(change) ? style : ROLE_DIM, isfinite(change) ? "%+.1f%%" : "-", change);
        strip_join(strip, ROLE_DIM, " vs %s%s", buf_text(&name),
                   !so_far                         ? ""
                   : run_is_over(screen->data.run) ? " at that point"
                                                   : " so far");
    }
    buf_free(&name);
}

static void add_figure(struct strip *strip, int priority, const char *label, double value, int decimals,
                       const char *unit)
{
    if (isnan(value))
        return;
    strip_add(strip, priority, ROLE_DIM, "%s ", label);
    strip_join(strip, ROLE_VALUE, "%s", units_number(value, decimals).text);
    strip_join(strip, ROLE_DIM, "%s", unit);
}

/* The headline pass has begun and has no result yet: the last one that a pass gave stays up. */
static bool add_unmeasured(struct strip *strip, const struct run *run, const struct pass *pass)
{
    bool compiling = pass_is_compiling(pass);
    int measured = run_last_measured_pass(run);
    if (!pass_is_open(run, pass) || !(compiling || (isnan(pass_running_fps(pass)) && measured != NO_PASS)))
        return false;
    if (measured != NO_PASS) {
        strip_add(strip, STRIP_ESSENTIAL, ROLE_FPS | STYLE_BOLD, "%.2f fps",
                  pass_running_fps(&run->passes.items[measured]));
        strip_join(strip, ROLE_DIM, " in %s", pass_label(&run->passes.items[measured]).text);
    }
    strip_add(strip, STRIP_ESSENTIAL, ROLE_ACCENT | STYLE_BOLD, "%s", compiling ? "compiling" : "starting");
    strip_join(strip, ROLE_DIM, " %s: no steady fps yet", pass_label(pass).text);
    return true;
}

/* The headline of a run that is judged by a metric or a result. */
static void add_other_objective(struct strip *strip, const struct screen_state *screen)
{
    enum { MOST_CURVES = 2 };
    const struct objective *objective = &screen->summary->objective;
    const struct run *run = screen->data.run;
    const struct training_step *step = vec_last(&run->training.steps);
    const struct metric *curves[TRAINING_MOST_CURVES];
    if (*objective->name) {
        strip_add(strip, STRIP_ESSENTIAL, ROLE_DIM, "%s ", objective->name);
        strip_join(strip, ROLE_FPS | STYLE_BOLD, "%s%s%s", objective_text(objective).text, *objective->unit ? " " : "",
                   objective->unit);
    }
    if (*objective->basis)
        strip_add(strip, step ? 30 : 70, ROLE_DIM, "%s", objective->basis);
    if (screen->data.baseline)
        add_change(strip, screen);
    if (!step)
        return;
    strip_add(strip, 95, ROLE_DIM, "step ");
    strip_join(strip, ROLE_VALUE, "%.0f", step->number);
    if (isfinite(step->total))
        strip_join(strip, ROLE_DIM, " of %.0f", step->total);
    if (!text_equal(objective->name, METRIC_STEP_TIME))
        add_figure(strip, 60, METRIC_STEP_TIME, training_seconds_a_step(run), 2, " s");
    size_t count = training_curves(run, curves);
    for (size_t at = 0; at < MIN_OF(count, MOST_CURVES); at++) {
        const struct metric *curve = curves[at];
        bool lost = training_turned_non_finite(run, curve);
        if (text_equal(curve->name, objective->name) && !lost)
            continue;
        strip_add(strip, lost ? 92 : 50 - (int)at, ROLE_DIM, "%s ", curve->name);
        strip_join(strip, lost ? ROLE_BAD : ROLE_VALUE, "%s",
                   lost ? "not finite" : metric_format(curve, metric_level(curve, curve->points.count, NULL)).text);
    }
}

int header_draw_headline(const struct screen_state *screen, struct canvas *canvas, struct rect area)
{
    const struct summary *summary = screen->summary;
    const struct view_data *data = &screen->data;
    struct strip strip = {0};
    const struct objective *objective = &summary->objective;
    if (data->session && !objective_is_of_blocks(objective) &&
        (run_is_training(data->run) || (*objective->name && !text_equal(objective->name, "time to train")))) {
        add_other_objective(&strip, screen);
        strip_draw(&strip, canvas, rect_row(area, 0));
        return 1;
    }
    /* A log of another kind has no fps to wait for. */
    if (!data->session ||
        (!data->session->run->passes.count && (data->session->run->metrics.count || data->run->info.closed)))
        return 0;
    if (summary->pass == NO_PASS) {
        strip_add(&strip, STRIP_ESSENTIAL, ROLE_VALUE, "- fps");
        strip_join(&strip, ROLE_DIM, " (no timed pass%s)", run_is_over(data->run) ? "" : " yet");
    } else if (add_unmeasured(&strip, data->run, &data->run->passes.items[summary->pass])) {
        strip_draw(&strip, canvas, rect_row(area, 0));
        return 1;
    } else {
        add_median(&strip, screen);
    }
    if (data->baseline && summary->pass != NO_PASS)
        add_change(&strip, screen);
    else if (!data->baseline && data->baseline_source)
        strip_add(&strip, 90, ROLE_DIM, "loading the baseline…");
    add_figure(&strip, 60, "DiT", summary->dit_ms, 0, " ms");
    add_figure(&strip, 50, "VAE", summary->vae_ms, 0, " ms");
    add_figure(&strip, 40, "MFU", summary->mfu_percent, 2, "% steady");
    strip_draw(&strip, canvas, rect_row(area, 0));
    return 1;
}
