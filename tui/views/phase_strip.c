#include "tui/views/phase_strip.h"

#include <math.h>
#include <stdio.h>

#include "analysis/silence.h"
#include "base/units.h"
#include "model/probe.h"

#define MOST_PHASES 24
#define BAR_WIDTH 10
#define GAP 2
#define LEFT_OUT_WIDTH 2

struct item {
    struct phase_progress progress;
    const struct phase *phase;
    char time[40];
    struct progress_text detail;
    int bar, width, gap;
};

static const struct {
    const char *mark;
    unsigned style;
} states[] = {
    [PHASE_RUNNING] = {"▶", ROLE_ACCENT | STYLE_BOLD},
    [PHASE_DONE] = {"✓", ROLE_GOOD},
    [PHASE_FAILED] = {"✗", ROLE_BAD},
    [PHASE_CUT_SHORT] = {"?", ROLE_WARN},
};

/* An estimate dates from the newest line, so it is no longer true once it has run out, or the Job seems to hang. */
static bool estimate_has_lapsed(const struct view_data *data, double seconds_left)
{
    const struct session *session = data->session;
    if (!data->live || !session || !session->status.last_line_at)
        return false;
    nanos silent = clock_steady() - session->status.last_line_at;
    return (double)silent / (double)SECOND > seconds_left ||
           (session->identity.kind == SOURCE_POD && session->status.state == LINK_LIVE &&
            silence_judge(data->run, data->probe, silent).verdict == SILENCE_HUNG);
}

struct phase_progress shown_phase_progress(const struct view_data *data, size_t phase)
{
    struct phase_progress progress = phase_progress(data->run, phase, data->live ? data->time : 0);
    const struct probe *probe = data->probe;
    if (isfinite(progress.seconds_left) && estimate_has_lapsed(data, progress.seconds_left))
        progress.seconds_left = NAN;
    if (!probe || probe->captures < 0 || progress.state != PHASE_RUNNING || progress.done > probe->captures)
        return progress;
    if (!(progress.total > 0))
        progress.total = probe->captures_total ? (double)probe->captures_total : NAN;
    progress.unit = "NEFF";
    progress.done = probe->captures;
    progress.fraction = progress.done <= progress.total ? progress.done / progress.total : NAN;
    progress.seconds_left = progress.fraction > 0 ? progress.seconds * (1 / progress.fraction - 1) : NAN;
    return progress;
}

struct progress_text phase_progress_text(const struct phase_progress *progress)
{
    struct progress_text result = {""};
    if (!progress->unit || isnan(progress->done))
        return result;
    /* Prompts are numbered from 0 elsewhere on the screen, so this must read as a count. */
    int length = progress->total > 0 ? snprintf(result.text, sizeof result.text, "%.9g/%.9g %.12ss", progress->done,
                                                progress->total, progress->unit)
                                     : snprintf(result.text, sizeof result.text, "%.9g %.12s%s", progress->done,
                                                progress->unit, progress->done == 1 ? "" : "s");
    if (progress->seconds_left >= 1)
        snprintf(result.text + length, sizeof result.text - (size_t)length, ", ~%s left",
                 units_duration(progress->seconds_left).text);
    return result;
}

/* A finished phase gives up its seconds to make room. */
static struct units_text time_text(const struct phase_progress *progress, bool brief)
{
    struct units_text text = progress->seconds < 1 ? (struct units_text){"<1s"} : units_duration(progress->seconds);
    if (brief && progress->state != PHASE_RUNNING && progress->seconds >= 60 && progress->seconds < 3600)
        snprintf(text.text, sizeof text.text, "%.0fm", progress->seconds / 60);
    return text;
}

static struct item item_of(const struct view_data *data, size_t index, bool brief, const struct canvas *canvas)
{
    struct item item = {shown_phase_progress(data, index), &data->run->phases.items[index]};
    const struct phase_progress *progress = &item.progress;
    if (isfinite(progress->seconds))
        snprintf(item.time, sizeof item.time, " %s%s", progress->inferred ? "~" : "", time_text(progress, brief).text);
    if (progress->state != PHASE_DONE && index + 1 == data->run->phases.count)
        item.detail = phase_progress_text(progress);
    item.bar = progress->state == PHASE_RUNNING && isfinite(progress->fraction) ? BAR_WIDTH + 1 : 0;
    item.width = 2 + canvas_measure(canvas, item.phase->label) + canvas_measure(canvas, item.time) + item.bar +
                 (*item.detail.text ? 1 + canvas_measure(canvas, item.detail.text) : 0);
    item.gap = brief ? 1 : GAP;
    return item;
}

static int newest_items(const struct view_data *data, bool brief, const struct canvas *canvas, struct item *items)
{
    size_t count = MIN_OF(data->run->phases.count, MOST_PHASES);
    for (size_t i = 0; i < count; i++)
        items[i] = item_of(data, data->run->phases.count - count + i, brief, canvas);
    return (int)count;
}

int phase_strip_width(const struct view_data *data, const struct canvas *canvas)
{
    struct item items[MOST_PHASES];
    int width = 0;
    for (int i = newest_items(data, false, canvas, items); i--;)
        width += items[i].width + (i ? GAP : 0);
    return width;
}

static bool fits(const struct item *items, int count, bool left_out, struct rect area)
{
    int rows = 1, used = left_out ? LEFT_OUT_WIDTH : 0;
    for (int i = 0; i < count; used += items[i].width + items[i].gap, i++)
        if (i && used + items[i].width > area.width) {
            rows++;
            used = 0;
        }
    return rows <= area.height;
}

static void draw_item(const struct item *item, bool shown, struct canvas *canvas, struct rect *line)
{
    unsigned style = states[item->progress.state].style;
    canvas_add(canvas, line, style, "%s ", states[item->progress.state].mark);
    canvas_add(canvas, line, (item->progress.state == PHASE_DONE ? ROLE_TEXT : style) | (shown ? STYLE_UNDERLINE : 0),
               "%s", item->phase->label);
    canvas_add(canvas, line, ROLE_DIM, "%s", item->time);
    struct rect bar = rect_take_left(line, item->bar);
    rect_take_left(&bar, 1);
    canvas_progress(canvas, bar, ROLE_ACCENT, item->progress.fraction);
    if (*item->detail.text)
        canvas_add(canvas, line, ROLE_TEXT, " %s", item->detail.text);
    rect_take_left(line, item->gap);
}

void phase_strip_draw(const struct view_data *data, int pass, struct canvas *canvas, struct rect area)
{
    struct item items[MOST_PHASES];
    int count = newest_items(data, false, canvas, items), first = 0;
    bool left_out = data->run->phases.count > MOST_PHASES;
    if (!fits(items, count, left_out, area))
        newest_items(data, true, canvas, items);
    for (; first + 1 < count && !fits(items + first, count - first, left_out, area); first++)
        left_out = true;
    struct rect line = rect_take_top(&area, 1);
    if (left_out)
        canvas_add(canvas, &line, ROLE_DIM, "… ");
    for (int i = first; i < count; i++) {
        if (i > first && items[i].width > line.width)
            line = rect_take_top(&area, 1);
        draw_item(&items[i], pass != NO_PASS && items[i].phase->pass == pass, canvas, &line);
    }
}
