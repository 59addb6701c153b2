#include "tui/app/footer.h"

#include <math.h>

#include "analysis/progress.h"
#include "base/redact.h"
#include "base/units.h"
#include "tui/core/strip.h"

#define MOST_HINTS 9 /* however wide the screen: the rest are in the help */
#define TASK_BAR_WIDTH 16
#define SCRUB_STATE_WIDTH 11

static void add_hint(struct strip *strip, const struct canvas *canvas, int priority, struct hint hint)
{
    bool ascii = canvas->glyphs == GLYPHS_ASCII;
    struct key_name key = keys_name(hint.action, ascii), partner = {""};
    if (hint.partner)
        partner = keys_name(hint.partner, ascii);
    bool words = hint.partner && canvas_measure(canvas, key.text) > 1;
    strip_add(strip, priority, ROLE_KEY, "%s%s%s", key.text, words ? "/" : "", partner.text);
    strip_join(strip, ROLE_DIM, " %s", hint.label ? hint.label : bindings[hint.action].label);
}

static void add_time_hints(struct strip *strip, const struct canvas *canvas, const struct screen_state *screen)
{
    enum playhead_mode mode = screen->playhead->mode;
    add_hint(strip, canvas, mode == PLAYHEAD_PRESENT && !screen->data.live ? 45 : 95,
             (struct hint){ACTION_PAUSE, ACTION_NONE, mode == PLAYHEAD_PAUSED ? "play" : NULL});
    if (mode == PLAYHEAD_PRESENT)
        return;
    add_hint(strip, canvas, 94, (struct hint){ACTION_SLOWER, ACTION_FASTER});
    add_hint(strip, canvas, 93, (struct hint){ACTION_PREVIOUS_BLOCK, ACTION_NEXT_BLOCK});
    add_hint(strip, canvas, 91, (struct hint){ACTION_PREVIOUS_PROMPT, ACTION_NEXT_PROMPT});
    add_hint(strip, canvas, 90, (struct hint){ACTION_PREVIOUS_PHASE, ACTION_NEXT_PHASE});
    if (screen->data.session->run->faults.count)
        add_hint(strip, canvas, 89, (struct hint){ACTION_PREVIOUS_ERROR, ACTION_NEXT_ERROR});
    add_hint(strip, canvas, 92,
             (struct hint){ACTION_NOW, ACTION_NONE, run_is_over(screen->data.session->run) ? "end" : NULL});
}

void footer_draw_keys(const struct screen_state *screen, const struct hint *hints, const char *way_back, bool read_only,
                      struct canvas *canvas, struct rect line)
{
    const struct session *session = screen->data.session;
    struct strip strip = {0};
    add_hint(&strip, canvas, STRIP_ESSENTIAL, (struct hint){ACTION_HELP});
    if (session)
        add_time_hints(&strip, canvas, screen);
    if (way_back)
        add_hint(&strip, canvas, 85, (struct hint){ACTION_BACK, ACTION_NONE, way_back});
    for (int priority = 80; hints && hints->action; priority -= 8, hints++)
        add_hint(&strip, canvas, priority, *hints);
    if (session) {
        enum source_kind kind = session->identity.kind;
        bool cluster = kind == SOURCE_POD || kind == SOURCE_RECORDING, over = run_is_over(session->run);
        add_hint(&strip, canvas, over ? 50 : 30, (struct hint){ACTION_EXPORT});
        if (cluster)
            add_hint(&strip, canvas, over ? 76 : 35, (struct hint){ACTION_PULL});
        if (cluster && !read_only)
            add_hint(&strip, canvas, over ? 75 : 60, (struct hint){ACTION_RELAUNCH});
    }
    add_hint(&strip, canvas, 99, (struct hint){ACTION_QUIT});
    strip_keep(&strip, MOST_HINTS);
    strip_draw(&strip, canvas, line);
}

