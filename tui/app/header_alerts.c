#include <math.h>

#include "analysis/provenance.h"
#include "analysis/resources.h"
#include "base/redact.h"
#include "base/units.h"
#include "tui/app/header.h"
#include "tui/core/strip.h"

#define MARK_WIDTH 2
#define LEAST_WIDTH_FOR_KEY 60

/* Wraps the text in at most `most` rows, hanging from its mark, and removes them from the area. */
static void hang(struct canvas *canvas, struct rect *area, int most, unsigned style, const char *mark, const char *text)
{
    int rows = canvas_wrap(canvas, (struct rect){0, 0, area->width - MARK_WIDTH, 0}, style, text);
    struct rect place = rect_take_top(area, MIN_OF(rows, most));
    canvas_text(canvas, rect_take_left(&place, MARK_WIDTH), ALIGN_LEFT, style, mark);
    canvas_wrap(canvas, place, style, text);
}

static void draw_cause(const struct screen_state *screen, bool with_message, struct canvas *canvas, struct rect line)
{
    const struct diagnosis *diagnosis = &screen->summary->diagnosis;
    struct place place = run_locate(screen->data.run, diagnosis->moment);
    struct strip strip = {0};
    strip_add(&strip, STRIP_ESSENTIAL, ROLE_BAD, "✗ %s", failure_kind_names[diagnosis->kind]);
    if (diagnosis->rank != NO_RANK)
        strip_join(&strip, ROLE_BAD, " on rank %d", diagnosis->rank);
    if (diagnosis->phase)
        strip_join(&strip, ROLE_BAD, " in %s", diagnosis->phase);
    if (*diagnosis->repeats)
        strip_add(&strip, 50, ROLE_TEXT, "%s", diagnosis->repeats);
    if (with_message)
        strip_add(&strip, STRIP_ESSENTIAL, ROLE_TEXT, "%s", diagnosis->message);
    else if (*diagnosis->victims)
        strip_add(&strip, 40, ROLE_DIM, "then %s", diagnosis->victims);
    strip.right = true;
    if (place.line) { /* Enter has other work in most views but the first */
        const char *file = run_stream_name(screen->data.run, place.stream);
        strip_add(&strip, line.width >= LEAST_WIDTH_FOR_KEY ? STRIP_ESSENTIAL : 0, ROLE_KEY, "%s",
                  with_message ? "" : keys_name(ACTION_SELECT, true).text);
        strip_join(&strip, ROLE_DIM, " %s%sline %u", file ? file : "", file ? " " : "", place.line);
    }
    strip_draw(&strip, canvas, line);
}

int header_draw_failure(const struct screen_state *screen, bool whole, struct canvas *canvas, struct rect area)
{
    const struct diagnosis *diagnosis = &screen->summary->diagnosis;
    int top = area.y;
    if (!screen->summary->failed)
        return header_draw_hang(screen, canvas, area);
    draw_cause(screen, !whole, canvas, rect_take_top(&area, 1));
    rect_take_top(&area, header_draw_hang(screen, canvas, area));
    if (whole) {
        char *ending = mem_printf("%s%s%s", diagnosis->pod,
                                  !diagnosis->before_archiving     ? ""
                                  : !*diagnosis->pod               ? "It"
                                  : text_ends(diagnosis->pod, ".") ? " It"
                                                                   : "; it",
                                  diagnosis->before_archiving ? " died before archiving its results." : "");
        hang(canvas, &area, 2, ROLE_VALUE, "", diagnosis->message);
        hang(canvas, &area, 3, ROLE_TEXT, "→", diagnosis->advice);
        hang(canvas, &area, 2, ROLE_DIM, "", ending);
        free(ending);
    }
    return area.y - top;
}

struct alerts {
    struct canvas *canvas;
    struct rect corner, area;
    int count;
};

