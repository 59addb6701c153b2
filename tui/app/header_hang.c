/* A hang has rows of its own at the top of every view, as a failure has. */
#include "analysis/stacks.h"
#include "tui/app/header.h"

#define MARK_WIDTH 2
#define KEY_WIDTH 9
#define MOST_ROWS 2

static void add_rows(struct canvas *canvas, struct rect *area, unsigned style, const char *text)
{
    int rows = *text ? canvas_wrap(canvas, (struct rect){0, 0, area->width - MARK_WIDTH, 0}, style, text) : 0;
    struct rect place = rect_take_top(area, MIN_OF(rows, MOST_ROWS));
    rect_take_left(&place, MARK_WIDTH);
    canvas_wrap(canvas, place, style, text);
}

/* The evidence that the run was hung at the moment shown, or NULL. */
static const char *hang_text(const struct screen_state *screen)
{
    if (screen->data.live && screen->silence.verdict == SILENCE_HUNG)
        return screen->silence.text;
    if (screen->data.live && screen->data.session->identity.kind == SOURCE_POD &&
        screen->data.session->status.state == LINK_LIVE)
        return NULL;
    return screen->summary->silence == SILENCE_HUNG ? screen->summary->silence_text : NULL;
}

int header_draw_hang(const struct screen_state *screen, struct canvas *canvas, struct rect area)
{
    const char *text = hang_text(screen);
    int top = area.y;
    if (!text)
        return 0;
    struct stack_groups groups = run_stack_groups(screen->data.run);
    struct buf where = {0};
    if (text != screen->summary->diagnosis.message) { /* or the failure's rows have said it */
        struct rect first = rect_row(area, 0);
        canvas_text(canvas, first, ALIGN_LEFT, ROLE_BAD | STYLE_BOLD, "!");
        add_rows(canvas, &area, ROLE_BAD | STYLE_BOLD, text);
        if (canvas_measure(canvas, text) + KEY_WIDTH + MARK_WIDTH < first.width) {
            struct rect key = rect_take_right(&first, KEY_WIDTH - 1);
            canvas_add(canvas, &key, ROLE_KEY, "%s", keys_name(ACTION_STACKS, true).text);
            canvas_add(canvas, &key, ROLE_DIM, " stacks");
        }
    }
    stack_groups_describe(&groups, &where);
    add_rows(canvas, &area, ROLE_VALUE, buf_text(&where));
    buf_free(&where);
    stack_groups_free(&groups);
    return area.y - top;
}