void footer_draw_listed(const char *keys, struct canvas *canvas, struct rect line)
{
    struct strip strip = {0};
    while (keys && *keys) {
        const char *end = strstr(keys, "  ");
        int length = end ? (int)(end - keys) : (int)strlen(keys), key = (int)strcspn(keys, " ");
        strip_add(&strip, end ? 1 : 2, ROLE_KEY, "%.*s", key, keys); /* the last says how to get out */
        strip_join(&strip, ROLE_DIM, "%.*s", length - key, keys + key);
        keys = end ? end + strspn(end, " ") : NULL;
    }
    strip_draw(&strip, canvas, line);
}

void footer_draw_task(struct task *task, struct canvas *canvas, struct rect line)
{
    struct buf text = {0}, safe = {0};
    double fraction = task->describe(task, &text);
    redact_add_safe(&safe, slice_of(buf_text(&text)));
    canvas_add(canvas, &line, ROLE_ACCENT | STYLE_BOLD, "%s ", task->name);
    if (!isnan(fraction)) {
        canvas_progress(canvas, rect_take_left(&line, MIN_OF(TASK_BAR_WIDTH, line.width / 6)), ROLE_ACCENT, fraction);
        rect_take_left(&line, 1);
    }
    canvas_text(canvas, line, ALIGN_LEFT, ROLE_TEXT, buf_text(&safe));
    buf_free(&text);
    buf_free(&safe);
}

static int scrub_column(const struct run *run, struct rect bar, moment when)
{
    return bar.x + (run->now ? (int)((uint64_t)when * (uint64_t)(bar.width - 1) / run->now) : 0);
}

moment footer_scrub_moment(const struct run *run, struct rect bar, int x)
{
    uint64_t steps = (uint64_t)MAX_OF(bar.width - 1, 1);
    return (moment)(((uint64_t)(x - bar.x) * run->now + steps - 1) / steps);
}

/* The bar runs over lines rather than time, so that an hour of silence takes no room. */
static void draw_bar(const struct run *run, moment at, struct canvas *canvas, struct rect bar)
{
    int head = scrub_column(run, bar, at), drawn = -1;
    canvas_fill(canvas, bar, ROLE_BORDER, L'─');
    canvas_fill(canvas, (struct rect){bar.x, bar.y, head - bar.x, 1}, ROLE_ACCENT,
                canvas->glyphs == GLYPHS_ASCII ? '=' : L'━');
    vec_each (phase, &run->phases) {
        int x = scrub_column(run, bar, phase->moment);
        if (x != drawn && x > bar.x)
            canvas_put(canvas, x, bar.y, x < head ? ROLE_ACCENT : ROLE_BORDER, L'┼');
        drawn = x;
    }
    vec_each (fault, &run->faults)
        if (fault->role != FAULT_HINT)
            canvas_put(canvas, scrub_column(run, bar, fault->moment), bar.y, ROLE_BAD, L'×');
    canvas_put(canvas, head, bar.y, ROLE_VALUE, L'●');
}

struct rect footer_draw_scrub(const struct screen_state *screen, struct canvas *canvas, struct rect line)
{
    const struct run *run = screen->data.session->run, *shown = screen->data.run;
    const struct playhead *playhead = screen->playhead;
    struct rect state = rect_take_left(&line, SCRUB_STATE_WIDTH);
    if (playhead->mode == PLAYHEAD_PLAYING)
        canvas_text(canvas, state, ALIGN_LEFT, ROLE_ACCENT | STYLE_BOLD, "▶ playing");
    else if (playhead->mode == PLAYHEAD_PAUSED)
        canvas_text(canvas, state, ALIGN_LEFT, ROLE_WARN | STYLE_BOLD, "‖ paused");
    else
        canvas_text(canvas, state, ALIGN_LEFT, ROLE_DIM, run_is_over(run) ? "■ the end" : "● now");
    canvas_add(canvas, &line, ROLE_TEXT, "×%-5g", playhead->speed);

    char total[16];
    int digits = snprintf(total, sizeof total, "%u", run->now);
    char *position = mem_printf("  line %*u of %s", digits, shown->now, total);
    canvas_text(canvas, rect_take_right(&line, line.width > 40 ? (int)strlen(position) : 0), ALIGN_RIGHT, ROLE_DIM,
                position);
    free(position);
    if (!rect_empty(line))
        draw_bar(run, shown->now, canvas, line);
    return line;
}