static void alert(struct alerts *alerts, unsigned style, const char *mark, const char *text)
{
    struct buf safe = {0};
    redact_add_safe(&safe, slice_of(text));
    if (!alerts->count++ && !strchr(buf_text(&safe), '\n') &&
        canvas_measure(alerts->canvas, buf_text(&safe)) + 2 * MARK_WIDTH <= alerts->corner.width)
        canvas_printf(alerts->canvas, alerts->corner, ALIGN_RIGHT, style, "%s %s", mark, buf_text(&safe));
    else
        hang(alerts->canvas, &alerts->area, 4, style, mark, buf_text(&safe));
    buf_free(&safe);
}

static void alert_reconnecting(struct alerts *alerts, const struct session_status *status)
{
    struct buf text = {0};
    nanos now = clock_steady();
    if (status->retry_at > now)
        buf_printf(&text, "next try in %s", units_duration(ceil((double)(status->retry_at - now) / SECOND)).text);
    else
        buf_add_text(&text, "trying now");
    if (status->last_line_at)
        buf_printf(&text, ", last line %s ago",
                   units_duration(ceil((double)(now - status->last_line_at) / SECOND)).text);
    if (status->detail)
        buf_printf(&text, ": %s", status->detail);
    alert(alerts, ROLE_WARN, "○", buf_text(&text));
    buf_free(&text);
}

static void alert_silence(struct alerts *alerts, const struct silence *silence)
{
    if (silence->verdict == SILENCE_UNCLEAR)
        alert(alerts, ROLE_WARN, "?", silence->text);
    else if (silence->verdict != SILENCE_NORMAL && silence->verdict != SILENCE_HUNG)
        alert(alerts, ROLE_ACCENT, "◐", silence->text);
}

static void alert_resources(struct alerts *alerts, const struct screen_state *screen)
{
    enum { MOST_SHOWN = 2 };
    struct shortage shortage;
    if (screen->summary->failed && run_shortage(screen->data.run, &screen->summary->diagnosis, &shortage)) {
        alert(alerts, ROLE_WARN, "!", shortage_text(&shortage).text);
        return;
    }
    resource_alerts all = run_resource_alerts(screen->data.run);
    for (size_t at = 0; at < MIN_OF(all.count, MOST_SHOWN); at++)
        alert(alerts, ROLE_WARN, "!", all.items[at].text);
    vec_free(&all);
}

int header_draw_alerts(const struct screen_state *screen, struct canvas *canvas, struct rect corner, struct rect area)
{
    const struct session *session = screen->data.session;
    struct alerts alerts = {canvas, corner, area};
    if (!session)
        return 0;
    const struct session_status *status = &session->status;
    const struct run *run = session->run;
    enum source_kind kind = session->identity.kind;
    if (status->state == LINK_RECONNECTING)
        alert_reconnecting(&alerts, status);
    else if (status->detail && status->state != LINK_LIVE && status->state != LINK_ENDED)
        alert(&alerts, ROLE_WARN, "○", status->detail);
    else if (status->retry_due)
        alert(&alerts, ROLE_ACCENT, "○", "waiting for the Job's next try");
    alert_silence(&alerts, &screen->silence);
    alert_resources(&alerts, screen);
    char *branch = provenance_wrong_branch(&run->info, session->identity.manifest);
    if (branch)
        alert(&alerts, ROLE_BAD, "!", branch);
    free(branch);
    if (status->warning)
        alert(&alerts, ROLE_WARN, "!", status->warning);
    if (session->finished && session->error.status != STATUS_OK)
        alert(&alerts, ROLE_BAD, "✗", session->error.message);
    else if (!run->info.recognized && run->now && (kind == SOURCE_FILE || kind == SOURCE_PIPE))
        alert(&alerts, ROLE_WARN, "?", "No line so far is one that rftop recognizes. " SESSION_EXPECTED);
    if (!alerts.count && status->tap_note && !status->tap_on && status->state == LINK_LIVE && !run_is_over(run))
        alert(&alerts, ROLE_DIM, "·", status->tap_note);
    return alerts.area.y - area.y;
}
